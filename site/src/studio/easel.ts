// The input: a picture to look at and paint on, and the brushes for that.

import type { GuideInfo } from "../api/protocol.js";
import { contextOf, type Size } from "./canvas.js";
import { oneOf } from "./choices.js";
import { button, h } from "./dom.js";
import { showIn, type FileRef } from "./files.js";
import { Frame, type Viewport } from "./frame.js";
import { fingerButton, followHand, KEYBOARD_HELP } from "./hand.js";
import { groundOf, paint, strokesOf, type Mark, type Point, type Stroke } from "./marks.js";
import type { Sheet } from "./state.js";
import type { Paint } from "./tasks.js";

/** A width is a share of the frame's longer side, so zooming in makes the brush finer. */
const BRUSHES: Record<Paint, { colour: string; width: number }> = {
  mask: { colour: "white", width: 0.12 },
  hints: { colour: "#6fa8dc", width: 0.025 },
  ink: { colour: "#222222", width: 0.015 },
  parts: { colour: "white", width: 0.1 },
};

const PALETTE = Object.entries({
  Skin: "#d9a07e",
  Sky: "#6fa8dc",
  Leaf: "#5b8c3a",
  Wood: "#8b5a2b",
  Red: "#c0392b",
  Yellow: "#e6c14a",
  Blue: "#2f4fa2",
  Grey: "#888888",
}).map(([name, color]) => ({ name, color }));

/** On a large picture a mask's brush starts as wide as a blemish, in pixels, unless that would be too fine to see. */
const BLEMISH = 24;
const FINEST_START = 0.02;

export class Easel {
  readonly frame: Frame;
  readonly image = h("img", { draggable: false });
  readonly element = h("div", { className: "column" });
  readonly #ghost = h("img", { className: "ghost", draggable: false, alt: "Where the model draws", hidden: true });
  readonly #ground = h("img");
  readonly #canvas = h("canvas", { role: "application", tabIndex: 0, ariaLabel: `Painting surface. ${KEYBOARD_HELP}` });
  readonly #cursor = h("div", { className: "cursor" });
  readonly #brushes = h("span", { className: "row" });
  readonly #width = h("input", { type: "range", min: "0.005", max: "0.3", step: "0.005", name: "size" });
  readonly #tools = h("div", { className: "row tools strip", role: "group", ariaLabel: "Painting" });
  #paint: Paint | undefined;
  #parts: GuideInfo["parts"] | undefined;
  #marks: readonly Mark[] = [];
  #colour: string | undefined;
  #stroke: Stroke | undefined;
  #widthIsChosen = false;

  constructor(viewport: Viewport, onMark: (mark: Mark) => void) {
    this.frame = new Frame(viewport);
    this.frame.stack.append(this.#ghost, this.image);
    this.frame.element.append(this.#canvas, this.#cursor);
    this.frame.onMove = this.#ground.onload = this.#redraw.bind(this);
    this.#tools.append(
      fingerButton("Paint with a finger", this.#canvas, !viewport.isGuest),
      this.#brushes,
      h("label", {}, "Size", this.#width),
      button("Clear", onMark.bind(null, { file: undefined })),
    );
    this.element.append(this.frame.element, this.#tools);
    this.#width.oninput = () => {
      this.#widthIsChosen = true;
      this.#redraw();
    };
    const end = (isKept: boolean): void => {
      const stroke = this.#stroke;
      this.#stroke = undefined;
      if (stroke && isKept) onMark(stroke);
      else this.#redraw();
    };
    followHand(this.#canvas, {
      hover: this.#hover.bind(this),
      press: (at) => {
        const { width, height } = this.#pictureOnCanvas();
        const share = (this.#width.valueAsNumber * this.#longerSide) / Math.max(width, height);
        this.#stroke = { colour: this.#colour, width: share, points: [] };
        this.#extend(at);
      },
      drag: this.#extend.bind(this),
      lift: end.bind(null, true),
      cancel: end.bind(null, false),
    });
  }

  /** A faint picture to draw over. */
  set ghost(file: FileRef | undefined) {
    showIn(this.#ghost, file);
  }

  show(sheet: Sheet, size: Size, kind: Paint | undefined, parts: GuideInfo["parts"] | undefined): void {
    showIn(this.image, sheet.picture?.size && sheet.picture.file).alt = sheet.alt ?? "The input";
    showIn(this.#ground, groundOf((this.#marks = sheet.marks)));
    this.#canvas.hidden = this.#tools.hidden = !kind;
    this.frame.element.dataset.paint = kind ?? "";
    Object.assign(this.frame.element, { tabIndex: kind ? -1 : 0, role: "group", ariaLabel: "The input" });
    if (kind && (kind !== this.#paint || parts !== this.#parts)) this.#offer(kind, parts ?? []);
    [this.#paint, this.#parts, this.frame.size] = [kind, parts, size];
    this.#redraw();
  }

  dispose(): void {
    for (const image of [this.image, this.#ground, this.#ghost]) showIn(image, undefined);
    this.frame.dispose();
  }

  #offer(kind: Paint, parts: GuideInfo["parts"]): void {
    const colours = { parts, hints: PALETTE, mask: undefined, ink: undefined }[kind];
    const brushes = colours ?? [{ name: "Brush", color: BRUSHES[kind].colour }];
    const take = (colour: string | undefined, moves = false): void => {
      this.#colour = colour;
      this.#canvas.classList.toggle("idle", moves);
    };
    const buttons = [...brushes, { name: "Eraser", color: undefined }].map(({ name, color }) => {
      const choice = button(name, take.bind(null, color, false));
      if (colours && color) choice.style.setProperty("--swatch", color);
      return choice;
    });
    this.#brushes.replaceChildren(...oneOf([...buttons, button("Move", take.bind(null, undefined, true))]));
    if (kind === "hints") {
      const any = h("input", { type: "color", name: "colour", ariaLabel: "Any colour", value: BRUSHES.hints.colour });
      any.onclick = any.oninput = () => {
        for (const choice of this.#brushes.querySelectorAll("button")) choice.ariaPressed = "false";
        take(any.value);
      };
      buttons.at(-1)?.before(any);
    }
    buttons[Math.min(2, brushes.length - 1)]?.click();
    this.#widthIsChosen = false;
  }

  /** The keyboard's brush pushes the picture along at the frame's edge. */
  #hover({ x, y }: Point): void {
    Object.assign(this.#cursor.style, { left: `${100 * x}%`, top: `${100 * y}%` });
    const push = (at: number): number => 0.05 * (Number(at === 1) - Number(at === 0));
    if (push(x) || push(y)) this.frame.panBy({ x: push(x), y: push(y) });
  }

  #extend(to: Point): void {
    if (!this.#stroke) return;
    this.#stroke.points.push(this.frame.pointAt(to));
    const last = { ...this.#stroke, points: this.#stroke.points.slice(-2) };
    paint(contextOf(this.#canvas), this.#pictureOnCanvas(), undefined, [last]);
  }

  get #longerSide(): number {
    return Math.max(this.#canvas.width, this.#canvas.height);
  }

  #pictureOnCanvas(): DOMRect {
    const [{ x, y, width, height }, canvas] = [this.frame.box, this.#canvas];
    return new DOMRect(x * canvas.width, y * canvas.height, width * canvas.width, height * canvas.height);
  }

  /** The canvas covers only the frame, so strokes are sharp at any zoom. */
  #redraw(): void {
    if (!this.#paint) return;
    const { clientWidth, clientHeight } = this.frame.element;
    Object.assign(this.#canvas, { width: clientWidth * devicePixelRatio, height: clientHeight * devicePixelRatio });
    const [context, picture] = [contextOf(this.#canvas), this.#pictureOnCanvas()];
    context.translate(picture.x, picture.y);
    context.rect(0, 0, picture.width, picture.height);
    context.clip();
    const ground = !this.#ground.hidden && this.#ground.complete ? this.#ground : undefined;
    paint(context, picture, ground, [...strokesOf(this.#marks), ...(this.#stroke ? [this.#stroke] : [])]);

    if (this.#longerSide === 0) return;
    const blemish = Math.max(FINEST_START, (BLEMISH * picture.width) / this.frame.size.width / this.#longerSide);
    const usual = BRUSHES[this.#paint].width;
    if (!this.#widthIsChosen) this.#width.valueAsNumber = this.#paint === "mask" ? Math.min(usual, blemish) : usual;
    this.#cursor.style.width = `${this.#width.valueAsNumber * Math.max(clientWidth, clientHeight)}px`;
  }
}
