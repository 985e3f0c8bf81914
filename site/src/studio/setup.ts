// What the studio is showing, and what follows from that and the document.

import type { ModelLease } from "../api/lease.js";
import type { Outline } from "../api/protocol.js";
import type { EditorDocument } from "./document.js";
import { isBlank, type Mark } from "./marks.js";
import { NEAR } from "./settings.js";
import type { Input, Sheet, Values } from "./state.js";
import { isDrawn, taskFor, type Task } from "./tasks.js";

export interface Offer {
  outline: Outline;
  lease: ModelLease;
  /** Set if it may be loaded unasked. */
  isAtHand: boolean;
}

export class Setup {
  readonly task: Task;

  /**
   * @param key names the sheet.
   * @param presets are an example's settings. Changes to those stay with its sheet, and all others with the task.
   */
  constructor(
    readonly document: EditorDocument,
    readonly key: string,
    readonly taskName: string,
    readonly model: Offer,
    readonly presets: Values = {},
  ) {
    this.task = taskFor(model.outline, taskName);
  }

  /** It has only the marks that the task uses. */
  get sheet(): Sheet {
    const sheet = this.document.sheet(this.key);
    return { ...sheet, marks: sheet.marks.filter(({ isHint = false }) => isHint === (this.task.paint === "hints")) };
  }

  mark(mark: Mark): void {
    this.document.mark(this.key, { ...mark, isHint: this.task.paint === "hints" });
  }

  /** The settings that are shown beside the button. */
  get fields(): string[] {
    return this.task.fields.filter((name) => name !== "prompt" || this.model.outline.takesPrompt);
  }

  /** Those that are filled in, and that the task has. */
  get settings(): Values {
    const { settings } = this.document.state;
    const all = { ...settings.get(`task ${this.taskName}`), ...this.presets, ...settings.get(this.key) };
    const isOffered = (name: string): boolean => this.fields.includes(name) || !NEAR.includes(name);
    return Object.fromEntries(Object.entries(all).filter(([name, value]) => value !== "" && isOffered(name)));
  }

  set settings(values: Values) {
    for (const [name, value] of Object.entries(values))
      this.document.setValues(name in this.presets ? this.key : `task ${this.taskName}`, { [name]: value });
  }

  /** Whether another seed gives another result. */
  get varies(): boolean {
    const { method, steps, start, texture } = this.settings;
    return Boolean(method ?? steps ?? start ?? texture) || !this.model.outline.sameForAnySeed.includes(this.taskName);
  }

  /** With nothing painted on a mended picture, a run fills the last hole anew. */
  get input(): Input {
    const { picture, marks } = this.sheet;
    if (!this.task.paint) return { picture, marks: [] };
    const last = this.document.originOf(picture)?.run;
    return this.task.paint === "mask" && isBlank(marks) && last?.task === this.taskName
      ? last.input
      : { picture, marks };
  }

  /** Says what the user must still do, if anything. */
  get lacking(): string | undefined {
    const { picture, marks } = this.input;
    if (!picture && this.task.input && this.task.input !== "measurement") return "Open a picture first.";
    if (!this.task.paint || !isBlank(marks)) return undefined;
    if (this.task.paint !== "hints") return "Paint something first.";
    const needsHints = this.model.outline.needsHints && !this.varies;
    return needsHints ? "This model cannot choose colours by itself. Dab some on first." : undefined;
  }

  /** Of what is on the easel. */
  get size(): { width: number; height: number } {
    return (isDrawn(this.task) ? undefined : this.sheet.picture?.size) ?? this.model.outline;
  }

  /** Returns the first seeds, from the chosen one on, that have not been tried on this input. */
  freshSeeds(count: number): number[] {
    const { picture, marks } = this.input;
    const tried = this.document.state.entries.flatMap(({ run }) =>
      run?.task === this.taskName && run.input.picture === picture && run.input.marks.at(-1) === marks.at(-1)
        ? [run.seed]
        : [],
    );
    const seeds = [];
    for (let seed = Number(this.settings.seed ?? 0), i = 0; seeds.length < count; i++)
      if (i > tried.length + count || !tried.includes(seed + i)) seeds.push(seed + i);
    return seeds;
  }
}
