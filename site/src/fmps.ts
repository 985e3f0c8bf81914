// The JavaScript API, and the <fmps-demo> element. All the work happens in a worker, which starts with the first call.

export {
  colorize,
  deblur,
  denoise,
  identity,
  inpaint,
  linear,
  match,
  segmentation,
  sketch,
  solve,
  style,
  upscale,
} from "./conditions.js";
export type { Condition, ConditionOptions, GuideOptions, Network } from "./conditions.js";
export { FmpsDemo } from "./element.js";
export { toFile, toPNG } from "./encode.js";
export type { DemoDetails, DemoEventMap } from "./events.js";
export { FmpsError, type ErrorCode } from "./errors.js";
export { load, type Model } from "./model.js";
export type { LoadOptions, SampleOptions, TrainOptions } from "./options.js";
export type { Picture } from "./pictures.js";
export type { GuideInfo, LoadProgress, StepProgress, Tensor, TrainProgress } from "./protocol.js";
