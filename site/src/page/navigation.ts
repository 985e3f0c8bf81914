// The lists of tasks, examples and models.

import { button } from "../studio/dom.js";
import type { Place } from "../studio/state.js";
import { RESTORING, taskNames, TASKS } from "../studio/tasks.js";
import type { Choice, Chooser } from "./choice.js";
import { part } from "./parts.js";

export const titleOf = (task: string): string => TASKS.get(task)?.title ?? task;

export function tasksAt(place: Place, chooser: Chooser): string[] {
  const all = new Set([...chooser.models.values()].flatMap(({ outline }) => taskNames(outline)));
  return [...all].filter((task) => chooser.candidates({ ...place, task }).size > 0);
}

export function showNavigation(place: Place, { example }: Choice, chooser: Chooser, go: (to: Place) => void): void {
  const chip = (label: string, chosen: boolean, to: Place): HTMLElement =>
    button(
      label,
      () => {
        if (!chosen) go(to);
      },
      { ariaPressed: String(chosen) },
    );
  const taskChips = (restoring: boolean): HTMLElement[] =>
    tasksAt(place, chooser)
      .filter((task) => Object.hasOwn(RESTORING, task) === restoring)
      .map((task) => chip(titleOf(task), task === place.task, chooser.placeOf(task, place.model)));
  const examples = chooser.examples(place).map((one, i) => chip(one.title, one === example, { ...place, example: i }));
  if (chooser.hasOwnWork(place.task)) examples.push(chip("Yours", !example, { ...place, example: undefined }));

  const focused = document.activeElement?.closest(".chips") && document.activeElement.textContent;
  part("restoring").replaceChildren(...taskChips(true));
  part("creating").replaceChildren(...taskChips(false));
  part("examples").replaceChildren(...examples);
  part("examples").parentElement?.toggleAttribute("hidden", examples.length < 2);
  [...document.querySelectorAll<HTMLElement>(".chips button")].find((chip) => chip.textContent === focused)?.focus();
  for (const chosen of document.querySelectorAll<HTMLElement>(".chips [aria-pressed=true]")) {
    const row = chosen.parentElement; // On a phone it scrolls sideways.
    row?.scrollTo({ left: chosen.offsetLeft - row.offsetLeft - (row.clientWidth - chosen.offsetWidth) / 2 });
  }
  part("model").replaceChildren(
    new Option("best for the task", ""),
    ...[...chooser.models.keys()].map((name) => new Option(name, name, false, name === place.model)),
  );
  part("model").onchange = ({ target }) => {
    go({ task: place.task, model: (target as HTMLSelectElement).value || undefined });
  };
}
