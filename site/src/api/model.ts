import { call } from "./connection.js";
import { asFmpsError, expect, expectOptions, FmpsError } from "./errors.js";
import type { LoadOptions, SampleOptions, TrainOptions } from "./options.js";
import type { Picture } from "./pictures.js";
import type { ModelInfo } from "./protocol.js";
import { modelSource } from "./sources.js";
import { requireDevice } from "./support.js";

export interface Model extends ModelInfo {
  /** Returns `count` results that meet the conditions. */
  sample(options?: SampleOptions & { output?: "picture" }): Promise<ImageData[]>;
  /** Returns their numbers, as CHW and neither clamped nor rounded; or as a path, those after each step, end to end. */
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
  const { device = "auto", onProgress, signal, ...unknown } = options;
  expect(Object.keys(unknown).length === 0, `load has no option "${Object.keys(unknown).join()}"`);
  const [model, source] = [++lastModel, modelSource(folder)];
  await requireDevice(device);
  // A page that loads no model does not pay for these.
  const { sample, train } = await import("./runs.js").catch((error: unknown) => {
    throw asFmpsError(error);
  });
  const info = await call("load", { model, source, device }, { onProgress, signal }).catch((error: unknown) => {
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
