import * as ort from "onnxruntime-web/webgpu";

import { download, repeated, type Engine } from "./workload";

/** It has no backward pass. */
export function engineOn(provider: "webgpu" | "wasm"): Engine {
  return async (workload, _, inputs) => {
    ort.env.wasm.wasmPaths = "/onnxruntime/";
    const bytes = async (file: string): Promise<Uint8Array> => (await download(workload, file)).bytes();
    const externalData = await Promise.all(workload.weights.map(async (path) => ({ path, data: await bytes(path) })));
    const session = await ort.InferenceSession.create(await bytes("model.onnx"), { executionProviders: [provider], externalData });
    const feeds: Record<string, ort.Tensor> = {};
    for (const { name, data, shape, whole } of inputs) feeds[name] = new ort.Tensor(whole ? BigInt64Array.from(data, BigInt) : data, shape);
    return repeated(async () => (await session.run(feeds)).output?.data as Float32Array);
  };
}
