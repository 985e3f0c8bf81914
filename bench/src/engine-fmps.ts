import { startEngine, startProgram } from "../../site/src/worker/engine.js";
import { download, repeated, type Engine, type Input } from "./workload.js";

/** Set by bench/wasm, which runs networks that the public API has no use for. */
declare const openNetwork: (
  files: Record<string, Uint8Array>,
  inputs: Input[],
  gradient: boolean,
  device: string,
) => Promise<() => Promise<Float32Array>>;

const ignore = (): void => undefined;

/** A guided step is a whole run through the product's own wasm, divided by its steps. */
const sampler: Engine = async ({ workload, place: { device } }, [x]) => {
  const engine = await startEngine("/fmps.wasm", ignore);
  const call = { model: 1, signal: new AbortController().signal, open: (file: string) => download(workload, file) };
  await engine.load({ ...call, device });
  const [count = 1, ...shape] = x.shape;
  const y = { data: x.data.slice(0, x.data.length / count).map((value) => 2 * value), shape };
  return async (steps) => {
    const samples = (await engine.sample({
      ...call,
      conditions: [{ kind: "denoise", pictures: [y], options: "{}" }],
      options: JSON.stringify({ method: "fmps", strength: 3, start: 0, noise: 0.5, steps, count }),
      output: "array",
      onStep: undefined,
      onNotice: ignore,
    })) as Float32Array[];
    const batch = new Float32Array(x.data.length);
    for (const [i, sample] of samples.entries()) batch.set(sample, i * sample.length);
    return batch;
  };
};

export const engine: Engine = async (job, inputs) => {
  const { workload, work, place } = job;
  if (work === "guided" && workload.isFlow) return sampler(job, inputs);
  const read = async (file: string): Promise<[string, Uint8Array]> => [
    file,
    await (await download(workload, file)).bytes(),
  ];
  const files = Promise.all(["model.onnx", ...workload.weights].map(read));
  await startProgram("/network.wasm", ignore);
  return repeated(await openNetwork(Object.fromEntries(await files), inputs, work === "guided", place.device));
};
