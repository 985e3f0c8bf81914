import { Condition } from "./conditions";
import { call } from "./connection";
import { FmpsError } from "./errors";
import { decode } from "./pictures";
import type { ConditionMessage, LoadProgress, ModelInfo, StepProgress } from "./protocol";

export interface LoadOptions {
  onProgress?: (progress: LoadProgress) => void;
  signal?: AbortSignal;
}

export interface SampleOptions {
  /** They add up. With none, the model is sampled plainly. */
  conditions?: readonly Condition[];
  method?: "fmps" | "fmps-gradient" | "fmps-free";
  steps?: number;
  strength?: number;
  seed?: number;
  count?: number;
  /** The deviation of the noise in the conditions' pictures, where black to white is 1. */
  noise?: number;
  onStep?: (progress: StepProgress) => void;
  signal?: AbortSignal;
}

export interface Model extends ModelInfo {
  /** Returns `count` pictures that meet the conditions. */
  sample(options?: SampleOptions): Promise<ImageData[]>;
  /** Frees the model's memory. Runs that have begun still finish. */
  dispose(): Promise<void>;
}

let lastModel = 0;

/** Loads a model folder from its URL, or from its files as a file picker gives them. */
export async function load(folder: string | URL | Iterable<File>, { onProgress, signal }: LoadOptions = {}): Promise<Model> {
  const model = ++lastModel;
  const source = typeof folder === "string" || folder instanceof URL ? folderAddress(folder) : [...folder];
  const info = await call("load", { model, source }, { onProgress, signal });
  return {
    ...info,
    sample: (options = {}) => sample(model, options),
    dispose: () => call("dispose", { model }),
  };
}

function folderAddress(folder: string | URL): string {
  const address = new URL(folder, document.baseURI);
  address.pathname = address.pathname.replace(/(\/model\.json|\/)?$/, "/");
  return address.href;
}

async function sample(model: number, { conditions = [], onStep, signal, ...options }: SampleOptions): Promise<ImageData[]> {
  if (!Array.isArray(conditions) || !conditions.every((condition) => condition instanceof Condition)) {
    throw new FmpsError("input", "conditions must be a list of what inpaint, upscale and the like return");
  }
  const messages = await Promise.all(conditions.map(describe));
  const transfer = messages.flatMap(({ pictures }) => pictures.filter((picture) => picture instanceof ImageBitmap));
  const args = { model, conditions: messages, options: toJSON(options), previews: onStep !== undefined };
  return call("sample", args, { onProgress: onStep, signal, transfer });
}

async function describe({ kind, pictures, options }: Condition): Promise<ConditionMessage> {
  const decoded = Object.entries(pictures).map(([role, picture]) => decode(picture, role));
  return { kind, pictures: await Promise.all(decoded), options: toJSON(options) };
}

/** JSON would write NaN as null and drop a function, and either would pass for "use the default". */
function toJSON(options: object): string {
  return JSON.stringify(options, (key, value: unknown) => {
    if (typeof value === "function" || typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) {
      throw new FmpsError("input", `option "${key}" cannot be ${typeof value === "number" ? value : `a ${typeof value}`}`);
    }
    return value;
  });
}
