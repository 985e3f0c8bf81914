// Measures the engines on one piece of work, in turn.

import { ENGINES, type EngineName, type Reply, type Request, type Timing } from "./protocol.js";
import type { Job } from "./workload.js";

/** Times are in milliseconds. All but the load and the memory are for doing the work once. */
export interface Result {
  load: number;
  time: number;
  hostTime: number;
  dispatches: number;
  peakBytes: number;
}

export type Results = Map<EngineName, Result | Error>;

const ROUNDS = 3;
/** A round repeats the work for about this many milliseconds, but at most MOST_TIMES. */
const ROUND_TIME = 1000;
const MOST_TIMES = 100;
/** An engine that takes more milliseconds than this gets only one round. */
const TOO_SLOW = 2000;

/** An engine in a worker of its own, with its own device. */
class Contestant {
  readonly #worker = new Worker("worker.js", { type: "module" });
  readonly #times: number[] = [];
  #first: Timing | undefined;

  constructor(
    readonly engine: EngineName,
    readonly job: Job,
  ) {}

  async load(): Promise<void> {
    this.#first = await this.#ask({ engine: this.engine, job: this.job });
  }

  async round(): Promise<void> {
    if ((this.#times[0] ?? 0) > TOO_SLOW) return;
    const last = this.#times.at(-1) ?? (await this.#ask({ times: 1, idle: false })).milliseconds;
    const times = Math.min(Math.ceil(ROUND_TIME / last), MOST_TIMES);
    const total =
      times === 1 && this.#times.length === 0 ? last : (await this.#ask({ times, idle: false })).milliseconds;
    this.#times.push(total / times);
  }

  async result(): Promise<Result> {
    return {
      load: this.#first?.milliseconds ?? NaN,
      time: this.#times.toSorted((a, b) => a - b)[this.#times.length >> 1] ?? NaN,
      peakBytes: this.#first?.peakBytes ?? NaN,
      ...(await this.#overhead()),
    };
  }

  close(): void {
    this.#worker.terminate();
  }

  /** Runs with empty dispatches. The difference between two runs leaves out what a run does only once. */
  async #overhead(): Promise<Pick<Result, "hostTime" | "dispatches">> {
    if (this.job.place.device === "cpu") return { hostTime: NaN, dispatches: NaN };
    const short = await this.#ask({ times: 1, idle: true });
    const long = await this.#ask({ times: 1 + MOST_TIMES, idle: true });
    return {
      hostTime: (long.milliseconds - short.milliseconds) / MOST_TIMES,
      dispatches: (long.dispatches - short.dispatches) / MOST_TIMES,
    };
  }

  #ask(request: Request): Promise<Timing> {
    return new Promise((resolve, reject) => {
      this.#worker.onerror = () => {
        reject(new Error("its worker failed"));
      };
      this.#worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        if ("failure" in data) reject(new Error(data.failure));
        else resolve(data);
      };
      this.#worker.postMessage(request);
    });
  }
}

export async function measure(job: Job, only: RegExp): Promise<Results> {
  const able = ENGINES.filter((engine) => job.work === "forward" || engine !== "onnxruntime-web");
  const contestants = able.filter((engine) => only.test(engine)).map((engine) => new Contestant(engine, job));
  const results: Results = new Map();
  const inTurn = async (task: (contestant: Contestant) => Promise<unknown>): Promise<void> => {
    for (const contestant of contestants.filter(({ engine }) => !results.has(engine))) {
      await task(contestant).catch((error: unknown) => results.set(contestant.engine, error as Error));
    }
  };
  await inTurn((contestant) => contestant.load());
  for (let round = 0; round < ROUNDS; round++) await inTurn((contestant) => contestant.round());
  await inTurn(async (contestant) => results.set(contestant.engine, await contestant.result()));
  for (const contestant of contestants) contestant.close();
  return results;
}
