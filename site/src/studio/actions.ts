// What can be done with the entry that is shown.

import { toPNG } from "../api/encode.js";
import { pixelsOf } from "./canvas.js";
import { button, h, type Attempt } from "./dom.js";
import type { Recording } from "./recording.js";
import { fileOf, formatOf, FORMATS, zipOf, type Format } from "./saving.js";
import type { Entry } from "./state.js";
import { save } from "./transfer.js";

/** Lists the tasks that a picture can be taken on to, by title. */
export type Destinations = (entry: Entry) => [title: string, go: () => void][];

export class Actions {
  readonly element = h("div", { className: "column tools" });
  readonly #format = h("select", { name: "format", ariaLabel: "The format to save in" });
  readonly #saveAll: HTMLElement;
  readonly #animation: HTMLElement;
  readonly #reuse: HTMLElement = button(
    "Use as input",
    () => {
      this.#listDestinations(this.#reuse.ariaExpanded === "false");
    },
    { ariaExpanded: "false" },
  );
  readonly #destinations = h("div", { className: "row", role: "group", ariaLabel: "For which task", hidden: true });
  #entry: Entry | undefined;
  #group: Entry[] = [];
  #recording: Recording | undefined;
  /** With none, each picture keeps its own. */
  #chosenFormat: Format | undefined;

  constructor(
    attempt: Attempt,
    private readonly destinations: Destinations | undefined,
  ) {
    const saver = (label: string, make: (entry: Entry) => Promise<File>): HTMLElement =>
      button(label, () => {
        const saving = this.#entry && make(this.#entry);
        if (saving)
          attempt(
            "Saving…",
            saving.then((file) => {
              save(file, file.name);
            }),
          );
      });
    this.#format.append(...Object.keys(FORMATS).map((name) => new Option(name)));
    this.#format.onchange = () => (this.#chosenFormat = this.#format.value as Format);
    this.#saveAll = saver("Save all", async () => {
      const files = [];
      for (const entry of this.#group) files.push(await fileOf(entry, this.#chosenFormat));
      return zipOf(files, "fmps.zip");
    });
    this.#animation = saver("Save as animation", async () => {
      const frames = this.#recording?.frames.map(({ picture }) => pixelsOf(picture)) ?? [];
      return new File([await toPNG(frames)], "poster.png");
    });
    this.#reuse.hidden = !destinations;
    const saveOne = saver("Save", (entry) => fileOf(entry, this.#chosenFormat));
    const row = h("div", { className: "row" }, saveOne, this.#format, this.#saveAll, this.#animation, this.#reuse);
    this.element.append(row, this.#destinations);
  }

  show(entry: Entry | undefined, group: Entry[], recording: Recording | undefined): void {
    if (entry && entry.picture.name !== this.#entry?.picture.name && !group.includes(this.#entry as Entry))
      this.#chosenFormat = undefined;
    if (entry !== this.#entry) this.#listDestinations(false);
    [this.#entry, this.#group, this.#recording] = [entry, group, recording];
    this.element.hidden = !entry;
    this.#format.value = this.#chosenFormat ?? (entry ? formatOf(entry) : "PNG");
    this.#saveAll.hidden = group.length < 2;
    this.#animation.hidden = !this.destinations || !recording;
  }

  #listDestinations(isOpen: boolean): void {
    const choices = (isOpen && this.#entry && this.destinations?.(this.#entry)) || [];
    this.#destinations.replaceChildren(...choices.map(([title, go]) => button(title, go)));
    [this.#reuse.ariaExpanded, this.#destinations.hidden] = [String(isOpen), !isOpen];
  }
}
