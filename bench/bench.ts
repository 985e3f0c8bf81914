// The browser's half of the benchmark. main.go starts it, and checks and prints what it returns.

import { defaultDevice, grad, init, jit, numpy as np } from "@jax-js/jax";
import { ONNXModel } from "@jax-js/onnx";

import { inpaint, load } from "../site/src/fmps.js";

interface Job {
  rounds: number;
  steps: number;
  x: number[];
  t: number[];
  cotangent: number[];
}

interface Timing {
  /** From the start of loading to the first result, in milliseconds. */
  first: number;
  /** One step, for each round. */
  steps: number[];
  output: number[];
}

/** Takes a number of steps, and returns the last one's output. */
type Runner = (steps: number) => Promise<ArrayLike<number>>;

/** A whole guided run through the public API: planning, every step, its preview and the result. */
async function ours(): Promise<{ run: Runner; adapter: string }> {
  const model = await load("models/faces64/");
  const conditions = [inpaint("example.png", "mask.png")];
  const run: Runner = async (steps) => (await model.sample({ conditions, steps, onStep: () => undefined }))[0]?.data ?? [];
  return { run, adapter: model.adapter };
}

/** The network's gradient alone, under jit. jax-js is lazy, so each result must be waited for. */
async function jax(job: Job): Promise<Runner> {
  await init("webgpu");
  defaultDevice("webgpu");
  const model = new ONNXModel(await (await fetch("faces64-decomposed.onnx")).bytes());
  const image = (numbers: number[]): np.Array => np.array(new Float32Array(numbers)).reshape([1, 3, 64, 64]);
  const [x, t, cotangent] = [image(job.x), np.array(new Float32Array(job.t)), image(job.cotangent)];
  const gradient = jit(
    grad((x: np.Array, t: np.Array, cotangent: np.Array) => {
      const { v } = model.run({ x, t });
      if (!v) throw new Error("the network has no output v");
      return v.mul(cotangent).sum();
    }),
  );
  return async (steps) => {
    for (let i = 1; i < steps; i++) (await gradient(x.ref, t.ref, cotangent.ref).blockUntilReady()).dispose();
    return gradient(x.ref, t.ref, cotangent.ref).data();
  };
}

export async function measure(job: Job): Promise<{ adapter: string; longestTask: number; ours: Timing; jax: Timing }> {
  const timed = async <T>(work: () => Promise<T>): Promise<[T, number]> => {
    const start = performance.now();
    return [await work(), performance.now() - start];
  };
  const started = async (runner: Promise<Runner>): Promise<Runner> => {
    await (await runner)(1);
    return runner;
  };
  let adapter = "";
  const [runOurs, oursFirst] = await timed(() => started(ours().then((loaded) => ((adapter = loaded.adapter), loaded.run))));
  const [runJax, jaxFirst] = await timed(() => started(jax(job)));
  const timings = { ours: { first: oursFirst, steps: [], output: [] } as Timing, jax: { first: jaxFirst, steps: [], output: [] } as Timing };

  let longestTask = 0;
  for (let round = 0; round < job.rounds; round++) {
    for (const [timing, run] of [[timings.ours, runOurs], [timings.jax, runJax]] as const) {
      // The longest gap between the ticks of a fast timer bounds how long the main thread was held.
      let last = performance.now();
      const ticker = setInterval(() => {
        if (run === runOurs) longestTask = Math.max(longestTask, performance.now() - last);
        last = performance.now();
      }, 4);
      const [output, time] = await timed(() => run(job.steps));
      clearInterval(ticker);
      timing.steps.push(time / job.steps);
      timing.output = Array.from(output);
    }
  }
  return { adapter, longestTask, ...timings };
}
