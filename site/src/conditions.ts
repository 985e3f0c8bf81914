import { expectOptions } from "./errors";
import type { Picture } from "./pictures";

export interface ConditionOptions {
  /** This condition's share among several. The default is 1. */
  weight?: number;
}

/** Something for a sample to meet. Its pictures are read when a run starts. */
export class Condition {
  constructor(
    readonly kind: string,
    readonly pictures: Readonly<Record<string, Picture>>,
    readonly options: ConditionOptions,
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
 * Undoes a Gaussian blur of deviation `sigma` in pixels, 3 by default; or any blur, given as a
 * `kernel`: a picture of what it makes of one white point on black.
 */
export function deblur(picture: Picture, options: ConditionOptions & { sigma?: number; kernel?: Picture } = {}): Condition {
  expectOptions(options, "deblur");
  const { kernel, ...others } = options;
  return new Condition("deblur", kernel === undefined ? { picture } : { picture, kernel }, others);
}

/** Removes white noise. Without the run's `noise` option, its level is estimated. */
export function denoise(picture: Picture, options: ConditionOptions = {}): Condition {
  return new Condition("denoise", { picture }, options);
}

/** Finds colours that have the picture's brightness. */
export function colorize(picture: Picture, options: ConditionOptions = {}): Condition {
  return new Condition("colorize", { picture }, options);
}
