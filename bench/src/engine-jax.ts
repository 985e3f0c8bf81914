import { defaultDevice, init, jit, numpy as np, valueAndGrad, vjp } from "@jax-js/jax";
import { ONNXModel } from "@jax-js/onnx";

import { download, repeated, type Engine } from "./workload.js";

type Network = (x: np.Array) => np.Array;

function norm(x: np.Array): np.Array {
  const axes = x.shape.map((_, axis) => axis).slice(1);
  return np.sqrt(np.square(x).sum(axes, { keepdims: true }));
}

/** As guided_step in tools/experiments/workloads/answers.py. */
function guidedStep(network: Network, x: np.Array): np.Array {
  const floor = 0.8 * Math.sqrt(x.size / (x.shape[0] ?? 1));
  const [v, back] = vjp(network, [x.ref]);
  const clean = x.ref.sub(v.ref.mul(0.5));
  const residual = clean.ref.sub(x.mul(2));
  const distance = norm(residual.ref);
  const direction = residual.div(distance.ref);
  const [throughNetwork] = back(direction.ref);
  back.dispose();
  const g = direction.sub(throughNetwork.mul(0.5));
  const slope = norm(g.ref);
  const length = np.minimum(norm(v).mul(1.5), np.maximum(distance.sub(floor), 0).div(slope.ref));
  return clean.sub(g.mul(length.div(slope)));
}

function gradient(network: Network, x: np.Array): np.Array {
  const [length, g] = valueAndGrad((sample: np.Array) => norm(network(sample)).sum())(x);
  length.dispose();
  return g;
}

export const engine: Engine = async ({ workload, work, place }, [x, ...further]) => {
  // It has no option for its threads. It starts one for each core, if there is shared memory.
  if (place.device === "cpu") Object.defineProperty(navigator, "hardwareConcurrency", { value: place.threads });
  const backend = place.device === "gpu" ? "webgpu" : "wasm";
  await init(backend);
  defaultDevice(backend);
  const model = new ONNXModel(await (await download(workload, workload.plain)).bytes());
  const others = further.map(({ data, shape, whole }) => np.array(whole ? Int32Array.from(data) : data).reshape(shape));
  const compiled = jit((sample: np.Array, given: np.Array[]) => {
    const network: Network = (input) => {
      const { output } = model.run({
        x: input,
        ...Object.fromEntries(given.map((array, i) => [further[i]?.name ?? "", array])),
      });
      if (!output) throw new Error("the network has no output of that name");
      return output;
    };
    return work === "forward" ? network(sample) : (workload.isFlow ? guidedStep : gradient)(network, sample);
  });
  const start = (): np.Array => np.array(x.data).reshape(x.shape);
  const once = (sample: np.Array): np.Array =>
    compiled(
      sample,
      others.map((array) => array.ref),
    );
  if (work === "forward" || !workload.isFlow) return repeated(() => once(start()).data());

  // As in FMPS's loop, the sample stays on the device, and the next step is queued while one is waited for.
  return async (steps) => {
    let sample = start();
    let earlier: Promise<unknown> | undefined;
    for (let i = 0; i < steps; i++) {
      sample = once(sample);
      const finished = sample.ref.blockUntilReady().then((array) => {
        array.dispose();
      });
      await earlier;
      earlier = finished;
    }
    return sample.data();
  };
};
