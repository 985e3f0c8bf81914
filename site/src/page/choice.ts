// Decides what the studio shows, from where the user is.

import { FmpsError } from "../api/errors.js";
import type { EditorDocument } from "../studio/document.js";
import { Setup } from "../studio/setup.js";
import type { Place } from "../studio/state.js";
import { RESTORING } from "../studio/tasks.js";
import type { Offering } from "./catalog.js";
import { EXAMPLES, GENERAL_MODEL, type Example } from "./examples.js";

export interface Choice {
  setup: Setup;
  offering: Offering;
  example: Example | undefined;
}

/** The tasks that restore share one sheet of the user's own, under the name of one of them, which no guide may have. */
export const ownKey = (task: string): string =>
  `own ${Object.hasOwn(RESTORING, task) && task !== "solve" ? "inpaint" : task}`;

export class Chooser {
  readonly lastExamples = new Map<string, number | undefined>();

  constructor(
    readonly document: EditorDocument,
    readonly models: Map<string, Offering>,
  ) {}

  candidates({ task, model }: Place): Map<string, Offering> {
    const able = [...this.models].filter(
      ([name, { outline }]) => (model ?? name) === name && outline.tasks.includes(task),
    );
    return new Map(able);
  }

  examples(place: Place): Example[] {
    const all = Object.hasOwn(EXAMPLES, place.task) ? (EXAMPLES[place.task] ?? []) : [];
    return all.filter(({ model }) => this.candidates(place).has(model));
  }

  hasOwnWork(task: string): boolean {
    const { past, now, future } = this.document.timeline(ownKey(task));
    return now.picture !== undefined || past.length + future.length > 0;
  }

  /** The user's own work goes with them from task to task. Without any, each task is as they left it. */
  placeOf(task: string, model: string | undefined): Place {
    return { task, model, example: this.hasOwnWork(task) ? undefined : this.lastExamples.get(task) };
  }

  /** Returns the nearest place that exists. Failing all else, that is what one click can run. */
  settle(wanted: Place): Place {
    const place = { ...wanted, model: this.models.has(wanted.model ?? "") ? wanted.model : undefined };
    if (this.candidates(place).size > 0) return place;
    return {
      task: this.examples({ ...place, task: "inpaint" }).length > 0 ? "inpaint" : "generate",
      model: place.model,
    };
  }

  /** A result goes back to the model that made it. */
  choose(place: Place, isOwn = place.example === undefined && this.hasOwnWork(place.task)): Choice {
    const [able, examples] = [this.candidates(place), isOwn ? [] : this.examples(place)];
    const example = examples[place.example ?? 0] ?? examples[0];
    const key = example ? `${place.task} ${example.title}` : ownKey(place.task);
    const maker = example?.model ?? this.document.sheet(key).picture?.model;
    const offering = able.get(maker ?? GENERAL_MODEL) ?? able.get(GENERAL_MODEL) ?? [...able.values()][0];
    if (!offering) throw new FmpsError("model", "this site has no models");
    return { setup: new Setup(this.document, key, place.task, offering, example?.settings), offering, example };
  }
}
