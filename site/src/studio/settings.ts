// The fields for a run's settings. An empty one leaves the choice to the model.

import { DEFAULT_FACTOR, METHODS } from "../api/constants.js";
import { expect } from "../api/errors.js";
import type { SampleOptions } from "../api/options.js";
import type { Outline } from "../api/protocol.js";
import type { SETTINGS } from "./attributes.js";
import { h } from "./dom.js";
import type { Values } from "./state.js";

type Field = HTMLInputElement | HTMLSelectElement;

const number = (placeholder: string, min: number, step = "any"): Field =>
  h("input", { type: "number", placeholder, min: String(min), step });

/** These belong to a task, and all others to the sampler. */
export const NEAR = ["prompt", "factor", "sigma"];

/** The engine checks them. */
export function optionsOf(values: Values): SampleOptions & { factor?: number; sigma?: number } {
  const isText = (name: string, value: string): boolean =>
    name === "prompt" || name === "method" || (name === "label" && !/^\d+$/.test(value));
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, isText(name, value) ? value : Number(value)]),
  );
}

export class Settings {
  readonly #fields = {
    prompt: ["Prompt", h("input", { type: "text", placeholder: "what to draw" })],
    factor: ["Factor", number(String(DEFAULT_FACTOR), 1, "1")],
    sigma: ["Blur's sigma", number("found", 0)],
    seed: ["Seed", number("0", 0, "1")],
    steps: ["Steps", number("best", 1, "1")],
    strength: ["Strength", number("best", 0)],
    start: ["Start", number("best", 0)],
    shift: ["Shift", number("best", 0)],
    texture: ["Texture", number("best", 0)],
    noise: ["Noise", number("found", 0)],
    guidance: ["CFG scale", number("best", 0)],
    label: ["Label", h("input", { type: "text", size: 10 })],
    method: ["Method", h("select", {}, new Option("best", ""), ...METHODS.map((name) => new Option(name)))],
  } satisfies Record<(typeof SETTINGS)[number], [string, Field]>;
  readonly #labels = new Map(
    Object.entries(this.#fields).map(([name, [title, field]]) => [
      name,
      h("label", { className: name }, title, Object.assign(field, { name })),
    ]),
  );
  readonly #summary = h("summary");
  readonly #vocabulary = h("p", { className: "note" });
  /** The fields that belong to a task, the words that its prompt may use, and the fields that stay out of the way. */
  readonly near = this.#group(true);
  readonly words = h("details", {}, h("summary", {}, "Words that this model knows"), this.#vocabulary);
  readonly far = h("details", {}, this.#summary, this.#group(false));

  constructor(onChange: (values: Values) => void) {
    for (const [name, [, field]] of Object.entries(this.#fields))
      field.oninput = () => {
        onChange({ [name]: field.value });
      };
  }

  show(values: Values, near: string[], model: Outline): void {
    for (const [name, [, field]] of Object.entries(this.#fields)) {
      const value = values[name] ?? "";
      if (field.value !== value) field.value = value; // Setting it anyway would spoil a half-typed number.
    }
    const lacks: Record<string, boolean> = { guidance: !near.includes("prompt"), label: model.classes === 0 };
    for (const [name, label] of this.#labels)
      label.hidden = NEAR.includes(name) ? !near.includes(name) : (lacks[name] ?? false) && !(name in values);
    this.near.hidden = near.length === 0;
    this.words.hidden = !near.includes("prompt") || model.words.length === 0;
    this.#vocabulary.textContent = model.words.join(", ");
    const changed = Object.entries(values).filter(([name]) => !NEAR.includes(name));
    this.#summary.textContent = ["Settings", ...changed.map((pair) => pair.join(" "))].join(" · ");
  }

  /** Splits values into those that their fields can hold, and complaints about the others. */
  sift(values: Values): [Values, string[]] {
    const fits = ([name, [, field]]: [string, [string, Field]]): boolean =>
      Object.assign(field.cloneNode(true) as Field, { value: values[name] }).value === values[name];
    const given = Object.entries(this.#fields).filter(([name]) => name in values);
    return [
      Object.fromEntries(given.filter(fits).map(([name]) => [name, values[name] ?? ""])),
      given.filter((field) => !fits(field)).map(([name]) => `${name} cannot be "${values[name] ?? ""}"`),
    ];
  }

  check(): void {
    for (const [name, [, field]] of Object.entries(this.#fields))
      expect(!field.validity.badInput, `${name} is not a number`);
  }

  #group(isNear: boolean): HTMLElement {
    const labels = [...this.#labels].filter(([name]) => NEAR.includes(name) === isNear);
    return h("div", { className: "row fields" }, ...labels.map(([, label]) => label));
  }
}
