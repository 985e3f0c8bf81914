// Runs one engine on one workload. The first request loads it, and checks its output.

import { messageOf } from "../../site/src/api/errors.js";
import { help, HELPER, offerThreads } from "../../site/src/worker/threads.js";
import { meter, watchWebGPU } from "./meter.js";
import type { EngineName, Reply, Request, Timing } from "./protocol.js";
import { readTensor, type Engine, type Input, type Runner } from "./workload.js";

const engines: Record<EngineName, () => Promise<Engine>> = {
  FMPS: async () => (await import("./engine-fmps.js")).engine,
  "jax-js": async () => (await import("./engine-jax.js")).engine,
  "onnxruntime-web": async () => (await import("./engine-onnxruntime.js")).engine,
};

/** As a share of the expected output's length. A few ReLUs that change sides use up about a tenth of this. */
const TOLERANCE = 1e-2;

let runner: Runner;

async function timed(work: () => Promise<unknown>): Promise<Timing> {
  const [start, dispatches] = [performance.now(), meter.dispatches];
  await work();
  return {
    milliseconds: performance.now() - start,
    dispatches: meter.dispatches - dispatches,
    peakBytes: meter.peakBytes,
  };
}

function check(want: Float32Array, got: ArrayLike<number>): void {
  const length = (numbers: Float32Array): number => Math.sqrt(numbers.reduce((total, x) => total + x * x, 0));
  if (got.length !== want.length) throw new Error(`its output has ${got.length} numbers, and PyTorch's ${want.length}`);
  const error = length(want.map((x, i) => x - (got[i] ?? NaN))) / length(want);
  if (!(error <= TOLERANCE)) throw new Error(`its output differs from PyTorch's by ${error.toPrecision(2)}`);
}

async function serve(request: Request): Promise<Timing> {
  if ("times" in request) {
    meter.idle = request.idle;
    return timed(() => runner(request.times));
  }
  const { engine, job } = request;
  const { workload, work, place } = job;
  if (place.device === "gpu") watchWebGPU();
  else offerThreads(place.threads, "module");
  const inputs = await Promise.all(
    workload.inputs.map(async (input) => ({ ...input, data: await readTensor(workload, input.file) })),
  );
  let output: ArrayLike<number> = [];
  const timing = await timed(async () => {
    runner = await (await engines[engine]())(job, inputs as Input[] as [Input, ...Input[]]);
    output = await runner(1);
  });
  check(await readTensor(workload, workload[work]), output);
  return timing;
}

onmessage = async ({ data }: MessageEvent<Request>) => {
  const reply: Reply = await serve(data).catch((error: unknown) => ({ failure: messageOf(error) }));
  postMessage(reply);
};
if (self.name === HELPER) help();
