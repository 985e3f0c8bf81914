// The result pane: the entry that is shown, or the run that is under way.

import { display } from "./canvas.js";
import { button, h } from "./dom.js";
import { showIn } from "./files.js";
import { Frame, type Viewport } from "./frame.js";
import { disagreement, type Recording } from "./recording.js";
import { Scrubber } from "./scrubber.js";
import type { Setup } from "./setup.js";
import type { Entry } from "./state.js";
import { Thumbnails } from "./thumbnails.js";

export class Viewer {
  readonly frame: Frame;
  readonly element = h("div", { className: "column result" });
  /** How the last job's results came about. */
  recordings = new Map<Entry, Recording>();
  readonly #result = h("img", { className: "after", alt: "The result", draggable: false, hidden: true });
  readonly #before = h("img", { className: "before", alt: "What it was made from", draggable: false, hidden: true });
  /** Lies over the result, to show a step, or where variations differ. */
  readonly #overlay = h("canvas", { role: "img", ariaLabel: "The result so far", hidden: true });
  readonly #empty = h("p", { className: "empty" }, "The result appears here.");
  readonly #split = h("input", {
    type: "range",
    value: "0",
    ariaLabel: "How much of the input to show over the result",
  });
  readonly #compare = h("div", { className: "row compare" }, "Before", this.#split, "After");
  readonly #variations: Thumbnails;
  readonly #differences = button("Differences", this.#showDifferences.bind(this), {
    title: "Bright where the variations disagree",
  });
  readonly #scrubber = new Scrubber((frame) => {
    this.#cover(frame?.picture);
  });
  #setup: Setup | undefined;
  #entry: Entry | undefined;
  #live: { key: string; recording: Recording; share: number } | undefined;
  #drawing = 0;

  constructor(
    viewport: Viewport,
    private readonly scrubs: boolean,
    onChoose: (entry: Entry) => void,
    actions: HTMLElement,
  ) {
    this.frame = new Frame(viewport);
    this.frame.stack.append(this.#result, this.#overlay, this.#before);
    this.frame.element.append(this.#empty);
    Object.assign(this.frame.element, { tabIndex: 0, role: "group", ariaLabel: "The result" });
    this.#variations = new Thumbnails("Variations", (entry) => {
      this.#cover(undefined);
      onChoose(entry);
    });
    const variations = h("div", { className: "row variations" }, this.#variations.element, this.#differences);
    this.element.append(this.frame.element, this.#compare, variations, this.#scrubber.element, actions);
    this.#result.onload = this.#result.onerror = this.#uncover.bind(this);
    this.#split.oninput = this.#splitAt.bind(this);
  }

  show(setup: Setup): void {
    const [{ result }, isLive] = [setup.sheet, this.#live?.key === setup.key];
    const isNew = result !== this.#entry || setup.key !== this.#setup?.key;
    [this.#setup, this.#entry] = [setup, result];
    showIn(this.#result, result?.picture.file);
    const before = result?.run?.restores && !isLive ? result.run.input.picture : undefined;
    this.#compare.hidden = showIn(this.#before, before?.size && before.file).hidden;
    this.#empty.hidden = result !== undefined || isLive;

    const group = groupOf(result, setup);
    this.#variations.show(group.length > 1 ? group : [], result, (_, i) => String(i + 1));
    this.#differences.hidden = group.length < 2 || group.some(({ run }) => run?.input !== result?.run?.input);
    if (isLive) return;
    this.frame.size = result?.picture.size ?? (setup.task.input === "restored" ? setup.size : setup.model.outline);
    if (isNew) this.#settle();
  }

  /** Steps may come faster than a large canvas can be copied, and would pile up in front of the user's clicks. */
  preview(key: string, recording: Recording, share: number): void {
    this.#live = { key, recording, share };
    cancelAnimationFrame(this.#drawing);
    this.#drawing = requestAnimationFrame(() => {
      if (key !== this.#setup?.key) return;
      this.frame.size = recording.size;
      this.#before.hidden = this.#compare.hidden = this.#empty.hidden = true;
      this.#cover(recording.canvas);
      this.#scrub(recording, share);
    });
  }

  endPreview(): void {
    if (!this.#live) return;
    cancelAnimationFrame(this.#drawing);
    this.#live = undefined;
    this.#settle();
  }

  dispose(): void {
    this.endPreview();
    for (const image of [this.#result, this.#before]) showIn(image, undefined);
    this.#variations.show([], undefined, String);
    this.recordings.clear();
    this.#scrub(undefined, 1);
    this.frame.dispose();
  }

  /** Shows the entry alone. The last preview stays until its picture has loaded, so that nothing flashes. */
  #settle(): void {
    this.#split.value = "0";
    this.#splitAt();
    this.#scrub(this.#entry && this.recordings.get(this.#entry), 1);
    if (this.#result.complete) this.#uncover();
  }

  #uncover(): void {
    if (this.#live?.key !== this.#setup?.key) this.#cover(undefined);
  }

  #scrub(recording: Recording | undefined, share: number): void {
    const frames = this.scrubs && recording ? recording.frames : [];
    this.#scrubber.element.hidden = frames.length < (share < 1 ? 1 : 2);
    this.#scrubber.show(frames, share);
  }

  #cover(picture: OffscreenCanvas | undefined): void {
    if (picture) display(this.#overlay, picture);
    else this.#overlay.width = 0;
    this.#overlay.hidden = !picture;
  }

  #showDifferences(): void {
    this.#cover(disagreement(this.#variations.images));
  }

  #splitAt(): void {
    const { x, width } = this.frame.box;
    const share = this.#split.valueAsNumber && (this.#split.valueAsNumber / 100 - x) / width;
    this.#before.style.clipPath = `inset(0 ${100 - 100 * share}% 0 0)`;
    this.frame.onMove = this.#splitAt.bind(this);
  }
}

/** Returns the results of the same click. */
export function groupOf(entry: Entry | undefined, { document }: Setup): Entry[] {
  return document.state.entries.filter(({ run }) => run && run.group === entry?.run?.group);
}
