// A row of entries to choose from.

import { button, h } from "./dom.js";
import { showIn } from "./files.js";
import type { Entry } from "./state.js";

export class Thumbnails {
  readonly element: HTMLElement;
  readonly #shown = new Map<Entry, { choice: HTMLButtonElement; image: HTMLImageElement; label: Text }>();

  constructor(
    title: string,
    private readonly onChoose: (entry: Entry) => void,
  ) {
    this.element = h("div", { className: "thumbnails strip", role: "group", ariaLabel: title });
  }

  get images(): HTMLImageElement[] {
    return [...this.#shown.values()].map(({ image }) => image);
  }

  /** Entries only ever join at the end. Those that stay keep their buttons, and so the focus. */
  show(entries: readonly Entry[], chosen: Entry | undefined, labelOf: (entry: Entry, index: number) => string): void {
    for (const [entry, { choice, image }] of this.#shown) {
      if (entries.includes(entry)) continue;
      showIn(image, undefined);
      choice.remove();
      this.#shown.delete(entry);
    }
    this.element.hidden = entries.length === 0;
    for (const [i, entry] of entries.entries()) {
      const { choice, label } = this.#shown.get(entry) ?? this.#add(entry);
      label.data = labelOf(entry, i);
      choice.ariaPressed = String(entry === chosen);
    }
  }

  #add(entry: Entry): { choice: HTMLButtonElement; label: Text } {
    const [image, label] = [showIn(h("img", { alt: "", draggable: false }), entry.thumbnail), new Text()];
    const choice = button("", this.onChoose.bind(null, entry), { title: entry.picture.name });
    choice.append(image, label);
    this.element.append(choice);
    this.element.scrollLeft = this.element.scrollWidth;
    this.#shown.set(entry, { choice, image, label });
    return { choice, label };
  }
}
