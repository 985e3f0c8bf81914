import { expect, expectOptions } from "./errors.js";
import type { Picture } from "./pictures.js";

export interface ConditionOptions {
  /** This condition's share among several. The default is 1. */
  weight?: number;
}

/** The URL of an ONNX file or of a guide's .json, or such a file, perhaps among the others that it needs. */
export type Network = string | URL | File | Iterable<File>;

export interface GuideOptions extends ConditionOptions {
  /** In place of the model's own. */
  network?: Network;
}

/** Something for a sample to meet. Its pictures are read when a run starts. */
export class Condition {
  constructor(
    readonly kind: string,
    readonly pictures: Readonly<Record<string, Picture>>,
    readonly options: ConditionOptions,
    readonly uses: { guide?: string; network?: Network | undefined } = {},
  ) {
    expectOptions(options, kind);
  }
}

/** Fills the hole that the mask marks in white. Pixels outside it stay as they are. */
export function inpaint(picture: Picture, mask: Picture, options: ConditionOptions = {}): Condition {
  return new Condition("inpaint", { picture, mask }, options);
}

/** Enlarges a picture by a whole factor, 4 by default. */
export function upscale(picture: Picture, options: ConditionOptions & { factor?: number } = {}): Condition {
  return new Condition("upscale", { picture }, options);
}

/**
 * Undoes a Gaussian blur of deviation `sigma` in pixels, which by default is estimated; or any blur, given as a
 * `kernel`: a picture of what it makes of one white point on black.
 */
export function deblur(
  picture: Picture,
  options: ConditionOptions & { sigma?: number; kernel?: Picture } = {},
): Condition {
  expectOptions(options, "deblur");
  const { kernel, ...others } = options;
  return new Condition("deblur", kernel === undefined ? { picture } : { picture, kernel }, others);
}

/** Removes noise and JPEG artefacts. Without the run's `noise` option, both are estimated. */
export function denoise(picture: Picture, options: ConditionOptions = {}): Condition {
  return new Condition("denoise", { picture }, options);
}

/**
 * Finds colours that have the picture's brightness. `hints` are strokes of colour, on a transparent layer of its size
 * or on a copy of it. A model with `needsHints` must have some.
 */
export function colorize(picture: Picture, options: ConditionOptions & { hints?: Picture } = {}): Condition {
  expectOptions(options, "colorize");
  const { hints, ...others } = options;
  return new Condition("colorize", hints === undefined ? { picture } : { picture, hints }, others);
}

/** Asks that the guide of this name find the sample like a reference picture. */
export function match(guide: string, reference: Picture, options: GuideOptions = {}): Condition {
  expect(typeof guide === "string", "match takes a guide's name, and then a picture");
  expectOptions(options, guide);
  const { network, ...others } = options;
  return new Condition("match", { [guide]: reference }, others, { guide, network });
}

/** Follows a few dark strokes on white. */
export const sketch = (strokes: Picture, options?: GuideOptions): Condition => match("sketch", strokes, options);

/** Follows a map that is painted in the colours of `model.guides.segmentation.parts`. */
export const segmentation = (map: Picture, options?: GuideOptions): Condition => match("segmentation", map, options);

/** Draws the person whom a picture shows. */
export const identity = (face: Picture, options?: GuideOptions): Condition => match("identity", face, options);

/** Draws in the manner of a painting. */
export const style = (painting: Picture, options?: GuideOptions): Condition => match("style", painting, options);

/** Inverts a forward operator in ONNX. It and the measurement default to the model folder's. */
export function solve(measurement?: Picture, options: ConditionOptions & { operator?: Network } = {}): Condition {
  expectOptions(options, "solve");
  const { operator, ...others } = options;
  return new Condition("solve", measurement === undefined ? {} : { measurement }, others, { network: operator });
}

/** Asks that each row, times a sample's numbers in order, give its value. */
export function linear(
  rows: readonly (readonly number[])[],
  values: readonly number[],
  options: ConditionOptions = {},
): Condition {
  const list = (numbers: readonly number[]): Picture => ({ data: Float32Array.from(numbers), shape: [numbers.length] });
  return new Condition("linear", { matrix: list(rows.flat()), values: list(values) }, options);
}
