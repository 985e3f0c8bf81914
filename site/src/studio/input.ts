// The input pane: the easel, and the files that go to and from it.

import { button, h, type Attempt } from "./dom.js";
import { canvasOf } from "./canvas.js";
import { Easel } from "./easel.js";
import { refer, type FileRef } from "./files.js";
import type { Viewport } from "./frame.js";
import { drawingOf, maskOf } from "./marks.js";
import { readMask } from "./reading.js";
import type { Offer, Setup } from "./setup.js";
import { isDrawn } from "./tasks.js";
import { picker, save } from "./transfer.js";

export class InputPane {
  readonly easel: Easel;
  /** These may lie apart from the easel. */
  readonly opener: HTMLElement;
  readonly extras = h("div", { className: "column" });
  readonly #maskTools = h("span", { className: "row" });
  readonly #saveDrawing = h("span");
  readonly #note = h("p", { className: "note" });
  #setup: Setup | undefined;

  constructor(viewport: Viewport, onOpen: (files: File[]) => void, attempt: Attempt) {
    const act = (doing: string, work: (setup: Setup) => Promise<void>): void => {
      if (this.#setup) attempt(doing, work(this.#setup));
    };
    this.easel = new Easel(viewport, (mark) => this.#setup?.mark(mark));
    const openMask = ([mask]: File[]): void => {
      act("Opening the mask…", async (setup) => {
        const { picture } = setup.sheet;
        const file = mask && (await readMask(mask, setup.size));
        if (setup.sheet.picture === picture) setup.mark({ file });
      });
    };
    const saver = (label: string, name: string, render: typeof maskOf): HTMLElement =>
      button(label, () => {
        act("Saving…", async ({ input, size }) => {
          save(await (await render(input.marks, size)).convertToBlob(), name);
        });
      });
    this.#maskTools.append(
      picker("Open mask…", openMask, { accept: "image/*", name: "mask" }),
      saver("Save mask", "mask.png", maskOf),
    );
    this.#saveDrawing.append(saver("Save drawing", "drawing.png", drawingOf));
    this.opener = picker("Open…", onOpen, { accept: "image/*,.npy", name: "picture", multiple: true });
    this.extras.append(h("div", { className: "row tools" }, this.#maskTools, this.#saveDrawing), this.#note);
  }

  show(setup: Setup): void {
    const { task, sheet, size, model } = setup;
    const [drawn, isNew] = [isDrawn(task), setup !== this.#setup];
    this.#setup = setup;
    this.opener.hidden = this.extras.hidden = !task.input && !drawn;
    this.easel.element.hidden = !sheet.picture?.size && !drawn;
    this.#saveDrawing.hidden = !drawn;
    this.#maskTools.hidden = task.paint !== "mask" || !sheet.picture?.size;
    const lacking =
      task.input === "measurement"
        ? "With no file, the model folder's own measurement is used."
        : "Drop or open a picture.";
    this.#note.textContent = sheet.alt ?? sheet.picture?.name ?? (drawn ? "" : lacking);
    this.easel.show(sheet, size, task.paint, model.outline.guides[setup.taskName]?.parts);
    if (!isNew) return;
    this.easel.ghost = undefined;
    if (drawn && model.isAtHand) void meanOf(model).then((mean) => setup === this.#setup && (this.easel.ghost = mean));
  }

  dispose(): void {
    this.#setup = undefined;
    this.easel.dispose();
  }
}

/** One step from pure noise gives the mean of a model's pictures, which shows where it draws each part. */
async function meanOf({ lease, outline }: Offer): Promise<FileRef | undefined> {
  const mostPixels = 256 * 256; // A step of a larger model would hold up the user's own run.
  if (outline.width * outline.height > mostPixels) return undefined;
  try {
    const [mean] = await (await lease.model()).sample({ method: "euler", steps: 1, start: 1 });
    return mean && refer(await canvasOf(mean).convertToBlob());
  } catch {
    return undefined; // A run will say what is wrong.
  }
}
