// The JavaScript API. All the work happens in a worker, which starts with the first call.

import { call } from "./connection";
import { expect } from "./errors";

export { colorize, deblur, denoise, identity, inpaint, match, segmentation, sketch, solve, style, upscale } from "./conditions";
export type { Condition, ConditionOptions, GuideOptions, Network } from "./conditions";
export { FmpsError, type ErrorCode } from "./errors";
export { load, type LoadOptions, type Model, type SampleOptions } from "./model";
export type { Picture } from "./pictures";
export type { GuideInfo, LoadProgress, StepProgress, Tensor } from "./protocol";

/** Encodes a result exactly. A canvas would change the colours of translucent pixels. */
export async function toPNG(picture: ImageData): Promise<Blob> {
  expect(picture instanceof ImageData, "toPNG takes one ImageData");
  return call("encode", { picture });
}
