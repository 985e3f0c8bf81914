// Carries out what the user asks for, one job at a time, and puts the results in the document.

import { asFmpsError, expect, messageOf } from "../api/errors.js";
import type { SampleOptions } from "../api/options.js";
import type { LoadProgress, StepProgress } from "../api/protocol.js";
import { canvasOf, display } from "./canvas.js";
import { h } from "./dom.js";
import type { Easel } from "./easel.js";
import type { Report } from "./events.js";
import { cropOf, pictureOf, picturesOf, sample } from "./job.js";
import { thumbnailOf } from "./reading.js";
import { Recording } from "./recording.js";
import type { Setup } from "./setup.js";
import type { Entry, Input, Sheet } from "./state.js";
import { whereItRuns, type Status } from "./status.js";
import { duration, Stopwatch } from "./stopwatch.js";
import type { Viewer } from "./viewer.js";

export interface Order {
  setup: Setup;
  /** As it was at the click. */
  sheet: Sheet;
  runs: { input: Input; seed: number }[];
  /** Set once the user has seen the estimate. */
  scope?: "whole" | "crop";
}

interface Job extends Order {
  signal: AbortSignal;
  notices: Set<string>;
  start: number;
}

/** A job of more seconds than this is not begun unasked. */
const LONG = 30;

export class Runner {
  /** A run waits for this. */
  ready: Promise<void> | undefined;
  /** Where the last run took place. */
  device = "";
  #current: { controller: AbortController; setup: Setup } | undefined;

  constructor(
    private readonly views: { status: Status; viewer: Viewer; easel: Easel },
    private readonly report: Report,
    private readonly onChange: () => void,
  ) {}

  get isBusy(): boolean {
    return this.#current !== undefined;
  }

  /** It takes the place of a job of the same task and sheet, and leaves any other to finish. */
  async run(order: Order): Promise<void> {
    const { key, task } = this.#current?.setup ?? order.setup;
    if (key !== order.setup.key || task.title !== order.setup.task.title) {
      this.views.status.say(`${task.title} is still running. Wait for it, or cancel it.`);
      return;
    }
    this.stop();
    const current = { controller: new AbortController(), setup: order.setup };
    const job = { ...order, signal: current.controller.signal, notices: new Set<string>(), start: performance.now() };
    try {
      expect(!order.setup.lacking, order.setup.lacking ?? "");
      this.#begin(current);
      await this.#load(job);
      await (order.scope === "crop" ? this.#try(job) : this.#make(job));
    } catch (error) {
      if (job.signal.aborted) return;
      this.stop();
      this.fail(error);
    }
  }

  stop(): void {
    this.#current?.controller.abort();
    this.#begin(undefined);
  }

  /** A download that hangs is given up too, so that the next run starts it afresh. */
  cancel(): void {
    if (this.#current) this.views.status.say("Cancelled.");
    this.#current?.setup.model.lease.stopLoading();
    this.stop();
  }

  fail(thrown: unknown): void {
    const error = asFmpsError(thrown);
    this.views.status.say(error.message, true);
    this.report("error", error);
  }

  #begin(current: { controller: AbortController; setup: Setup } | undefined): void {
    this.#current = current;
    this.views.status.busy = current !== undefined;
    this.views.viewer.endPreview();
    this.onChange();
  }

  async #load(job: Job): Promise<void> {
    const { lease } = job.setup.model;
    lease.onProgress = this.#downloading.bind(this, job);
    this.views.status.say("Loading…");
    await this.ready;
    job.signal.throwIfAborted(); // Or a lease that has been released would load its model again.
    const model = await lease.model();
    job.signal.throwIfAborted();
    this.device = whereItRuns(model);
    this.views.status.say("Working…");
    this.onChange();
  }

  #downloading({ signal }: Job, progress: LoadProgress): void {
    if (!signal.aborted) this.views.status.advance(progress.loaded, progress.total, `Downloading ${progress.file}`);
    this.report("progress", { phase: "download", ...progress });
  }

  /** Returns how one of a job's runs reports. */
  #listeners(job: Job, index: number, onPreview?: (progress: StepProgress) => void): SampleOptions {
    const [stopwatch, count] = [new Stopwatch(), job.scope === "crop" ? 1 : job.runs.length];
    let hasAsked = job.scope !== undefined || index > 0;
    const onStep = (progress: StepProgress): void => {
      const [step, steps] = [index * progress.steps + progress.step, count * progress.steps];
      const pace = stopwatch.secondsAStep(progress.step);
      const left = (pace ?? 0) * (steps - step);
      onPreview?.(progress);
      const rest = left ? `, about ${duration(left)} left` : "";
      this.views.status.advance(step, steps, `${job.setup.task.title}. Step ${step} of ${steps}${rest}`);
      this.report("progress", { phase: "sample", step, steps });
      if (!hasAsked && pace && left > LONG) this.#ask(job, pace * steps);
      hasAsked ||= pace !== undefined;
    };
    const onNotice = (notice: string): void => void job.notices.add(`Note: ${notice}.`);
    return { signal: job.signal, onStep, onNotice, onProgress: this.#downloading.bind(this, job) };
  }

  async #make(job: Job): Promise<void> {
    const { setup, sheet, runs, signal } = job;
    const [settings, group] = [setup.settings, String(Math.random())];
    const [made, pictures, failures] = [new Map<Entry, Recording>(), [] as ImageData[], [] as string[]];
    const isBatch = runs.some(({ input }) => input !== runs[0]?.input);
    const restores = setup.task.input === "restored";
    for (const [i, { input, seed }] of runs.entries()) {
      let recording: Recording | undefined;
      const onPreview = (progress: StepProgress): void => {
        const { image } = this.views.easel;
        const isOnEasel = restores && !isBatch && !image.hidden && setup.sheet.picture === input.picture;
        recording ??= new Recording(progress.size, isOnEasel ? image : undefined, progress.steps);
        recording.add(progress);
        this.views.viewer.preview(setup.key, recording, progress.step / progress.steps);
      };
      try {
        const options = { ...this.#listeners(job, i, onPreview), seed };
        const result = await sample(setup, await picturesOf(setup, input), settings, options);
        this.views.status.advance(0, 0, "Adding it to the history");
        recording ??= new Recording(result, undefined, 1);
        const [picture] = await Promise.all([pictureOf(result, setup, input), recording.finish(result)]);
        const run = { task: setup.taskName, input, seed, group, restores };
        const entry = { picture, thumbnail: await thumbnailOf(recording.canvas), run };
        signal.throwIfAborted();
        setup.document.record(entry);
        made.set(entry, recording);
        if (!isBatch) pictures.push(result); // A batch may have more pixels than fit in memory.
      } catch (error) {
        if (!isBatch || signal.aborted) throw error;
        failures.push(`${input.picture?.name ?? ""}: ${messageOf(error)}`);
      }
    }
    const [first] = made.keys();
    this.views.viewer.recordings = made;
    if (first) setup.document.conclude(setup.key, first, setup.task.paint === "mask" ? sheet : undefined);
    if (first?.run && first.run.seed !== Number(settings.seed ?? 0)) setup.settings = { seed: String(first.run.seed) };
    expect(failures.length === 0, `${made.size} of ${runs.length} were done. ${failures.join("; ")}`);
    this.#end(job, "Done");
    this.report("result", { pictures });
  }

  /** A trial is only shown. It never enters the document. */
  async #try(job: Job): Promise<void> {
    const { setup, sheet, runs } = job;
    const crop = await cropOf(setup, runs[0]?.input ?? setup.input, this.views.easel.frame.viewport.centre);
    const result = await sample(setup, crop, setup.settings, this.#listeners(job, 0));
    const exhibits = Object.entries({ Before: crop.picture, After: canvasOf(result) }).map(([caption, picture]) => {
      const canvas = h("canvas", { role: "img", ariaLabel: `The crop: ${caption}` });
      display(canvas, picture);
      return h("figure", {}, canvas, h("figcaption", { className: "note" }, caption));
    });
    this.#end(job, "The trial was done");
    const choices = { "Run on the whole picture": () => void this.run({ setup, sheet, runs, scope: "whole" }) };
    this.views.status.offer(choices, h("div", { className: "trial" }, ...exhibits));
  }

  #end({ start, notices }: Job, done: string): void {
    this.#begin(undefined);
    this.views.status.say([`${done} in ${duration((performance.now() - start) / 1000)}.`, ...notices].join(" "));
  }

  #ask({ setup, sheet, runs }: Job, seconds: number): void {
    this.stop();
    this.views.status.say(`Going by its first steps, this takes about ${duration(seconds)} on this device.`);
    const canCrop = setup.model.outline.anySize && setup.task.input === "restored" && setup.input.picture?.size;
    this.views.status.offer({
      "Run it": () => void this.run({ setup, sheet, runs, scope: "whole" }),
      ...(canCrop && { "Try a crop first": () => void this.run({ setup, sheet, runs, scope: "crop" }) }),
    });
  }
}
