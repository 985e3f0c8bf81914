/** Lets the user paint a mask: white strokes on an empty canvas, with a mouse, a finger or a pen. */
export class Brush {
  /** As a share of the canvas's width. */
  size = 0.2;
  #painted = false;
  #last: DOMPoint | undefined;
  readonly #context: CanvasRenderingContext2D;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly onChange: () => void,
  ) {
    this.#context = contextOf(canvas);
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.#strokeTo(event);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (this.#last) this.#strokeTo(event);
    });
    canvas.addEventListener("lostpointercapture", () => (this.#last = undefined));
  }

  get painted(): boolean {
    return this.#painted;
  }

  clear(): void {
    this.#context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    this.#painted = false;
    this.onChange();
  }

  /** The strokes in white on black. */
  mask(): OffscreenCanvas {
    const { width, height } = this.canvas;
    const mask = new OffscreenCanvas(width, height);
    const context = mask.getContext("2d");
    context?.fillRect(0, 0, width, height);
    context?.drawImage(this.canvas, 0, 0);
    return mask;
  }

  #strokeTo(event: PointerEvent): void {
    const scale = this.canvas.width / this.canvas.clientWidth;
    const to = new DOMPoint(event.offsetX * scale, event.offsetY * scale);
    const from = this.#last ?? new DOMPoint(to.x - 0.01, to.y); // A line of no length draws nothing.
    const context = this.#context;
    context.strokeStyle = "white";
    context.lineCap = "round";
    context.lineWidth = this.size * this.canvas.width;
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
    context.stroke();
    this.#last = to;
    this.#painted = true;
    this.onChange();
  }
}

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}
