// One copy of each model for all who use it.

import { stopListeners } from "./connection.js";
import { load, type Model } from "./model.js";
import type { LoadProgress } from "./protocol.js";
import { modelSource } from "./sources.js";

export type ModelFolder = string | File[];

interface Copy {
  model: Promise<Model>;
  users: Set<ModelLease>;
  loading: AbortController;
}

const copies = new Map<ModelFolder, Copy>();
stopListeners.add(copies.clear.bind(copies)); // The models go with their worker.

/** A claim on a model, which is loaded when it is first asked for and freed with the last claim. */
export class ModelLease {
  onProgress: ((progress: LoadProgress) => void) | undefined;
  readonly #source: ModelFolder;

  constructor(folder: ModelFolder) {
    this.#source = typeof folder === "string" ? modelSource(folder) : folder;
  }

  async model(): Promise<Model> {
    const copy = copies.get(this.#source) ?? this.#start();
    copy.users.add(this);
    try {
      return await copy.model;
    } catch (error) {
      if (copies.get(this.#source) === copy) copies.delete(this.#source); // The next try starts afresh.
      throw error;
    }
  }

  release(): void {
    const copy = copies.get(this.#source);
    if (!copy?.users.delete(this) || copy.users.size > 0) return;
    copies.delete(this.#source);
    copy.loading.abort();
    copy.model.then((model) => model.dispose()).catch(() => undefined); // If it never loaded, there is nothing to free.
  }

  #start(): Copy {
    const [users, loading] = [new Set<ModelLease>(), new AbortController()];
    const onProgress = (progress: LoadProgress): void => {
      for (const user of users) user.onProgress?.(progress);
    };
    const copy = { model: load(this.#source, { onProgress, signal: loading.signal }), users, loading };
    copies.set(this.#source, copy);
    return copy;
  }
}
