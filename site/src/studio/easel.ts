// The input: a picture to look at and paint on, and the tools for that.

import { button, h } from "./dom.js";
import type { GuideInfo } from "../api/protocol.js";
import { shape, within, type Size } from "./canvas.js";
import { oneOf } from "./choices.js";
import { fingerButton, followHand, KEYBOARD_HELP } from "./hand.js";
import { drawStroke, Layer, type Point, type Stroke } from "./layer.js";
import type { Paint } from "./tasks.js";

const BRUSHES: Record<Paint, { colour: string; width: number }> = {
  mask: { colour: "white", width: 0.12 },
  ink: { colour: "#222222", width: 0.015 },
  parts: { colour: "white", width: 0.1 },
};

const MOST_ZOOM = 16;

export class Easel {
  layer = new Layer();
  readonly #image = h("img", { draggable: false });
  readonly #canvas = h("canvas", { role: "application", tabIndex: 0, ariaLabel: `Painting surface. ${KEYBOARD_HELP}` });
  readonly #cursor = h("div", { className: "cursor" });
  readonly #stack = h("div", { className: "stack" }, this.#image, this.#canvas, this.#cursor);
  readonly #frame = h("div", { className: "frame" }, this.#stack);
  readonly #colours = h("span", { className: "row" });
  readonly #width = h("input", { type: "range", min: "0.005", max: "0.3", step: "0.005" });
  readonly #undo = button("Undo", this.undo.bind(this), { ariaKeyShortcuts: "Control+Z" });
  readonly #clear = button("Clear", this.replace.bind(this, undefined));
  readonly #tools = h("div", { className: "row tools", role: "group", ariaLabel: "Painting" });
  readonly #zoomButtons = h(
    "span",
    { className: "row zoom" },
    button("−", this.#zoomBy.bind(this, 0.5), { ariaLabel: "Zoom out" }),
    button("+", this.#zoomBy.bind(this, 2), { ariaLabel: "Zoom in" }),
  );
  readonly element = h(
    "div",
    { className: "column" },
    h("div", { className: "mount" }, this.#frame, this.#zoomButtons),
    this.#tools,
  );
  #colour: string | undefined;
  #stroke: Stroke | undefined;
  #zoom = 1;

  constructor() {
    this.#tools.append(
      fingerButton("Paint with a finger", this.#canvas),
      this.#colours,
      h("label", {}, "Size", this.#width),
      h("span", { className: "row" }, this.#undo, this.#clear),
    );
    this.#width.oninput = this.#sizeCursor.bind(this);
    followHand(this.#canvas, {
      hover: ({ x, y }) => {
        Object.assign(this.#cursor.style, { left: `${100 * x}%`, top: `${100 * y}%` });
        if (this.#zoom > 1 && this.#canvas.matches(":focus-visible"))
          this.#cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
      },
      press: (at) => {
        this.layer.add(
          (this.#stroke = { colour: this.#colour, width: this.#width.valueAsNumber / this.#zoom, points: [at] }),
        );
        drawStroke(this.#canvas, this.#stroke);
      },
      drag: (to) => {
        this.#stroke?.points.push(to);
        if (this.#stroke) drawStroke(this.#canvas, { ...this.#stroke, points: this.#stroke.points.slice(-2) });
      },
      lift: this.#redraw.bind(this),
    });
  }

  get picture(): HTMLImageElement | undefined {
    return this.#image.hidden ? undefined : this.#image;
  }

  /** The middle of what is in view. */
  get centre(): Point {
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = this.#frame;
    return { x: (scrollLeft + clientWidth / 2) / scrollWidth, y: (scrollTop + clientHeight / 2) / scrollHeight };
  }

  show(
    picture: { address: string | undefined; alt: string; size: Size },
    paint: Paint | undefined,
    parts: GuideInfo["parts"],
    layer: Layer,
  ): void {
    Object.assign(this.#image, { hidden: !picture.address, alt: picture.alt });
    if (picture.address) this.#image.src = picture.address;
    else this.#image.removeAttribute("src");
    const { width, height } = picture.size;
    Object.assign(this.#canvas, within({ width: 8 * width, height: 8 * height }, 1536), { hidden: !paint });
    Object.assign(this.#frame, paint ? { tabIndex: -1 } : { tabIndex: 0, role: "group", ariaLabel: "The picture" }); // It scrolls when zoomed.
    shape(this.element, picture.size);
    this.#stack.dataset.paint = paint ?? "";
    this.#tools.hidden = !paint;
    if (paint) this.#offer(paint, parts);
    this.#zoomBy(1 / this.#zoom);
    this.layer = layer;
    this.#redraw();
  }

  /** Puts a picture, or nothing, in place of all that is painted. */
  replace(picture: ImageBitmap | undefined): void {
    this.layer.add({ picture });
    this.#redraw();
  }

  undo(): void {
    this.layer.undo();
    this.#redraw();
  }

  #offer(paint: Paint, parts: GuideInfo["parts"]): void {
    const brushes = paint === "parts" ? parts : [{ name: "Brush", color: BRUSHES[paint].colour }];
    const buttons = [...brushes, { name: "Eraser", color: undefined }].map(({ name, color }) => {
      const choice = button(name, () => (this.#colour = color));
      if (paint === "parts" && color) choice.style.setProperty("--swatch", color);
      return choice;
    });
    this.#colours.replaceChildren(...oneOf(buttons));
    buttons[Math.min(2, brushes.length - 1)]?.click();
    this.#width.valueAsNumber = BRUSHES[paint].width;
  }

  #zoomBy(factor: number): void {
    const { x, y } = this.centre;
    this.#zoom = Math.min(MOST_ZOOM, Math.max(1, this.#zoom * factor));
    this.#stack.style.width = `${100 * this.#zoom}%`;
    this.#frame.classList.toggle("zoomed", this.#zoom > 1);
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = this.#frame;
    this.#frame.scrollTo(x * scrollWidth - clientWidth / 2, y * scrollHeight - clientHeight / 2);
    this.#sizeCursor();
  }

  /** The brush keeps its size on the screen, so zooming in makes it finer. */
  #sizeCursor(): void {
    const longer = Math.max(1, this.#canvas.height / this.#canvas.width);
    this.#cursor.style.width = `${(100 * this.#width.valueAsNumber * longer) / this.#zoom}%`;
  }

  #redraw(): void {
    this.layer.draw(this.#canvas);
    this.#undo.ariaDisabled = String(!this.layer.canUndo);
  }
}
