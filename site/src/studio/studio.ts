// The editor of a document. It passes what the user does to that, and has its views draw it after each change.
// The page and <fmps-demo> each have one.

import { expect, messageOf } from "../api/errors.js";
import { Actions, type Destinations } from "./actions.js";
import type { EditorDocument } from "./document.js";
import { adopt, button, h, type Attempt } from "./dom.js";
import type { Report } from "./events.js";
import { Viewport } from "./frame.js";
import { InputPane } from "./input.js";
import { readPicture, readSheet, type Given } from "./reading.js";
import { Runner, type Order } from "./runner.js";
import { Settings } from "./settings.js";
import type { Setup } from "./setup.js";
import type { Entry, Picture, Values } from "./state.js";
import { Status } from "./status.js";
import styles from "./studio.css";
import { isDrawn, TASKS } from "./tasks.js";
import { Thumbnails } from "./thumbnails.js";
import { acceptDrops } from "./transfer.js";
import { groupOf, Viewer } from "./viewer.js";

/** What the page has, and an embed does not. */
export interface Workshop {
  /** Finds a place for pictures that the user has opened. */
  place(pictures: Picture[]): Promise<void>;
  destinations: Destinations;
}

export class Studio {
  readonly element = h("div", { className: "studio" });
  readonly status = new Status();
  readonly runner: Runner;
  /** What to know of the model before running. */
  readonly caution = h("p", { className: "note" });

  /** Shows that something is being done, unless a run has more to say. */
  readonly attempt: Attempt = (doing, work) => {
    const before = this.status.text;
    if (doing) this.status.say(doing);
    work.then(() => {
      if (doing && this.status.text === doing) this.status.say(this.runner.isBusy ? before : "");
    }, this.fail.bind(this));
  };

  readonly #settings = new Settings((values) => {
    if (this.#setup) this.#setup.settings = values;
  });
  readonly #input: InputPane;
  readonly #viewer: Viewer;
  readonly #actions: Actions;
  readonly #history = new Thumbnails("History", this.#choose.bind(this));
  readonly #hint = h("p", { className: "hint" });
  readonly #device = h("p", { className: "note" });
  readonly #undo = button("Undo", this.#travel.bind(this, "undo"), { ariaKeyShortcuts: "Control+Z" });
  readonly #redo = button("Redo", this.#travel.bind(this, "redo"), { ariaKeyShortcuts: "Control+Shift+Z" });
  readonly #run = h("button", { className: "primary" });
  readonly #runAll = button("", this.#runBatch.bind(this));
  readonly #more = [button("Another", this.#vary.bind(this, 1)), button("4 variations", this.#vary.bind(this, 4))];
  readonly #cancel = button("Cancel", () => {
    this.runner.cancel();
  });
  #setup: Setup | undefined;
  /** What an estimate was for. */
  #asked: unknown[] = [];
  #turn = 0;

  constructor(
    root: ShadowRoot | Document,
    readonly document: EditorDocument,
    report: Report,
    scrubber: boolean,
    private readonly workshop?: Workshop,
  ) {
    adopt(root, styles);
    const viewport = new Viewport(!workshop);
    this.#input = new InputPane(viewport, this.open.bind(this), this.attempt);
    this.#actions = new Actions(this.attempt, workshop?.destinations);
    this.#viewer = new Viewer(viewport, scrubber, this.#choose.bind(this), this.#actions.element);
    const views = { status: this.status, viewer: this.#viewer, easel: this.#input.easel };
    this.runner = new Runner(views, report, this.#draw.bind(this));
    document.listeners.add(this.#draw.bind(this));
    this.#settings.far.hidden = !workshop;
    this.#assemble();
    // The page takes keys and drops anywhere, and folders too.
    (workshop ? globalThis.document.body : this.element).addEventListener("keydown", this.#press.bind(this));
    if (!workshop)
      acceptDrops(this.element, ({ files }) => {
        this.open([...files]);
      });
  }

  get setup(): Setup | undefined {
    return this.#setup;
  }

  /** Takes settings from outside, such as a URL. */
  set settings(values: Values) {
    const [taken, complaints] = this.#settings.sift(values);
    if (this.#setup) this.#setup.settings = taken;
    expect(complaints.length === 0, complaints.join(", "));
  }

  set alt(alt: string | undefined) {
    if (this.#setup) this.document.amend(this.#setup.key, { alt });
  }

  /** Nothing changes if a picture cannot be read, or if a later call overtakes this one; then it returns false. */
  async show(setup: Setup, given: Given): Promise<boolean> {
    const turn = ++this.#turn;
    const sheet = this.document.state.sheets.has(setup.key) ? undefined : await readSheet(setup.task, given);
    if (turn !== this.#turn) return false;
    this.#setup = setup;
    if (!this.runner.isBusy) this.status.say("");
    if (sheet) this.document.amend(setup.key, sheet);
    else this.#draw();
    return true;
  }

  /** Those that can be read are opened, whatever becomes of the others. */
  open(files: File[]): void {
    const read = async (): Promise<void> => {
      const [pictures, failures] = [[] as Picture[], [] as string[]];
      for (const file of files) {
        try {
          const { picture, thumbnail } = await readPicture(file);
          if (thumbnail) this.document.record({ picture, thumbnail });
          pictures.push(picture);
        } catch (error) {
          failures.push(messageOf(error));
        }
      }
      if (pictures.length > 0 && this.workshop) await this.workshop.place(pictures);
      else if (pictures.length > 0 && this.#setup) put(this.#setup, pictures);
      expect(failures.length === 0, failures.join("; "));
    };
    this.attempt("Opening…", read());
  }

  /** Takes the focus, and runs unless something must be painted first. */
  begin(): void {
    this.#run.focus({ preventScroll: true });
    if (!this.#setup?.lacking) void this.#start(this.#once);
  }

  /** Runs however long that takes, since no reader asked who could be given the choice. */
  run(): Promise<void> {
    return this.#start(this.#once, "whole");
  }

  fail(error: unknown): void {
    this.runner.fail(error);
  }

  dispose(): void {
    this.#turn++; // A picture that is still being read is then overtaken.
    this.#setup = undefined;
    this.runner.stop();
    this.#input.dispose();
    this.#viewer.dispose();
    this.#actions.show(undefined, [], undefined);
    this.#history.show([], undefined, String);
  }

  #assemble(): void {
    const zoom = (factor: number) => (): void => {
      (this.#input.easel.element.hidden ? this.#viewer : this.#input.easel).frame.zoomBy(factor);
    };
    const zooms = [button("−", zoom(0.5), { ariaLabel: "Zoom out" }), button("+", zoom(2), { ariaLabel: "Zoom in" })];
    const buttons = h("div", { className: "row" }, this.#run, this.#runAll, ...this.#more, this.#cancel);
    const form = h(
      "form",
      { className: "column", noValidate: true },
      this.#settings.near,
      buttons,
      this.status.element,
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      void this.#start(this.#once);
    };
    const extras = [this.#settings.words, this.#input.extras, this.caution, this.#device, this.#settings.far];
    this.element.append(
      h(
        "div",
        { className: "bar" },
        this.#hint,
        h("div", { className: "row tools" }, this.#input.opener, this.#undo, this.#redo, ...zooms),
      ),
      h(
        "div",
        { className: "panes" },
        h("div", { className: "column" }, this.#input.easel.element, form),
        this.#viewer.element,
        h("div", { className: "column extras" }, ...extras),
      ),
      this.#history.element,
    );
  }

  #draw(): void {
    const setup = this.#setup;
    if (!setup) return;
    const { task, sheet, size, settings } = setup;
    const { past, future } = this.document.timeline(setup.key);
    const [{ frame }, { isBusy }] = [this.#input.easel, this.runner];
    const hasResized = size.width !== frame.size.width || size.height !== frame.size.height;
    if (hasResized) frame.viewport.fit(size);
    this.#input.show(setup);
    this.#viewer.show(setup);
    this.#actions.show(
      sheet.result,
      groupOf(sheet.result, setup),
      sheet.result && this.#viewer.recordings.get(sheet.result),
    );
    this.#history.show(this.document.state.entries, sheet.result, titleOf);
    this.#settings.show(settings, setup.fields, setup.model.outline);

    [this.#hint.textContent, this.#run.textContent, this.#device.textContent] = [
      task.hint,
      task.action,
      this.runner.device,
    ];
    [this.#undo.ariaDisabled, this.#redo.ariaDisabled] = [String(past.length === 0), String(future.length === 0)];
    this.#runAll.textContent = `${task.action} all ${sheet.batch?.length ?? 0}`;
    const hadFocus = this.#cancel.matches(":focus") || this.#more.some((one) => one.matches(":focus"));
    this.#runAll.hidden =
      !sheet.batch ||
      task.input !== "restored" ||
      task.paint === "mask" ||
      (task.paint === "hints" && setup.model.outline.needsHints);
    for (const one of this.#more) one.hidden = !setup.varies;
    this.#cancel.hidden = !isBusy;
    if (hadFocus && !isBusy && !this.#more.some((one) => one.matches(":focus")))
      this.#run.focus({ preventScroll: true });

    const asked = [setup, sheet.picture, sheet.marks.at(-1), JSON.stringify(settings)];
    if (this.status.hasOffer && asked.some((part, i) => part !== this.#asked[i])) {
      this.status.offer();
      this.status.say("");
    }
    this.#asked = asked;
  }

  readonly #once = ({ input, settings }: Setup): Order["runs"] => [{ input, seed: Number(settings.seed ?? 0) }];

  async #start(runsOf: (setup: Setup) => Order["runs"], scope?: "whole"): Promise<void> {
    const setup = this.#setup;
    if (!setup) return;
    try {
      this.#settings.check();
    } catch (error) {
      this.fail(error);
      return;
    }
    if (!scope) this.#viewer.frame.element.scrollIntoView({ block: "nearest" });
    await this.runner.run({ setup, sheet: setup.sheet, runs: runsOf(setup), ...(scope && { scope }) });
  }

  #vary(count: number): void {
    void this.#start((setup) => {
      const { input } = setup;
      return setup.freshSeeds(count).map((seed) => ({ input, seed }));
    });
  }

  #runBatch(): void {
    void this.#start(({ sheet: { batch = [] }, settings }) =>
      batch.map((picture) => ({ input: { picture, marks: [] }, seed: Number(settings.seed ?? 0) })),
    );
  }

  /** The seed follows, so that the URL gives this variation. */
  #choose(entry: Entry): void {
    if (!this.#setup) return;
    this.document.choose(this.#setup.key, entry);
    if (entry.run?.task === this.#setup.taskName) this.#setup.settings = { seed: String(entry.run.seed || "") };
  }

  #travel(way: "undo" | "redo"): void {
    if (this.#setup) this.document[way](this.#setup.key);
  }

  #press(event: KeyboardEvent): void {
    if (event.key === "Escape") this.runner.cancel();
    const isTyping = ["text", "number", "textarea"].includes((event.target as HTMLInputElement).type);
    const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
    if (isTyping || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    this.#travel(key === "y" || event.shiftKey ? "redo" : "undo");
  }
}

/** Makes pictures a sheet's input. For a task that is all drawing, the first is what is drawn. */
export function put({ document, key, task }: Setup, pictures: Picture[]): void {
  if (isDrawn(task)) document.mark(key, { file: pictures[0]?.size && pictures[0].file });
  else document.use(key, pictures);
}

function titleOf({ run }: Entry, index: number): string {
  return `${run ? (TASKS.get(run.task)?.title ?? run.task) : "Opened"} ${index + 1}`;
}
