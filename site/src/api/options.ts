// The options of the API's calls.

import type { Condition } from "./conditions.js";
import type { SamplerSettings } from "./constants.js";
import type { Device, LoadProgress, StepProgress, TrainProgress } from "./protocol.js";

export interface LoadOptions {
  device?: Device;
  onProgress?: (progress: LoadProgress) => void;
  signal?: AbortSignal;
}

export interface SampleOptions extends SamplerSettings {
  /** They add up. With none, the model is sampled unconditionally. */
  conditions?: readonly Condition[];
  seed?: number;
  count?: number;
  /** What to draw, for a model that takes a prompt. */
  prompt?: string;
  /** The classifier-free guidance (CFG) scale. */
  guidance?: number;
  /** A class, by name or number, for a model that has labels. */
  label?: string | number;
  /** The measurement noise's standard deviation, where black to white is 1. By default it is estimated. */
  noise?: number;
  onStep?: (progress: StepProgress) => void;
  /** Is told of the download of a guide or an operator, which a run may be the first to need. */
  onProgress?: (progress: LoadProgress) => void;
  /** Is told what the user should know, such as that a word was ignored. The default is `console.warn`. */
  onNotice?: (notice: string) => void;
  signal?: AbortSignal;
}

export interface TrainOptions {
  /** The defaults are those of `fmps train`. */
  steps?: number;
  batch?: number;
  rate?: number;
  seed?: number;
  /** Of the new model. */
  name?: string;
  onStep?: (progress: TrainProgress) => void;
  signal?: AbortSignal;
}
