// The JavaScript API. All the work happens in a worker, which starts with the first call.

import { call } from "./connection";

export { colorize, deblur, denoise, inpaint, upscale, type Condition, type ConditionOptions } from "./conditions";
export { FmpsError, type ErrorCode } from "./errors";
export { load, type LoadOptions, type Model, type SampleOptions } from "./model";
export type { Picture } from "./pictures";
export type { LoadProgress, StepProgress } from "./protocol";

/** Encodes a result exactly. A canvas would change the colours of translucent pixels. */
export function toPNG(picture: ImageData): Promise<Blob> {
  return call("encode", { picture });
}
