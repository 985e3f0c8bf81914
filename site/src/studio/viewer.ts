// The result pane: the live preview, and then the results to compare, scrub through and save.

import { button, h } from "./dom.js";
import { toFile, toPNG } from "../api/encode.js";
import type { StepProgress } from "../api/protocol.js";
import { copyOf, display, pixelsOf, shape, within, type Size } from "./canvas.js";
import { oneOf } from "./choices.js";
import { disagreement, Recording } from "./recording.js";
import { Scrubber } from "./scrubber.js";
import { save } from "./transfer.js";

export class Viewer {
  readonly #canvas = h("canvas", { role: "img", ariaLabel: "The result" });
  readonly #before = h("canvas", { className: "before", ariaHidden: "true" });
  readonly #empty = h("p", { className: "empty" }, "The result appears here.");
  readonly #frame = h(
    "div",
    { className: "frame" },
    h("div", { className: "stack" }, this.#canvas, this.#before, this.#empty),
  );
  readonly #split = h("input", {
    type: "range",
    min: "0",
    max: "100",
    value: "0",
    ariaLabel: "How much of the input to show over the result",
  });
  readonly #compare = h("div", { className: "row compare" }, "After", this.#split, "Before");
  readonly #variations = h("div", { className: "variations", role: "group", ariaLabel: "Variations" });
  readonly #scrubber = new Scrubber((frame) => {
    this.#display(frame?.picture ?? this.#chosen?.canvas);
  });
  readonly #actions = h("div", { className: "row tools" });
  readonly element = h(
    "div",
    { className: "column" },
    this.#frame,
    this.#compare,
    this.#variations,
    this.#scrubber.element,
    this.#actions,
  );
  readonly #scrubs: boolean;
  #recordings: Recording[] = [];
  #chosen: Recording | undefined;
  #drawing = 0;
  #original: CanvasImageSource | undefined;
  #finished: { recordings: Recording[]; original: CanvasImageSource | undefined } | undefined;

  constructor(
    scrubs: boolean,
    attempt: (work: () => Promise<void>) => void,
    onReuse: ((file: File) => void) | undefined,
  ) {
    this.#scrubs = scrubs;
    const action = (label: string, work: (recording: Recording, result: ImageData) => Promise<void>): HTMLElement =>
      button(label, () => {
        const recording = this.#chosen;
        if (recording?.result) attempt(work.bind(null, recording, recording.result));
      });
    this.#actions.append(
      action("Save", async (_, result) => {
        save(await toFile(result), "fmps.png");
      }),
    );
    if (onReuse) {
      this.#actions.append(
        action("Save as animation", async ({ frames }) => {
          save(await toPNG(frames.map(({ picture }) => pixelsOf(picture))), "poster.png");
        }),
        action("Use as input", async (_, result) => {
          onReuse(await toFile(result, "result.png"));
        }),
      );
    }
    this.#split.oninput = this.#splitAt.bind(this);
  }

  reset(size: Size): void {
    this.#finished = this.#original = undefined;
    this.#clear(size);
  }

  /** Goes back to the last results, if a run has not finished. */
  abandon(): void {
    if (!this.#finished || this.#finished.recordings === this.#recordings) return;
    ({ recordings: this.#recordings, original: this.#original } = this.#finished);
    this.#present();
  }

  #clear(size: Size): void {
    cancelAnimationFrame(this.#drawing);
    [this.#recordings, this.#chosen] = [[], undefined];
    this.#variations.replaceChildren(); // They and the scrubber hold recordings.
    this.#scrubber.show([], 0);
    shape(this.#frame, size);
    for (const part of [
      this.#canvas,
      this.#before,
      this.#compare,
      this.#variations,
      this.#scrubber.element,
      this.#actions,
    ])
      part.hidden = true;
    this.#empty.hidden = false;
  }

  /** Keeps what is shown until the first step of a new run, whose results will lie over the original. */
  begin(original: CanvasImageSource | undefined): void {
    [this.#recordings, this.#original] = [[], original];
  }

  step({ size, previews, distances, first, bounds, step, steps }: StepProgress): void {
    if (this.#recordings.length === 0) this.#clear(size);
    for (const [i, preview] of previews.entries()) {
      (this.#recordings[first + i] ??= new Recording(size, this.#original, steps)).add(
        preview,
        bounds,
        distances[i] ?? 0,
      );
    }
    // Steps may come faster than a large canvas can be copied, and would pile up in front of the user's clicks.
    const recording = (this.#chosen = this.#recordings[first]);
    cancelAnimationFrame(this.#drawing);
    this.#drawing = requestAnimationFrame(() => {
      this.#choose(recording, step / steps);
    });
  }

  async finish(results: ImageData[]): Promise<void> {
    const recordings = this.#recordings;
    await Promise.all(results.map(async (result, i) => recordings[i]?.finish(result)));
    if (recordings !== this.#recordings) return;
    this.#finished = { recordings, original: this.#original };
    this.#present();
  }

  #present(): void {
    this.#choose(this.#recordings[0], 1);
    if (this.#chosen) shape(this.#frame, this.#chosen.size);
    this.#actions.hidden = false;
    if (this.#original && this.#chosen) {
      display(
        this.#before,
        copyOf(
          this.#original,
          within({ width: 4 * this.#chosen.size.width, height: 4 * this.#chosen.size.height }, 2048),
        ),
      );
      this.#before.hidden = this.#compare.hidden = false;
      this.#split.value = "0";
      this.#splitAt();
    }
    if (this.#recordings.length > 1) this.#offerVariations();
  }

  #offerVariations(): void {
    const map = disagreement(this.#recordings);
    const choices = [...this.#recordings, undefined].map((recording, i) => {
      const thumbnail = h("canvas", { ariaHidden: "true" });
      display(thumbnail, recording ? copyOf(recording.canvas, within(recording.canvas, 256)) : map);
      const choice = button(
        recording ? String(i + 1) : "Differences",
        () => {
          if (recording) this.#choose(recording, 1);
          else this.#display(map);
        },
        { title: recording ? `Variation ${i + 1}` : "Bright where the variations disagree" },
      );
      choice.prepend(thumbnail);
      return choice;
    });
    this.#variations.replaceChildren(...oneOf(choices));
    this.#variations.hidden = false;
  }

  #choose(recording: Recording | undefined, share: number): void {
    cancelAnimationFrame(this.#drawing);
    this.#display((this.#chosen = recording)?.canvas);
    this.#scrubber.element.hidden = !this.#scrubs || !recording || (share === 1 && recording.frames.length < 2);
    if (recording && this.#scrubs) this.#scrubber.show(recording.frames, share);
  }

  #display(picture: OffscreenCanvas | undefined): void {
    if (picture) display(this.#canvas, picture);
    [this.#canvas.hidden, this.#empty.hidden] = [!picture, !!picture];
  }

  #splitAt(): void {
    this.#before.style.clipPath = `inset(0 ${100 - this.#split.valueAsNumber}% 0 0)`;
  }
}
