// What the user has painted, kept as strokes so that it can be undone, and drawn at any size.

import { contextOf, type Size } from "./canvas.js";

/** From 0 to 1, across and down. */
export interface Point {
  x: number;
  y: number;
}

export interface Stroke {
  /** With none, it erases. */
  colour: string | undefined;
  /** As a share of the longer side. */
  width: number;
  points: Point[];
}

/** Replaces all before it, by a picture or by nothing. */
interface Fresh {
  picture: ImageBitmap | undefined;
}

/** Undo reaches back over this many pictures, since each may have hundreds of megabytes. */
const MOST_PICTURES = 4;

const pictureOf = (action: Stroke | Fresh): ImageBitmap | undefined =>
  "picture" in action ? action.picture : undefined;

/** It owns the pictures that it is given. */
export class Layer {
  readonly #actions: (Stroke | Fresh)[];

  constructor(picture?: ImageBitmap) {
    this.#actions = [{ picture }];
  }

  get canUndo(): boolean {
    return this.#actions.length > 1;
  }

  get isEmpty(): boolean {
    return !this.#visible().some((action) => ("points" in action ? action.colour : action.picture));
  }

  get lastPoint(): Point | undefined {
    return this.#visible()
      .flatMap((action) => ("points" in action && action.colour ? action.points : []))
      .at(-1);
  }

  add(action: Stroke | Fresh): void {
    this.#actions.push(action);
    const oldest = this.#actions.filter(pictureOf).at(-MOST_PICTURES);
    if (oldest) this.#forget(0, this.#actions.indexOf(oldest));
  }

  undo(): void {
    if (this.canUndo) this.#forget(-1, 1);
  }

  dispose(): void {
    this.#forget(0, this.#actions.length);
  }

  draw(canvas: HTMLCanvasElement | OffscreenCanvas): void {
    const context = contextOf(canvas);
    context.reset();
    for (const action of this.#visible()) {
      if ("points" in action) drawStroke(canvas, action);
      else if (action.picture) context.drawImage(action.picture, ...fitted(action.picture, canvas));
    }
  }

  /** Returns the painted part in white, on black. */
  mask(size: Size): OffscreenCanvas {
    const mask = new OffscreenCanvas(size.width, size.height);
    const context = contextOf(mask);
    this.draw(mask);
    for (const [operation, colour] of [
      ["source-in", "white"],
      ["destination-over", "black"],
    ] as const) {
      [context.globalCompositeOperation, context.fillStyle] = [operation, colour];
      context.fillRect(0, 0, size.width, size.height);
    }
    return mask;
  }

  #forget(start: number, count: number): void {
    for (const action of this.#actions.splice(start, count)) pictureOf(action)?.close();
  }

  #visible(): (Stroke | Fresh)[] {
    return this.#actions.slice(Math.max(0, this.#actions.map((action) => "picture" in action).lastIndexOf(true)));
  }
}

function fitted(picture: Size, into: Size): [number, number, number, number] {
  const scale = Math.min(into.width / picture.width, into.height / picture.height);
  const [width, height] = [picture.width * scale, picture.height * scale];
  return [(into.width - width) / 2, (into.height - height) / 2, width, height];
}

export function drawStroke(canvas: HTMLCanvasElement | OffscreenCanvas, { colour, width, points }: Stroke): void {
  const context = contextOf(canvas);
  context.globalCompositeOperation = colour ? "source-over" : "destination-out";
  context.strokeStyle = colour ?? "black";
  context.lineCap = context.lineJoin = "round";
  context.lineWidth = width * Math.max(canvas.width, canvas.height);
  context.beginPath();
  // A line of no length draws nothing.
  for (const [i, { x, y }] of [...points.slice(0, 1), ...points].entries())
    context.lineTo(x * canvas.width + (i ? 0 : 0.01), y * canvas.height);
  context.stroke();
}
