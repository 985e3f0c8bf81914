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
} from "./api/conditions.js";
export type { Condition, ConditionOptions, GuideOptions, Network } from "./api/conditions.js";
export { FmpsDemo } from "./element/element.js";
export { toFile, toPNG } from "./api/encode.js";
export type { DemoDetails, DemoEventMap } from "./studio/events.js";
export { FmpsError, type ErrorCode } from "./api/errors.js";
export { load, type Model } from "./api/model.js";
export type { LoadOptions, SampleOptions, TrainOptions } from "./api/options.js";
export type { Picture } from "./api/pictures.js";
export type { Device, GuideInfo, LoadProgress, StepProgress, Tensor, TrainProgress } from "./api/protocol.js";
