// The fields for a run's settings. An empty one leaves the choice to the model.

import type { SETTINGS } from "./attributes.js";
import { DEFAULT_FACTOR, DEFAULT_SIGMA, METHODS } from "../api/constants.js";
import { h } from "./dom.js";
import { expect } from "../api/errors.js";
import type { SampleOptions } from "../api/options.js";

type Field = HTMLInputElement | HTMLSelectElement;

const number = (placeholder: string, min: number, step = "any"): Field =>
  h("input", { type: "number", placeholder, min: String(min), step });

export class Settings {
  readonly #fields = {
    prompt: ["Prompt", h("input", { type: "text", placeholder: "long red hair, glasses" })],
    factor: ["Factor", number(String(DEFAULT_FACTOR), 1, "1")],
    sigma: ["Blur's sigma", number(String(DEFAULT_SIGMA), 0)],
    seed: ["Seed", number("0", 0, "1")],
    steps: ["Steps", number("best", 1, "1")],
    strength: ["Strength", number("best", 0)],
    noise: ["Noise", number("found", 0)],
    method: ["Method", h("select", {}, new Option("best", ""), ...METHODS.map((name) => new Option(name)))],
  } satisfies Record<(typeof SETTINGS)[number], [string, Field]>;
  readonly #labels = new Map(
    Object.entries(this.#fields).map(([name, [title, field]]) => [
      name,
      h("label", { className: name }, title, Object.assign(field, { name })),
    ]),
  );
  /** The fields that belong to a task, and those that stay out of the way. */
  readonly near = this.#group("prompt", "factor", "sigma");
  readonly far = h(
    "details",
    {},
    h("summary", {}, "Settings"),
    this.#group("seed", "steps", "strength", "noise", "method"),
  );

  /** Those that are filled in, and that the task has. */
  get values(): Record<string, string> {
    const used = Object.entries(this.#fields).filter(
      ([name, [, field]]) => field.value !== "" && !this.#labels.get(name)?.hidden,
    );
    return Object.fromEntries(used.map(([name, [, field]]) => [name, field.value]));
  }

  set values(values: Record<string, string>) {
    const refused = [];
    for (const [name, [, field]] of Object.entries(this.#fields)) {
      const value = values[name] ?? field.value;
      field.value = value;
      if (field.value !== value) refused.push(`${name} cannot be "${value}"`);
    }
    expect(refused.length === 0, refused.join(", "));
  }

  /** How many times larger than the picture a result is. */
  get growth(): number {
    return this.#labels.get("factor")?.hidden ? 1 : (this.options().factor ?? DEFAULT_FACTOR);
  }

  offer(names: string[]): void {
    for (const label of this.near.children) (label as HTMLElement).hidden = !names.includes(label.className);
    this.near.hidden = names.length === 0;
  }

  /** The engine checks them. */
  options(): SampleOptions & { factor?: number; sigma?: number } {
    for (const [name, [, field]] of Object.entries(this.#fields))
      expect(!field.validity.badInput, `${name} is not a number`);
    const isText = (name: string): boolean => name === "prompt" || name === "method";
    return Object.fromEntries(
      Object.entries(this.values).map(([name, value]) => [name, isText(name) ? value : Number(value)]),
    );
  }

  #group(...names: string[]): HTMLElement {
    return h("div", { className: "row fields" }, ...names.flatMap((name) => this.#labels.get(name) ?? []));
  }
}
