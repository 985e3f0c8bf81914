// Starts the Go program in wasm/, and gives its interface a type.

import type { Opener } from "./files.js";
import type {
  Calls,
  ConditionMessage,
  Device,
  Output,
  PictureFile,
  StepProgress,
  Tensor,
  TrainProgress,
} from "../api/protocol.js";

type Method<M extends keyof Calls, Args = Calls[M]["args"]> = (
  args: Args & { signal: AbortSignal },
) => Promise<Calls[M]["result"]>;

/** The engine reads a file's metadata, and mostly asks the browser for its pixels. */
export interface DecodableFile extends PictureFile {
  decode: (conversion: ColorSpaceConversion) => Promise<ImageData>;
}

export type EnginePixels = ImageData | DecodableFile | Tensor | Blob;

/** Each method rejects with a Failure. */
export interface Engine {
  load: Method<"load", { model: number; device: Device; open: Opener }>;
  sample: Method<
    "sample",
    {
      model: number;
      /** For the model's files that are not loaded yet. A condition has one for its own network. */
      open: Opener;
      conditions: (ConditionMessage<EnginePixels> & { open?: Opener })[];
      output: Output;
      options: string;
      onStep: ((progress: StepProgress) => void) | undefined;
      onNotice: (notice: string) => void;
    }
  >;
  train: Method<"train", Calls["train"]["args"] & { open: Opener; onStep: (progress: TrainProgress) => void }>;
  velocity: Method<"velocity">;
  dispose: Method<"dispose">;
  hole: Method<"hole">;
  files: Method<"files", { open: Opener }>;
  convert: Method<"convert">;
  zip: Method<"zip">;
  save: Method<"save">;
  animate: Method<"animate">;
}

/** From the Go toolchain's wasm_exec.js, which the build puts before this script. */
declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}

declare const fmpsEngine: Engine;

export async function startEngine(address: string, onExit: () => void): Promise<Engine> {
  await startProgram(address, onExit);
  return fmpsEngine;
}

/** Resolves once a Go program has set its globals. */
export async function startProgram(address: string, onExit: () => void): Promise<void> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const go = new Go();
  // Streaming compilation insists on this type, which many static hosts do not send.
  const typed = new Response(response.body, { headers: { "Content-Type": "application/wasm" } });
  const { instance } = await WebAssembly.instantiateStreaming(typed, go.importObject);
  void go.run(instance).finally(onExit);
}
