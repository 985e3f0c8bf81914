// Decides what the studio shows, from what the user has chosen.

import { RESTORING } from "../studio/tasks.js";
import type { Offering } from "./catalog.js";
import { EXAMPLES, GENERAL_MODEL, type Example } from "./examples.js";

export interface Choice {
  task: string;
  example: number;
  /** With none, each example and task has its own. */
  model: string | undefined;
  /** The user's picture for each kind of task. All that restore share one. */
  pictures: Map<string, { file: File; madeBy?: Offering | undefined }>;
}

/** Tasks that restore go by the name of one of them, which no guide may have. */
export const kindOf = (task: string): string => (Object.hasOwn(RESTORING, task) && task !== "solve" ? "inpaint" : task);

export function candidates({ model }: Choice, models: Map<string, Offering>, task: string): [string, Offering][] {
  return [...models].filter(([name, { outline }]) => (model ?? name) === name && outline.tasks.includes(task));
}

export function examplesFor(choice: Choice, models: Map<string, Offering>): Example[] {
  const able = candidates(choice, models, choice.task).map(([name]) => name);
  return (Object.hasOwn(EXAMPLES, choice.task) ? (EXAMPLES[choice.task] ?? []) : []).filter(({ model }) =>
    able.includes(model),
  );
}

/** Returns the model, and the example unless the user's picture takes its place. */
export function resolve(
  choice: Choice,
  models: Map<string, Offering>,
): { offering: Offering | undefined; example: Example | undefined } {
  const able = candidates(choice, models, choice.task);
  const examples = choice.pictures.has(kindOf(choice.task)) ? [] : examplesFor(choice, models);
  const example = examples[choice.example] ?? examples[0];
  const madeBy = choice.pictures.get(kindOf(choice.task))?.madeBy; // A result goes back to its own model.
  const best =
    able.find(([, offering]) => offering === madeBy) ??
    able.find(([name]) => name === (example?.model ?? GENERAL_MODEL));
  return { offering: (best ?? able[0])?.[1], example };
}
