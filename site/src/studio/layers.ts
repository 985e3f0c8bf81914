// What was painted on each picture, so that it is still there after a visit to another task.

import { Layer } from "./layer.js";

type Source = string | Blob | undefined;

export class Layers {
  readonly #kept = new Map<string, { src: Source; layer: Layer }>();

  /** Returns a task's layer for a picture. A new one starts from the bitmap, which is otherwise closed. */
  for(task: string, src: Source, start: ImageBitmap | undefined): Layer {
    // An address can be visited again, but a file is gone once another takes its place.
    const key = JSON.stringify([task, typeof src === "string" ? src : null]);
    const kept = this.#kept.get(key);
    if (kept && kept.src === src) {
      start?.close();
      return kept.layer;
    }
    kept?.layer.dispose();
    const layer = new Layer(start);
    this.#kept.set(key, { src, layer });
    return layer;
  }

  dispose(): void {
    for (const { layer } of this.#kept.values()) layer.dispose();
    this.#kept.clear();
  }
}
