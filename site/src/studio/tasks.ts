// What each task asks of the user, and which conditions that gives.

import { colorize, deblur, denoise, inpaint, match, solve, upscale, type Condition } from "../api/conditions.js";
import { FmpsError } from "../api/errors.js";
import type { Picture } from "../api/pictures.js";
import type { Outline } from "../api/protocol.js";

export type Paint = "mask" | "hints" | "ink" | "parts";

export interface Inputs {
  /** The picture, or for a task that is all drawing, the drawing. */
  picture: Picture;
  /** What was painted over the picture, or "". */
  layer: Picture;
  factor: number | undefined;
  sigma: number | undefined;
}

export interface Task {
  title: string;
  action: string;
  hint: string;
  /** A restored picture lies under its result. A reference or a measurement only stands beside it. */
  input?: "restored" | "reference" | "measurement";
  paint?: Paint;
  /** The settings that are shown beside the button. */
  fields: string[];
  conditions(inputs: Inputs): Condition[];
}

/** Whether a task's input is all drawing. */
export const isDrawn = ({ paint }: Task): boolean => paint === "ink" || paint === "parts";

const given = <K extends string>(key: K, value: number | undefined): Partial<Record<K, number>> =>
  value === undefined ? {} : ({ [key]: value } as Record<K, number>);

function restoring(
  title: string,
  hint: string,
  condition: (inputs: Inputs) => Condition,
  more: Partial<Task> = {},
): Task {
  return {
    title,
    action: title,
    hint,
    input: "restored",
    fields: [],
    conditions: (inputs) => [condition(inputs)],
    ...more,
  };
}

function guided(guide: string, title: string, hint: string, more: Partial<Task> = { input: "reference" }): Task {
  return {
    title,
    action: "Draw",
    hint,
    fields: ["prompt"],
    conditions: ({ picture }) => [match(guide, picture)],
    ...more,
  };
}

export const RESTORING: Record<string, Task> = {
  inpaint: restoring(
    "Inpaint",
    "Paint over what should go, or be redrawn.",
    ({ picture, layer }) => inpaint(picture, layer),
    {
      paint: "mask",
      action: "Fill",
    },
  ),
  upscale: restoring(
    "Upscale",
    "Enlarge a small picture.",
    ({ picture, factor }) => upscale(picture, given("factor", factor)),
    {
      fields: ["factor"],
    },
  ),
  deblur: restoring(
    "Deblur",
    "Sharpen a blurred picture. The blur is estimated.",
    ({ picture, sigma }) => deblur(picture, given("sigma", sigma)),
    { fields: ["sigma"] },
  ),
  denoise: restoring("Denoise", "Remove grain and JPEG artefacts. Both are estimated.", ({ picture }) =>
    denoise(picture),
  ),
  colorize: restoring(
    "Colourise",
    "Dab a colour on each part of a grey picture.",
    ({ picture, layer }) => colorize(picture, layer ? { hints: layer } : {}),
    { paint: "hints" },
  ),
  solve: {
    ...restoring("Solve", "Invert the model folder's own operator.", ({ picture }) => solve(picture || undefined)),
    input: "measurement",
  },
};

const CREATING: Record<string, Task> = {
  generate: {
    title: "Generate",
    action: "Draw",
    hint: "Draw a new picture from noise.",
    fields: [],
    conditions: () => [],
  },
  prompt: { title: "Prompt", action: "Draw", hint: "Describe what to draw.", fields: ["prompt"], conditions: () => [] },
  sketch: guided("sketch", "Sketch", "Draw a few rough outlines, where the faint picture has them.", { paint: "ink" }),
  segmentation: guided("segmentation", "Layout", "Paint where each part goes. What you erase is left to the model.", {
    paint: "parts",
  }),
  identity: guided("identity", "Identity", "Draw the same person anew."),
  style: guided("style", "Style", "Draw in the colours of a painting."),
};

export const TASKS = new Map(Object.entries({ ...RESTORING, ...CREATING }));

/** Lists the known tasks, and then those of the model's other guides. */
export function taskNames(model?: Outline): string[] {
  return [...new Set([...TASKS.keys(), ...Object.keys(model?.guides ?? {})])];
}

export function taskFor(model: Outline, name: string): Task {
  if (!model.tasks.includes(name)) {
    const others = taskNames(model).filter((other) => model.tasks.includes(other));
    throw new FmpsError("input", `model ${model.name} has no task "${name}"; choose from ${others.join(", ")}`);
  }
  const known = TASKS.get(name);
  if (known?.paint === "hints" && !model.needsHints)
    return { ...known, hint: "Find colours for a grey picture. Dab on any that you want." };
  const paint = ({ strokes: "ink", parts: "parts" } as Record<string, Paint>)[model.guides[name]?.compare ?? ""];
  if (known && (known.paint === paint || !Object.hasOwn(model.guides, name))) return known;
  return paint
    ? guided(name, name, "Paint what to follow.", { paint })
    : guided(name, name, "Draw something like this picture.");
}
