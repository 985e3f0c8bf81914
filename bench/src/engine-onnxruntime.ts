import { download, repeated, type Engine } from "./workload.js";

/** It has no backward pass. */
export const engine: Engine = async ({ workload, place }, inputs) => {
  const ort = await (place.device === "gpu" ? import("onnxruntime-web/webgpu") : import("onnxruntime-web/wasm"));
  ort.env.wasm.wasmPaths = "/onnxruntime/";
  if (place.device === "cpu") ort.env.wasm.numThreads = place.threads;
  const model = await (await download(workload, workload.fixed)).bytes();
  const executionProviders = [place.device === "gpu" ? "webgpu" : "wasm"];
  const session = await ort.InferenceSession.create(model, { executionProviders });
  const feeds = Object.fromEntries(
    inputs.map(({ name, data, shape, whole }) => [
      name,
      new ort.Tensor(whole ? BigInt64Array.from(data, BigInt) : data, shape),
    ]),
  );
  return repeated(async () => (await session.run(feeds)).output?.data as Float32Array);
};
