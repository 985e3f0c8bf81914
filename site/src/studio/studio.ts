// One task, from its input to its results. The page and <fmps-demo> each have one.

import { adopt, button, h } from "./dom.js";
import { asFmpsError, expect } from "../api/errors.js";
import type { Report } from "./events.js";
import type { LoadProgress, Outline, StepProgress } from "../api/protocol.js";
import type { ModelLease } from "../api/lease.js";
import { InputPane, type Crop, type Given } from "./input.js";
import { Settings } from "./settings.js";
import { duration, Stopwatch } from "./stopwatch.js";
import styles from "./studio.css";
import { taskFor, type Task } from "./tasks.js";
import { acceptDrops } from "./transfer.js";
import { Viewer } from "./viewer.js";

export interface Setup extends Given {
  lease: ModelLease;
  model: Outline;
  task: string;
}

interface Features {
  scrubber: boolean;
  /** Adds what an author wants and a reader does not: the settings, the animation, and a result as the next input. */
  workshop: boolean;
}

interface Plan {
  count: number;
  /** Set once the user has seen the estimate. */
  scope?: "whole" | "crop";
}

/** A job of more seconds than this is not begun unasked. */
const LONG = 30;
/** The side of a trial's result, in pixels. */
const TRIAL = 192;

export class Studio {
  readonly #attempt = (work: () => Promise<void>): void => void work().catch(this.fail.bind(this));
  readonly #settings = new Settings();
  readonly #input = new InputPane((file) => {
    this.open(file);
  }, this.#attempt);
  readonly #viewer: Viewer;
  readonly #hint = h("p", { className: "hint" });
  readonly #run = h("button", { className: "primary" });
  readonly #cancel = button("Cancel", this.#cancelRun.bind(this), { hidden: true });
  readonly #offer = h("div", { className: "row", hidden: true });
  readonly #progress = h("progress", { ariaLabel: "Progress", hidden: true });
  readonly #pace = h("p", { className: "note" });
  readonly #caution = h("p", { className: "note" });
  readonly #device = h("p", { className: "note" });
  readonly #status = h("p", { role: "status" });
  readonly element = h("div", { className: "studio" });
  readonly #report: Report;
  #shown: { setup: Setup; task: Task } | undefined;
  #job: AbortController | undefined;

  /** Is given each picture that the user opens. By default it becomes the input. */
  onOpen: (file: File, isResult: boolean) => Promise<void> = (file) =>
    this.#shown ? this.show({ ...this.#shown.setup, src: file, mask: undefined, alt: undefined }) : Promise.resolve();
  /** Is told when a setting changes. */
  onChange: (() => void) | undefined;

  /** A run waits for this. */
  ready: Promise<void> | undefined;

  constructor(root: ShadowRoot | Document, report: Report, features: Features) {
    adopt(root, styles);
    this.#report = report;
    this.#viewer = new Viewer(
      features.scrubber,
      this.#attempt,
      features.workshop
        ? (file) => {
            this.open(file, true);
          }
        : undefined,
    );
    this.#settings.far.hidden = !features.workshop;
    const more = [
      button("Another", this.#another.bind(this)),
      button("4 variations", () => void this.run({ count: 4 })),
    ];
    const form = h("form", { className: "column", noValidate: true, oninput: () => this.onChange?.() });
    form.append(
      this.#settings.near,
      h("div", { className: "row" }, this.#run, ...more, this.#cancel),
      this.#progress,
      this.#status,
      this.#pace,
      this.#device,
      this.#caution,
      this.#offer,
      this.#settings.far,
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      void this.run();
    };
    this.element.append(
      this.#hint,
      h(
        "div",
        { className: "panes" },
        h("div", { className: "column" }, this.#input.element, form),
        this.#viewer.element,
      ),
    );
    this.element.onkeydown = (event) => {
      if (event.key === "Escape") this.#cancelRun();
      if (
        event.key === "z" &&
        (event.ctrlKey || event.metaKey) &&
        !["text", "number"].includes((event.target as HTMLInputElement).type)
      )
        this.#input.easel.undo();
    };
    if (features.workshop) return; // The page takes drops anywhere, and folders too.
    acceptDrops(this.element, ({ files: [file] }) => {
      if (file) this.open(file);
    });
  }

  get settings(): Record<string, string> {
    return this.#settings.values;
  }

  set settings(values: Record<string, string>) {
    this.#settings.values = values;
  }

  /** What to know before running. */
  set caution(text: string) {
    this.#caution.textContent = text;
  }

  async show(setup: Setup): Promise<void> {
    const task = taskFor(setup.model, setup.task);
    if (!(await this.#input.show(task, setup.model, setup.model.guides[setup.task]?.parts ?? [], setup))) return;
    this.#stop();
    this.#shown = { setup, task };
    [this.#hint.textContent, this.#run.textContent] = [task.hint, task.action];
    this.#settings.offer(task.fields.filter((name) => name !== "prompt" || setup.model.takesPrompt));
    this.#viewer.reset(task.input === "restored" ? this.#input.size : setup.model);
    this.say("");
  }

  open(file: File, isResult = false): void {
    this.#attempt(() => this.onOpen(file, isResult));
  }

  /** Takes the focus, and runs unless something must be painted first. */
  begin(): void {
    this.#run.focus({ preventScroll: true });
    if (!this.#input.lacking) void this.run();
  }

  dispose(): void {
    this.#stop();
    this.#input.dispose();
  }

  say(text: string): void {
    this.#status.textContent = text;
    this.#status.className = "";
  }

  fail(thrown: unknown): void {
    const error = asFmpsError(thrown);
    this.say(error.message);
    this.#status.className = "failed";
    this.#report("error", error);
  }

  async run(plan: Plan = { count: 1 }): Promise<void> {
    this.#stop();
    const job = new AbortController();
    try {
      expect(!this.#input.lacking, this.#input.lacking ?? "");
      this.#busy(job);
      const crop = plan.scope === "crop" ? await this.#input.crop(Math.ceil(TRIAL / this.#settings.growth)) : undefined;
      job.signal.throwIfAborted();
      if (this.#shown) await this.#sample(this.#shown.setup, this.#shown.task, plan, crop, job.signal);
    } catch (error) {
      if (job.signal.aborted) return;
      this.#viewer.abandon();
      this.fail(error);
    } finally {
      if (this.#job === job) this.#busy(undefined);
    }
  }

  async #sample({ lease }: Setup, task: Task, plan: Plan, crop: Crop | undefined, signal: AbortSignal): Promise<void> {
    const onProgress = (progress: LoadProgress): void => {
      if (!signal.aborted) this.#advance(progress.loaded, progress.total, `Downloading ${progress.file}`);
      this.#report("progress", { phase: "download", ...progress });
    };
    lease.onProgress = onProgress;
    const { factor, sigma, ...options } = this.#settings.options();
    const conditions = task.conditions({ ...(crop ?? this.#input.pictures()), factor, sigma });
    this.say("Loading…");
    await this.ready;
    signal.throwIfAborted(); // Or a lease that has been released would load its model again.
    const model = await lease.model();
    signal.throwIfAborted();
    this.say("Working…");
    this.#device.textContent = `On the ${model.device === "gpu" ? "GPU, " : ""}${model.adapter}.`;
    const original = task.input === "restored" ? this.#input.easel.picture : undefined;
    this.#viewer.begin(crop?.picture ?? original);

    const [stopwatch, start, notices] = [new Stopwatch(), performance.now(), [] as string[]];
    let asked = plan.scope !== undefined;
    const onStep = (progress: StepProgress): void => {
      const { step, steps } = progress;
      const left = stopwatch.remaining(step, steps);
      this.#viewer.step(progress);
      this.#advance(step, steps, `Step ${step} of ${steps}${left ? `, about ${duration(left)} left` : ""}`);
      this.#report("progress", { phase: "sample", step, steps });
      if (!asked && left !== undefined && left > LONG)
        this.#ask(plan, (left * steps) / (steps - step), model.anySize && original !== undefined);
      asked ||= left !== undefined;
    };
    const onNotice = (notice: string): number => notices.push(`Note: ${notice}.`);
    const pictures = await model.sample({
      ...options,
      conditions,
      count: plan.count,
      signal,
      onStep,
      onProgress,
      onNotice,
    });
    await this.#viewer.finish(pictures);
    signal.throwIfAborted();
    this.#busy(undefined);
    this.say(
      [`${crop ? "The trial was done" : "Done"} in ${duration((performance.now() - start) / 1000)}.`, ...notices].join(
        " ",
      ),
    );
    if (crop) this.#propose(["Run on the whole picture", { ...plan, scope: "whole" }]);
    this.#report("result", { pictures });
  }

  #ask(plan: Plan, seconds: number, canCrop: boolean): void {
    this.#stop();
    this.say(`Going by its first steps, this takes about ${duration(seconds)} on this device.`);
    this.#propose(
      ["Run it", { ...plan, scope: "whole" }],
      ...(canCrop ? [["Try a crop first", { ...plan, scope: "crop" }] as [string, Plan]] : []),
    );
  }

  #propose(...choices: [string, Plan][]): void {
    this.#offer.replaceChildren(...choices.map(([label, plan]) => button(label, () => void this.run(plan))));
    this.#offer.hidden = false;
    this.#offer.querySelector("button")?.focus(); // It may lie below the fold.
  }

  #another(): void {
    this.settings = { seed: String(Number(this.settings.seed ?? 0) + 1) };
    this.onChange?.();
    void this.run();
  }

  #stop(): void {
    this.#job?.abort();
    this.#viewer.abandon();
    this.#busy(undefined);
  }

  #cancelRun(): void {
    if (this.#job) this.say("Cancelled.");
    this.#stop();
  }

  #advance(done: number, total: number, text: string): void {
    if (total) this.#progress.value = done / total;
    this.#pace.textContent = text;
  }

  #busy(job: AbortController | undefined): void {
    if (this.#cancel.matches(":focus") || this.#offer.matches(":focus-within")) this.#run.focus(); // They are about to go.
    this.#job = job;
    this.#cancel.hidden = this.#progress.hidden = !job;
    this.#offer.hidden = true;
    this.#progress.removeAttribute("value");
    this.#pace.textContent = "";
  }
}
