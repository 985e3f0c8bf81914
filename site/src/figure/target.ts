// The condition that the reader drags: a line through two handles, or a point.

import { linear, type Condition } from "../api/conditions.js";

export type Place = [x: number, y: number];

export class Target {
  isLine = true;
  readonly #ends: [Place, Place] = [
    [-1.6, 0],
    [1.13, 1.13],
  ];
  #held: Place | undefined;

  get handles(): Place[] {
    return this.isLine ? this.#ends : [this.#ends[1]];
  }

  grab([x, y]: Place): void {
    const away = (handle: Place): number => Math.hypot(handle[0] - x, handle[1] - y);
    [this.#held] = [...this.handles].sort((a, b) => away(a) - away(b));
  }

  dragTo(place: Place): void {
    if (this.#held) Object.assign(this.#held, place);
  }

  condition(): Condition {
    const [[x0, y0], [x1, y1]] = this.#ends;
    if (!this.isLine)
      return linear(
        [
          [1, 0],
          [0, 1],
        ],
        [x1, y1],
      );
    const angle = Math.atan2(y1 - y0, x1 - x0);
    const [across, up] = [-Math.sin(angle), Math.cos(angle)];
    return linear([[across, up]], [across * x0 + up * y0]);
  }
}
