// The messages between the benchmark's page and its workers. Each request gets one reply.

import type { Work, Workload } from "./workload.js";

export type EngineName = "FMPS" | "jax-js" | "onnxruntime-web" | "onnxruntime-web, wasm";

export type Request = { engine: EngineName; workload: Workload; work: Work } | { times: number; idle: boolean };

export interface Timing {
  /** For all that was asked. */
  milliseconds: number;
  dispatches: number;
  /** Since the worker started. */
  peakBytes: number;
}

export type Reply = Timing | { failure: string };
