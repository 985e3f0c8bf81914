export interface Size {
  width: number;
  height: number;
}

export function contextOf(canvas: HTMLCanvasElement | OffscreenCanvas): OffscreenCanvasRenderingContext2D {
  const context = (canvas as OffscreenCanvas).getContext("2d"); // What is used of the two is the same.
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

/** Shrinks a size, if need be, until no side is longer than the limit. */
export function within({ width, height }: Size, limit: number): Size {
  const scale = Math.min(1, limit / Math.max(width, height));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

export function copyOf(source: CanvasImageSource, { width, height }: Size): OffscreenCanvas {
  const copy = new OffscreenCanvas(width, height);
  const context = contextOf(copy);
  context.imageSmoothingQuality = "high";
  context.drawImage(source, 0, 0, width, height);
  return copy;
}

export function cutOut(source: CanvasImageSource, left: number, top: number, { width, height }: Size): OffscreenCanvas {
  const part = new OffscreenCanvas(width, height);
  contextOf(part).drawImage(source, -left, -top);
  return part;
}

export function canvasOf(pixels: ImageData): OffscreenCanvas {
  const canvas = new OffscreenCanvas(pixels.width, pixels.height);
  contextOf(canvas).putImageData(pixels, 0, 0);
  return canvas;
}

export function pixelsOf(canvas: OffscreenCanvas): ImageData {
  return contextOf(canvas).getImageData(0, 0, canvas.width, canvas.height);
}

/** Makes a visible canvas a copy of another. */
export function display(canvas: HTMLCanvasElement, source: OffscreenCanvas): void {
  [canvas.width, canvas.height] = [source.width, source.height];
  contextOf(canvas).drawImage(source, 0, 0);
}
