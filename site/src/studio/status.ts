// Says what is going on, and offers what to do next.

import type { Model } from "../api/model.js";
import { button, h } from "./dom.js";

export const whereItRuns = ({ device, adapter }: Model): string =>
  `On the ${device === "gpu" ? "GPU, " : ""}${adapter}.`;

export class Status {
  readonly #progress = h("progress", { ariaLabel: "Progress", hidden: true });
  readonly #message = h("p", { role: "status" });
  readonly #pace = h("p", { className: "note" });
  readonly #offer = h("div", { className: "row", hidden: true });
  readonly element = h("div", { className: "column status" }, this.#progress, this.#message, this.#pace, this.#offer);

  get text(): string {
    return this.#message.textContent;
  }

  get hasOffer(): boolean {
    return !this.#offer.hidden;
  }

  set busy(isBusy: boolean) {
    this.#progress.hidden = !isBusy;
    this.#progress.removeAttribute("value");
    this.#pace.textContent = "";
    this.offer();
  }

  say(text: string, hasFailed = false): void {
    this.#message.textContent = text;
    this.#message.className = hasFailed ? "failed" : "";
    if (hasFailed) this.#message.scrollIntoView({ block: "nearest" });
  }

  advance(done: number, total: number, text: string): void {
    if (total) this.#progress.value = done / total;
    this.#pace.textContent = text;
  }

  /** With no choices, it withdraws the last ones. */
  offer(choices: Record<string, () => void> = {}, ...exhibits: Node[]): void {
    const buttons = Object.entries(choices).map(([label, choose]) => button(label, choose));
    this.#offer.replaceChildren(...buttons, ...exhibits);
    this.#offer.hidden = buttons.length === 0;
    buttons[0]?.focus(); // It may lie below the fold.
  }
}
