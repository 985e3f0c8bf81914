import * as ort from "onnxruntime-web/webgpu";

import { download, repeated, type Engine } from "./workload.js";

/** It has no backward pass. */
export function engineOn(provider: "webgpu" | "wasm"): Engine {
  return async (workload, _, inputs) => {
    ort.env.wasm.wasmPaths = "/onnxruntime/";
    const model = await (await download(workload, workload.fixed)).bytes();
    const session = await ort.InferenceSession.create(model, { executionProviders: [provider] });
    const feeds: Record<string, ort.Tensor> = {};
    for (const { name, data, shape, whole } of inputs)
      feeds[name] = new ort.Tensor(whole ? BigInt64Array.from(data, BigInt) : data, shape);
    return repeated(async () => (await session.run(feeds)).output?.data as Float32Array);
  };
}
