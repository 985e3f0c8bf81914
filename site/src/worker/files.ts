// Finds a model's files for the engine.

import { messageOf } from "../api/errors.js";
import { pickFile } from "../api/picked.js";
import type { LoadProgress, Source } from "../api/protocol.js";

export type Opener = (name: string) => Promise<Blob>;

export function opener(source: Source, report: (progress: LoadProgress) => void, signal: AbortSignal): Opener {
  return async (name) => (typeof source === "string" ? download(source, name, report, signal) : pickFile(source, name));
}

async function download(
  folder: string,
  file: string,
  report: (progress: LoadProgress) => void,
  signal: AbortSignal,
): Promise<Blob> {
  const address = new URL(file.split("/").map(encodeURIComponent).join("/"), folder);
  try {
    // Revalidating keeps a model's files in step, and lets a mended server be seen at once.
    const response = await fetch(address, { signal, cache: "no-cache" });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const total = response.headers.has("Content-Encoding") ? 0 : Number(response.headers.get("Content-Length"));
    let loaded = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        report({ file, loaded: (loaded += chunk.length), total });
        controller.enqueue(chunk);
      },
    });
    return await new Response(response.body?.pipeThrough(counter)).blob();
  } catch (error) {
    throw new Error(`${address.href} could not be fetched: ${messageOf(error)}`, { cause: error });
  }
}
