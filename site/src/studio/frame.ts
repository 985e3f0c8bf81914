// A window on a picture, which zooms by wheel or pinch, and pans by dragging.

import type { Size } from "./canvas.js";
import { h } from "./dom.js";
import { ARROWS } from "./hand.js";
import type { Point } from "./marks.js";

const MIDDLE = { x: 0.5, y: 0.5 };
/** A frame's proportions follow its picture's only this far, so that a panorama has room to be zoomed into. */
const NARROWEST = 0.6;
const WIDEST = 1.8;

const clamp = (x: number, least: number, most: number): number => Math.min(most, Math.max(least, x));

/** What is in view. Frames that share one move together. */
export class Viewport {
  readonly frames = new Set<Frame>();
  /** At 1, the whole picture fits. */
  zoom = 1;
  centre: Point = MIDDLE;

  /** In another's page, the wheel belongs to that page until a picture is zoomed, or Ctrl is held. */
  constructor(readonly isGuest: boolean) {}

  set(zoom: number, centre: Point): void {
    [this.zoom, this.centre] = [zoom, centre];
    for (const frame of this.frames) frame.layOut();
  }

  /** Shows all of a picture, unless that would leave only a strip. */
  fit({ width, height }: Size): void {
    const overhang = Math.max(width / height / WIDEST, (NARROWEST * height) / width);
    this.set(Math.max(1, overhang / 1.5), MIDDLE);
  }
}

export class Frame {
  readonly stack = h("div", { className: "stack" });
  readonly element = h("div", { className: "frame" }, this.stack);
  /** Is told when the picture has moved. */
  onMove: (() => void) | undefined;
  #size: Size = { width: 1, height: 1 };
  readonly #resizing = new ResizeObserver(this.layOut.bind(this));
  readonly #pointers = new Map<number, { at: Point; pans: boolean }>();

  constructor(readonly viewport: Viewport) {
    viewport.frames.add(this);
    this.#resizing.observe(this.element);
    this.element.addEventListener("wheel", this.#wheel.bind(this), { passive: false });
    this.element.onpointerdown = (event) => {
      const pans = !event.defaultPrevented && event.button < 2; // Otherwise it paints, or opens a menu.
      this.#pointers.set(event.pointerId, { at: this.#shareAt(event), pans });
      if (pans && viewport.zoom > 1) this.element.setPointerCapture(event.pointerId);
    };
    this.element.onpointermove = this.#drag.bind(this);
    this.element.onpointerup =
      this.element.onpointercancel =
      this.element.onpointerleave =
        ({ pointerId }) => this.#pointers.delete(pointerId);
    this.element.onkeydown = (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow || event.defaultPrevented || viewport.zoom === 1) return;
      event.preventDefault();
      this.panBy({ x: 0.1 * arrow[0], y: 0.1 * arrow[1] });
    };
  }

  get size(): Size {
    return this.#size;
  }

  set size(size: Size) {
    if (size.width === this.#size.width && size.height === this.#size.height) return;
    this.#size = size;
    this.element.style.setProperty("--ratio", String(clamp(size.width / size.height, NARROWEST, WIDEST)));
    this.layOut();
  }

  /** Where the picture lies, in shares of the frame. */
  get box(): DOMRect {
    return this.#boxAt(this.viewport.zoom, this.viewport.centre);
  }

  /** Turns a point of the frame into one of the picture. */
  pointAt({ x, y }: Point, box = this.box): Point {
    return { x: (x - box.x) / box.width, y: (y - box.y) / box.height };
  }

  /** The point of the picture that is at one place in the frame goes to another. */
  zoomBy(factor: number, from = MIDDLE, to = from): void {
    const fewestPixelsInView = 32;
    const most = Math.max(4, Math.max(this.#size.width, this.#size.height) / fewestPixelsInView);
    const [held, zoom] = [this.pointAt(from), clamp(this.viewport.zoom * factor, 1, most)];
    const { width, height } = this.#boxAt(zoom, MIDDLE);
    const centre = { x: held.x + (0.5 - to.x) / width, y: held.y + (0.5 - to.y) / height };
    this.viewport.set(zoom, this.pointAt(MIDDLE, this.#boxAt(zoom, centre)));
  }

  panBy({ x, y }: Point): void {
    this.zoomBy(1, { x: 0.5 + x, y: 0.5 + y }, MIDDLE);
  }

  layOut(): void {
    const { x, y, width, height } = this.box;
    for (const [name, share] of Object.entries({ left: x, top: y, width, height }))
      this.stack.style.setProperty(name, `${100 * share}%`);
    this.element.classList.toggle("zoomed", this.viewport.zoom > 1);
    this.onMove?.();
  }

  dispose(): void {
    this.#resizing.disconnect();
  }

  #boxAt(zoom: number, centre: Point): DOMRect {
    const room = this.element.getBoundingClientRect();
    const stretch = this.#size.width / this.#size.height / (room.width / room.height || 1);
    const [width, height] = [zoom * Math.min(1, stretch), zoom * Math.min(1, 1 / stretch)];
    const start = (at: number, length: number): number =>
      length <= 1 ? (1 - length) / 2 : clamp(0.5 - at * length, 1 - length, 0);
    return new DOMRect(start(centre.x, width), start(centre.y, height), width, height);
  }

  #shareAt({ clientX, clientY }: MouseEvent): Point {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return { x: (clientX - left) / width, y: (clientY - top) / height };
  }

  /** A pinch on a trackpad comes as small turns of the wheel, with Ctrl. */
  #wheel(event: WheelEvent): void {
    const { deltaX, deltaY, ctrlKey, deltaMode } = event;
    if (this.viewport.zoom === 1 && !ctrlKey && (this.viewport.isGuest || deltaY >= 0)) return;
    event.preventDefault();
    const turn = clamp(deltaY * (deltaMode === 0 ? 1 : 30) * (ctrlKey ? 4 : 1), -120, 120);
    if (Math.abs(deltaX) > Math.abs(deltaY)) this.panBy({ x: deltaX / this.element.clientWidth, y: 0 });
    else this.zoomBy(2 ** (-turn / 240), this.#shareAt(event));
  }

  #drag(event: PointerEvent): void {
    const moved = this.#pointers.get(event.pointerId);
    if (!moved) return;
    const [from, to] = [moved.at, this.#shareAt(event)];
    const other = [...this.#pointers.values()].find((pointer) => pointer !== moved)?.at;
    moved.at = to;
    if (other) {
      const { clientWidth, clientHeight } = this.element;
      const gap = ({ x, y }: Point): number => Math.hypot((x - other.x) * clientWidth, (y - other.y) * clientHeight, 1);
      const between = ({ x, y }: Point): Point => ({ x: (x + other.x) / 2, y: (y + other.y) / 2 });
      this.zoomBy(gap(to) / gap(from), between(from), between(to));
    } else if (moved.pans) {
      this.zoomBy(1, from, to);
    }
  }
}
