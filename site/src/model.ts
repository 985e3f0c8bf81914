import type { Condition } from "./conditions.js";
import { call } from "./connection.js";
import { asFmpsError, expect, expectOptions, FmpsError } from "./errors.js";
import type { Picture } from "./pictures.js";
import type { LoadProgress, ModelInfo, StepProgress, TrainProgress } from "./protocol.js";
import { modelSource } from "./sources.js";
import { requireWebGPU } from "./support.js";

export const METHODS = [
  "dps",
  "euler",
  "flower",
  "fmps",
  "fmps-flower",
  "fmps-free",
  "fmps-free-raw",
  "fmps-gradient",
  "fmps-gradient-raw",
  "fmps-guide",
  "mpgd",
  "piflow",
] as const;

export interface LoadOptions {
  onProgress?: (progress: LoadProgress) => void;
  signal?: AbortSignal;
}

export interface SampleOptions {
  /** They add up. With none, the model is sampled plainly. */
  conditions?: readonly Condition[];
  /** This and the next five default to the model's best for the conditions. */
  method?: (typeof METHODS)[number];
  steps?: number;
  strength?: number;
  /** Below 1, the time at which to begin, from the picture with noise added. */
  start?: number;
  /** Above 1 spends more steps at high noise, and below 1 fewer. */
  shift?: number;
  /** From 0, for smooth and faithful, to 1, for invented detail. */
  texture?: number;
  seed?: number;
  count?: number;
  /** What to draw, for a model that takes a prompt. */
  prompt?: string;
  /** How closely to follow the prompt. */
  guidance?: number;
  /** A class, by name or number, for a model that has labels. */
  label?: string | number;
  /** The deviation of the noise in the conditions' pictures, where black to white is 1. By default it is estimated. */
  noise?: number;
  onStep?: (progress: StepProgress) => void;
  /** Is told of the download of a guide or an operator, which a run may be the first to need. */
  onProgress?: (progress: LoadProgress) => void;
  /** Is told what the user should know, such as that a word was ignored. The default is `console.warn`. */
  onNotice?: (notice: string) => void;
  signal?: AbortSignal;
}

export interface TrainOptions {
  /** The defaults are 1000 steps of 8 examples, at a learning rate of 0.0003. */
  steps?: number;
  batch?: number;
  rate?: number;
  seed?: number;
  /** Of the new model. */
  name?: string;
  onStep?: (progress: TrainProgress) => void;
  signal?: AbortSignal;
}

export interface Model extends ModelInfo {
  /** Returns `count` results that meet the conditions. */
  sample(options?: SampleOptions & { output?: "picture" }): Promise<ImageData[]>;
  /** Returns their numbers, as `[channels, rows, columns]` and neither clamped nor rounded; or as a path, those after each step, end to end. */
  sample(options: SampleOptions & { output: "array" | "path" }): Promise<Float32Array[]>;
  /** Trains a copy on pictures of the model's size, or on samples end to end. It returns the files of a model folder, which `load` takes. */
  train(examples: readonly Picture[] | Float32Array, options?: TrainOptions): Promise<File[]>;
  /** Returns the velocity at samples that lie end to end, at a time from 0, at data, to 1, at noise. */
  velocity(samples: Float32Array, time: number): Promise<Float32Array>;
  /** Frees the model's memory, once the runs that have been asked for have ended. */
  dispose(): Promise<void>;
}

let lastModel = 0;

/** Loads a model folder from its URL, or from its files as a file picker gives them. */
export async function load(folder: string | URL | Iterable<File>, options: LoadOptions = {}): Promise<Model> {
  expectOptions(options, "load");
  const { onProgress, signal, ...unknown } = options;
  expect(Object.keys(unknown).length === 0, `load has no option "${Object.keys(unknown).join()}"`);
  const [model, source] = [++lastModel, modelSource(folder)];
  await requireWebGPU();
  // A page that loads no model does not pay for these.
  const { sample, train } = await import("./runs.js").catch((error: unknown) => {
    throw asFmpsError(error);
  });
  const info = await call("load", { model, source }, { onProgress, signal }).catch((error: unknown) => {
    // The worker may have finished just as the call was given up.
    if (!(error instanceof FmpsError)) call("dispose", { model }).catch(() => undefined);
    throw error;
  });

  const runs = new Set<Promise<unknown>>();
  const track = <T>(run: Promise<T>): Promise<T> => {
    runs.add(run);
    return run.finally(() => runs.delete(run));
  };
  return {
    ...info,
    sample: ((options = {}) => track(sample(model, options))) as Model["sample"],
    train: (examples, options = {}) => track(train(model, examples, options)),
    velocity: async (samples, time) => {
      expect(samples instanceof Float32Array && typeof time === "number", "velocity takes a Float32Array and a time");
      return track(call("velocity", { model, samples, time }));
    },
    dispose: () => Promise.allSettled(runs).then(() => call("dispose", { model })),
  };
}
