// What the page opens on. tools/make_examples.py draws the pictures.

export interface Example {
  title: string;
  model: string;
  src?: string;
  mask?: string;
  alt?: string;
  settings?: Record<string, string>;
}

const face = (src: string, how = "", more: Partial<Example> = {}): Example => ({
  title: "Face",
  model: "faces",
  src,
  alt: `A sample of the model faces${how}.`,
  ...more,
});
const scene = (src: string, how: string, more: Partial<Example> = {}): Example => ({
  title: "Scene",
  model: "photo",
  src,
  alt: `A scene rendered by a script, ${how}.`,
  ...more,
});
const drawn = (title: string, src: string, what: string): Example => ({
  title,
  model: "faces",
  src,
  alt: `${what} made by a script.`,
});
const described = (title: string, prompt: string): Example => ({ title, model: "faces", settings: { prompt } });

export const EXAMPLES: Record<string, Example[]> = {
  inpaint: [face("face", "", { mask: "face-mask" }), scene("scene-scratched", "and scratched", { mask: "scene-mask" })],
  upscale: [face("face-small", ", shrunk 4 times"), scene("scene-small", "at 32x32")],
  deblur: [face("face-blurred", ", blurred"), scene("scene-blurred", "and blurred")],
  denoise: [scene("scene-noisy", "with noise added")],
  colorize: [face("face-grey", ", made grey")],
  generate: [{ title: "Face", model: "faces" }],
  prompt: [
    described("Red hair", "long red hair and sunglasses"),
    described("Beard", "bald, dark skin, a beard, no glasses"),
  ],
  sketch: [drawn("Round", "strokes-round", "Strokes"), drawn("Pigtails", "strokes-tails", "Strokes")],
  segmentation: [drawn("Long hair", "layout", "A map")],
  identity: [face("face-other")],
  style: [drawn("Autumn", "painting-autumn", "A painting"), drawn("Night", "painting-night", "A painting")],
};

/** The model for a picture of the user's own. */
export const GENERAL_MODEL = "photo";
