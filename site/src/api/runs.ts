// Checks a run's arguments, and sends it to the worker.

import { Condition } from "./conditions.js";
import { call } from "./connection.js";
import { originals } from "./encode.js";
import { expect, expectOptions, FmpsError } from "./errors.js";
import type { SampleOptions, TrainOptions } from "./options.js";
import { prepare, type Picture } from "./pictures.js";
import type { ConditionMessage, LoadProgress, Output, Result, StepProgress } from "./protocol.js";
import { networkSource } from "./sources.js";

export async function sample(
  model: number,
  all: SampleOptions & { output?: Output },
): Promise<ImageData[] | Float32Array[]> {
  expectOptions(all, "sample");
  const { conditions = [], onStep, onProgress, onNotice = console.warn, signal, output = "picture", ...options } = all;
  expect(["picture", "array", "path"].includes(output), 'output must be "picture", "array" or "path"');
  expect(
    Array.isArray(conditions) && conditions.every((condition) => condition instanceof Condition),
    "conditions must be a list of what inpaint, upscale and the like return",
  );
  const json = toJSON(options);
  const messages = await unlessAborted(Promise.all(conditions.map(describe)), signal);
  const transfer = messages.flatMap(({ pictures }) => pictures.filter((picture) => picture instanceof ImageBitmap));
  const args = { model, conditions: messages, options: json, previews: onStep !== undefined, output };
  const onReport = (report: StepProgress | LoadProgress | string): void => {
    if (typeof report === "string") onNotice(report);
    else if ("file" in report) onProgress?.(report);
    else onStep?.(report);
  };
  const results = await call("sample", args, { onProgress: onReport, signal, transfer });
  return output === "picture" ? (results as Result[]).map(remember) : (results as Float32Array[]);
}

function remember({ picture, original }: Result): ImageData {
  if (original) originals.set(picture, original);
  return picture;
}

export async function train(
  model: number,
  given: readonly Picture[] | Float32Array,
  all: TrainOptions,
): Promise<File[]> {
  expectOptions(all, "train");
  expect(given instanceof Float32Array || Array.isArray(given), "train takes a list of pictures, or a Float32Array");
  const { onStep, signal, ...options } = all;
  const examples =
    given instanceof Float32Array
      ? given
      : await unlessAborted(Promise.all(given.map((picture) => prepare(picture, "example"))), signal);
  const transfer = [examples].flat().filter((example) => example instanceof ImageBitmap);
  return call("train", { model, examples, options: toJSON(options) }, { onProgress: onStep, signal, transfer });
}

/** A picture's download must not hold up an abort. */
async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!(signal instanceof AbortSignal)) return work;
  const ended = new AbortController();
  const aborted = new Promise((resolve) => {
    if (signal.aborted) resolve(undefined);
    signal.addEventListener("abort", resolve, { signal: ended.signal });
  });
  await Promise.race([aborted, work]).finally(() => {
    ended.abort();
  });
  signal.throwIfAborted();
  return work;
}

async function describe({ kind, pictures, options, uses: { guide, network } }: Condition): Promise<ConditionMessage> {
  const decoded = Object.entries(pictures).map(([role, picture]) => prepare(picture, role));
  const uses = { guide, network: network === undefined ? undefined : networkSource(network) };
  return { kind, pictures: await Promise.all(decoded), options: toJSON(options), ...uses };
}

/** JSON would write NaN as null and drop a function, and either would pass for "use the default". */
function toJSON(options: object): string {
  return JSON.stringify(options, (key, value: unknown) => {
    if (
      typeof value === "function" ||
      typeof value === "bigint" ||
      (typeof value === "number" && !Number.isFinite(value))
    ) {
      throw new FmpsError(
        "input",
        `option "${key}" cannot be ${typeof value === "number" ? value : `a ${typeof value}`}`,
      );
    }
    return value;
  });
}
