// Turns a mouse, a finger, a pen or the keyboard into strokes.

import { button } from "./dom.js";
import type { Point } from "./marks.js";

export interface Brush {
  hover(at: Point): void;
  press(at: Point): void;
  drag(to: Point): void;
  lift(): void;
  /** Takes a stroke back, because it was the start of a pinch. */
  cancel(): void;
}

export const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export const KEYBOARD_HELP = "Arrow keys move the brush, and Space puts it down or lifts it.";

/** A finger scrolls the page, until this button gives it to the surface. */
export function fingerButton(label: string, surface: HTMLElement, isArmed = false): HTMLElement {
  const arm = (): void => {
    finger.ariaPressed = String(surface.classList.toggle("armed"));
  };
  const finger = button(label, arm, { className: "finger", ariaPressed: "false" });
  if (isArmed) arm();
  return finger;
}

export function followHand(surface: HTMLElement, brush: Brush): void {
  let at: Point = { x: 0.5, y: 0.5 };
  let holder: number | "keyboard" | undefined;
  const moveTo = (point: Point, by: typeof holder): void => {
    brush.hover((at = point));
    if (holder === by) brush.drag(at);
  };
  const lift = (): void => {
    if (holder !== undefined) brush.lift();
    holder = undefined;
  };
  const pointOf = (event: PointerEvent): Point => {
    const { left, top, width, height } = surface.getBoundingClientRect();
    return { x: (event.clientX - left) / width, y: (event.clientY - top) / height };
  };

  surface.onpointerover = (event) => surface.classList.toggle("pen", event.pointerType === "pen");
  surface.onpointerout = () => surface.classList.toggle("pen", false);
  surface.onpointerdown = (event) => {
    if (!event.isPrimary && holder !== undefined) {
      holder = undefined;
      brush.cancel();
    }
    if (
      event.button !== 0 ||
      !event.isPrimary ||
      (event.pointerType === "touch" && !surface.classList.contains("armed"))
    )
      return;
    lift();
    event.preventDefault(); // What lies around the surface can tell that it is taken.
    surface.setPointerCapture((holder = event.pointerId));
    brush.press((at = pointOf(event)));
  };
  surface.onpointermove = (event) => {
    moveTo(pointOf(event), event.pointerId);
  };
  surface.onlostpointercapture = (event) => {
    if (holder === event.pointerId) lift();
  };
  surface.onblur = () => {
    if (holder === "keyboard") lift();
  };
  surface.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (arrow) {
      const step = (from: number, by: number): number =>
        Math.min(1, Math.max(0, from + by * (event.shiftKey ? 0.005 : 0.025)));
      moveTo({ x: step(at.x, arrow[0]), y: step(at.y, arrow[1]) }, "keyboard");
    } else if (event.key !== " ") {
      return;
    } else if (holder === undefined) {
      holder = "keyboard";
      brush.press(at);
    } else {
      lift();
    }
    event.preventDefault();
  };
}
