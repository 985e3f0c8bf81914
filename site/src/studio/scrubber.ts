// A slider over the steps, on a plot of the distance from the conditions.

import { h } from "./dom.js";
import type { Frame } from "./recording.js";

function svg(tag: string, attributes: Record<string, string>, ...children: Element[]): Element {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export class Scrubber {
  readonly #line = svg("polyline", {});
  readonly #mark = svg("line", { y1: "0", y2: "1" });
  readonly #plot = svg(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", role: "img", "aria-label": "The distance at each step" },
    this.#line,
    this.#mark,
  );
  readonly #slider = h("input", { type: "range", min: "0", ariaLabel: "Step" });
  readonly #label = h("p", { className: "note" });
  readonly element = h("div", { className: "scrubber" }, this.#plot, this.#slider, this.#label);
  #frames: Frame[] = [];

  /** The last frame is passed as nothing, since the result itself is sharper. */
  constructor(onScrub: (frame: Frame | undefined) => void) {
    this.#slider.oninput = () => {
      onScrub(
        this.#slider.valueAsNumber < this.#frames.length - 1 ? this.#frames[this.#slider.valueAsNumber] : undefined,
      );
      this.#describe();
    };
  }

  /** The frames fill a share of the width, while the run is under way. */
  show(frames: Frame[], share: number): void {
    this.#frames = frames;
    const most = Math.max(...frames.map(({ distance }) => distance));
    const points = frames.map(
      ({ distance }, i) => `${(share * i) / (frames.length - 1 || 1)},${0.97 - (0.94 * distance) / (most || 1)}`,
    );
    this.#line.setAttribute("points", points.join(" "));
    this.#plot.classList.toggle("flat", most <= 0);
    this.#mark.setAttribute("visibility", share < 1 ? "hidden" : "visible");
    Object.assign(this.#slider, { max: frames.length - 1, value: frames.length - 1, disabled: share < 1 });
    this.#describe();
  }

  #describe(): void {
    const frame = this.#frames[this.#slider.valueAsNumber];
    const distance = frame?.distance ? `, distance ${frame.distance.toPrecision(3)}` : "";
    this.#slider.ariaValueText = this.#label.textContent = frame ? `Step ${frame.step}${distance}` : "";
    for (const end of ["x1", "x2"])
      this.#mark.setAttribute(end, String(this.#slider.valueAsNumber / (this.#frames.length - 1 || 1)));
  }
}
