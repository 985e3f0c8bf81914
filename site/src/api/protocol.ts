// The messages between the page and the worker.

import type { ErrorCode } from "./errors.js";

/** What a model can do. Go derives it from model.json, as manifest.Outline. */
export interface Outline {
  readonly name: string;
  readonly channels: number;
  readonly width: number;
  readonly height: number;
  /** Whether it works at each picture's own size. If not, pictures are resized for it. */
  readonly anySize: boolean;
  readonly takesPrompt: boolean;
  /** All that a prompt may use, if it knows only some words. */
  readonly words: readonly string[];
  /** The tasks in which, by default, the seed changes nothing. */
  readonly sameForAnySeed: readonly string[];
  /** Whether it colourises only with hints. */
  readonly needsHints: boolean;
  /** The values of `<fmps-demo>`'s `task` that it has. */
  readonly tasks: readonly string[];
  /** What `match` and its like can ask of it, by name. */
  readonly guides: Readonly<Record<string, GuideInfo>>;
  /** Whether its folder names an operator for `solve`. */
  readonly solves: boolean;
  readonly license: string;
  readonly credit: string;
  /** How many labels it takes, and their names if they have any. */
  readonly classes: number;
  readonly labels: readonly string[];
}

/** Where a model runs. "auto" is a real GPU if one starts, and otherwise the CPU. */
export type Device = "auto" | "gpu" | "cpu";

export interface ModelInfo extends Outline {
  readonly device: "gpu" | "cpu";
  /** The GPU's name, or else such as "CPU, 4 threads". */
  readonly adapter: string;
}

export interface GuideInfo {
  readonly compare: string;
  /** For a segmentation, the colours to paint in, as `#rrggbb`. */
  readonly parts: readonly { readonly name: string; readonly color: string }[];
}

/** The download of one file of a model. */
export interface LoadProgress {
  file: string;
  /** In bytes. */
  loaded: number;
  /** In bytes, or 0 if the server does not say. */
  total: number;
}

export interface StepProgress {
  /** Counts from 1 to `steps` over the whole run, also where samples or tiles are made in turn. */
  step: number;
  steps: number;
  /** The current guesses at the samples being made, which start at index `first`. */
  previews: ImageData[];
  first: number;
  /** How far each of those guesses is from the conditions. */
  distances: number[];
  /** The size of a whole result. */
  size: { width: number; height: number };
  /** The part of the result that the previews show. They have its size, unless the picture was resized for the model. */
  bounds: { x: number; y: number; width: number; height: number };
}

/** A picture as numbers in the model's range. They are neither clamped nor rounded. */
export interface Tensor {
  data: Float32Array;
  /** `[channels, rows, columns]`, or any other for a measurement. By default, it has the model's proportions. */
  shape?: readonly number[] | undefined;
}

export interface PictureFile {
  file: Blob;
  /** What a message calls it, such as "the mask a.png". */
  name: string;
}

/** A Blob is a .npy file. */
export type Pixels = ImageData | ImageBitmap | PictureFile | Tensor | Blob;

/** A result in the terms of the file that it restores. */
export interface Original {
  /** RGBA, of 8 bits or of 16. */
  pixels: Uint8Array | Uint8ClampedArray;
  /** JSON that only Go reads. */
  metadata: string;
}

export interface Result {
  picture: ImageData;
  original?: Original;
}

/** A folder's URL, or its files. */
export type Source = string | File[];

/** Options travel as JSON, because Go alone knows them and checks them. */
export interface ConditionMessage<P = Pixels> {
  kind: string;
  pictures: P[];
  options: string;
  /** The name of a guide, for the kind "match". */
  guide?: string | undefined;
  network?: { source: Source; file: string } | undefined;
}

export type Output = "picture" | "array" | "path";

export interface TrainProgress {
  step: number;
  steps: number;
  loss: number;
}

export interface Calls {
  load: { args: { model: number; source: Source; device: Device }; progress: LoadProgress; result: ModelInfo };
  sample: {
    args: { model: number; conditions: ConditionMessage[]; options: string; previews: boolean; output: Output };
    progress: StepProgress | LoadProgress | string; // A string is a notice.
    result: Result[] | Float32Array[];
  };
  train: {
    args: { model: number; examples: Pixels[] | Float32Array; options: string };
    progress: TrainProgress;
    result: File[];
  };
  velocity: { args: { model: number; samples: Float32Array; time: number }; progress: never; result: Float32Array };
  dispose: { args: { model: number }; progress: never; result: undefined };
  hole: { args: { mask: Pixels }; progress: never; result: ImageData };
  files: { args: { source: Source }; progress: never; result: string[] };
  convert: { args: { picture: Pixels; name: string }; progress: never; result: File };
  zip: { args: { files: File[]; name: string }; progress: never; result: File };
  save: { args: { name: string; width: number; height: number; original: Original }; progress: never; result: File };
  animate: { args: { pictures: ImageData[] }; progress: never; result: File };
}

export interface Failure {
  code: ErrorCode;
  message: string;
}

export type Request =
  | { type: "start"; wasm: string }
  | { type: "abort"; id: number }
  | { type: "call"; id: number; method: keyof Calls; args: unknown };

export type Reply =
  | { type: "progress" | "result"; id: number; value: unknown }
  | { type: "failure"; id: number; value: Failure }
  | { type: "stopped"; message: string };
