// What one sample looked like along the way.

import type { StepProgress } from "../api/protocol.js";
import { canvasOf, contextOf, copyOf, pixelsOf, within, type Size } from "./canvas.js";

const SHOWN_SIDE = 2048;
const FRAME_SIDE = 384;
const MOST_FRAMES = 64;

export interface Frame {
  step: number;
  distance: number;
  picture: OffscreenCanvas;
}

export class Recording {
  /** The latest guess. It is no larger than a screen needs. */
  readonly canvas: OffscreenCanvas;
  frames: Frame[] = [];
  #steps = 0;
  readonly #stride: number;

  /** The background shows wherever no preview has come yet. */
  constructor(
    readonly size: Size,
    background: CanvasImageSource | undefined,
    steps: number,
  ) {
    this.#stride = Math.ceil(steps / MOST_FRAMES);
    const shown = within(size, SHOWN_SIDE);
    this.canvas = background ? copyOf(background, shown) : new OffscreenCanvas(shown.width, shown.height);
  }

  add({ previews: [preview], bounds, distances: [distance = 0] }: StepProgress): void {
    if (!preview) return;
    const scale = this.canvas.width / this.size.width;
    const place = [bounds.x * scale, bounds.y * scale, bounds.width * scale, bounds.height * scale] as const;
    contextOf(this.canvas).clearRect(...place);
    contextOf(this.canvas).drawImage(canvasOf(preview), ...place);
    if (this.#steps++ % this.#stride === 0) this.frames.push(this.#frame(distance));
  }

  async finish(result: ImageData): Promise<void> {
    const { width, height } = this.canvas;
    const bitmap = await createImageBitmap(result, { resizeWidth: width, resizeHeight: height, resizeQuality: "high" });
    contextOf(this.canvas).clearRect(0, 0, width, height);
    contextOf(this.canvas).drawImage(bitmap, 0, 0);
    bitmap.close();
    this.frames.push(this.#frame(this.frames.pop()?.distance ?? 0));
  }

  #frame(distance: number): Frame {
    return { step: this.#steps, distance, picture: copyOf(this.canvas, within(this.size, FRAME_SIDE)) };
  }
}

/** Maps the standard deviation among the results, from dark where they agree to yellow where they differ most. */
export function disagreement(pictures: HTMLImageElement[]): OffscreenCanvas {
  const all = pictures.map((one) => pixelsOf(copyOf(one, { width: one.naturalWidth, height: one.naturalHeight })));
  const map = new ImageData(all[0]?.width ?? 1, all[0]?.height ?? 1);
  const spreads = new Float32Array(map.width * map.height).map((_, pixel) => {
    let variance = 0;
    for (let at = 4 * pixel; at < 4 * pixel + 3; at++) {
      let [sum, squares] = [0, 0];
      for (const { data } of all) {
        sum += data[at] ?? 0;
        squares += (data[at] ?? 0) ** 2;
      }
      variance += squares / all.length - (sum / all.length) ** 2;
    }
    return Math.sqrt(Math.max(variance, 0) / 3);
  });
  const most = spreads.reduce((a, b) => Math.max(a, b), 8); // Rounding alone must not look like doubt.
  for (const [pixel, spread] of spreads.entries()) {
    const share = spread / most;
    map.data.set([20 + 470 * share, 12 + 230 * share ** 2, 50 + 200 * share * (1 - share), 255], 4 * pixel);
  }
  return canvasOf(map);
}
