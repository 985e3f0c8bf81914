// What the user has painted. It is kept as strokes, so that it can be drawn at any size.

import { contextOf, type Size } from "./canvas.js";
import { blobOf, type FileRef } from "./files.js";

/** From 0 to 1, across and down. */
export interface Point {
  x: number;
  y: number;
}

export interface Stroke {
  /** With none, it erases. */
  colour: string | undefined;
  /** As a share of the picture's longer side. */
  width: number;
  points: Point[];
}

/** A list of marks may start with a mask or a drawing that was opened, or with none for a cleared sheet. */
export type Mark = (Stroke | { file: FileRef | undefined }) & {
  /** A picture may have hints of colour as well as a mask. */
  isHint?: boolean;
};

export const strokesOf = (marks: readonly Mark[]): Stroke[] => marks.filter((mark) => "points" in mark);

export const groundOf = ([first]: readonly Mark[]): FileRef | undefined =>
  first && "file" in first ? first.file : undefined;

export const isBlank = (marks: readonly Mark[]): boolean =>
  !groundOf(marks) && !strokesOf(marks).some(({ colour }) => colour);

type Context = OffscreenCanvasRenderingContext2D;

/** Draws a ground as large as fits, and strokes over it, on a picture of a size at the context's origin. */
export function paint(
  context: Context,
  size: Size,
  ground: ImageBitmap | HTMLImageElement | undefined,
  strokes: Stroke[],
): void {
  if (ground?.width) {
    const scale = Math.min(size.width / ground.width, size.height / ground.height);
    const [width, height] = [ground.width * scale, ground.height * scale];
    context.drawImage(ground, (size.width - width) / 2, (size.height - height) / 2, width, height);
  }
  context.lineCap = context.lineJoin = "round";
  for (const { colour, width, points } of strokes) {
    context.globalCompositeOperation = colour ? "source-over" : "destination-out";
    context.strokeStyle = colour ?? "black";
    context.lineWidth = width * Math.max(size.width, size.height);
    context.beginPath();
    // A line of no length draws nothing.
    for (const [i, { x, y }] of [...points.slice(0, 1), ...points].entries())
      context.lineTo(x * size.width + (i ? 0 : 0.01), y * size.height);
    context.stroke();
  }
}

/** Returns the marks in their colours, on transparent. */
export async function render(marks: readonly Mark[], size: Size): Promise<OffscreenCanvas> {
  const [canvas, file] = [new OffscreenCanvas(size.width, size.height), groundOf(marks)];
  const ground = file && (await createImageBitmap(blobOf(file)));
  paint(contextOf(canvas), size, ground, strokesOf(marks));
  ground?.close();
  return canvas;
}

/** Returns the marks for a model of this size. They are finer than its pixels. */
export const drawingOf = (marks: readonly Mark[], { width, height }: Size): Promise<OffscreenCanvas> =>
  render(marks, { width: 4 * width, height: 4 * height });

/** Returns the painted part in white, on black. */
export async function maskOf(marks: readonly Mark[], size: Size): Promise<OffscreenCanvas> {
  const mask = await render(marks, size);
  const context = contextOf(mask);
  for (const [operation, colour] of [
    ["source-in", "white"],
    ["destination-over", "black"],
  ] as const) {
    [context.globalCompositeOperation, context.fillStyle] = [operation, colour];
    context.fillRect(0, 0, size.width, size.height);
  }
  return mask;
}
