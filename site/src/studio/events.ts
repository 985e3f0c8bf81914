import type { FmpsError } from "../api/errors.js";
import type { Model } from "../api/model.js";
import type { LoadProgress } from "../api/protocol.js";

/** The `detail` of each event of `<fmps-demo>`. */
export interface DemoDetails {
  progress: ({ phase: "download" } & LoadProgress) | { phase: "sample" | "train"; step: number; steps: number };
  load: { model: Model };
  /** The task "explain" has no pictures, but each method's paths. */
  result: { pictures: ImageData[]; paths?: Record<string, Float32Array[]> };
  error: FmpsError;
}

export type DemoEventMap = { [K in keyof DemoDetails]: CustomEvent<DemoDetails[K]> };

export type Report = <K extends keyof DemoDetails>(type: K, detail: DemoDetails[K]) => void;
