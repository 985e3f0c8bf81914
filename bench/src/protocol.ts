// The messages between the benchmark's page and its workers. Each request gets one reply.

import type { Job } from "./workload.js";

export const ENGINES = ["FMPS", "jax-js", "onnxruntime-web"] as const;

export type EngineName = (typeof ENGINES)[number];

export type Request = { engine: EngineName; job: Job } | { times: number; idle: boolean };

export interface Timing {
  /** For all that was asked. */
  milliseconds: number;
  dispatches: number;
  /** Since the worker started. */
  peakBytes: number;
}

export type Reply = Timing | { failure: string };
