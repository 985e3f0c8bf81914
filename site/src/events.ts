import type { FmpsError } from "./errors.js";
import type { Model } from "./model.js";
import type { LoadProgress } from "./protocol.js";

/** The `detail` of each event of `<fmps-demo>`. */
export interface DemoDetails {
  progress: ({ phase: "download" } & LoadProgress) | { phase: "sample"; step: number; steps: number };
  load: { model: Model };
  result: { pictures: ImageData[] };
  error: FmpsError;
}

export type DemoEventMap = { [K in keyof DemoDetails]: CustomEvent<DemoDetails[K]> };

export type Report = <K extends keyof DemoDetails>(type: K, detail: DemoDetails[K]) => void;
