// One copy of each model for all who use it.

import { stopListeners } from "./connection.js";
import { load, type Model } from "./model.js";
import type { Device, LoadProgress } from "./protocol.js";
import { modelSource } from "./sources.js";

export type ModelFolder = string | File[];

interface Copy {
  model: Promise<Model>;
  users: Set<ModelLease>;
  loading: AbortController;
  isLoaded?: boolean;
}

/** A URL has a copy for each device. */
const copies = new Map<ModelFolder, Copy>();
stopListeners.add(copies.clear.bind(copies)); // The models go with their worker.

/** A claim on a model, which is loaded when it is first asked for and freed with the last claim. */
export class ModelLease {
  onProgress: ((progress: LoadProgress) => void) | undefined;
  readonly #source: ModelFolder;
  readonly #device: Device;
  readonly #key: ModelFolder;

  constructor(folder: ModelFolder, device: Device = "auto") {
    this.#source = typeof folder === "string" ? modelSource(folder) : folder;
    this.#device = device;
    this.#key = typeof this.#source === "string" ? `${device} ${this.#source}` : this.#source;
  }

  async model(): Promise<Model> {
    const copy = copies.get(this.#key) ?? this.#start();
    copy.users.add(this);
    try {
      const model = await copy.model;
      copy.isLoaded = true;
      return model;
    } catch (error) {
      if (copies.get(this.#key) === copy) copies.delete(this.#key); // The next try starts afresh.
      throw error;
    }
  }

  /** Gives up a model that has not come yet. */
  stopLoading(): void {
    if (!copies.get(this.#key)?.isLoaded) this.release();
  }

  release(): void {
    const copy = copies.get(this.#key);
    if (!copy?.users.delete(this) || copy.users.size > 0) return;
    copies.delete(this.#key);
    copy.loading.abort();
    copy.model.then((model) => model.dispose()).catch(() => undefined); // If it never loaded, there is nothing to free.
  }

  #start(): Copy {
    const [users, loading] = [new Set<ModelLease>(), new AbortController()];
    const onProgress = (progress: LoadProgress): void => {
      for (const user of users) user.onProgress?.(progress);
    };
    const copy = {
      model: load(this.#source, { device: this.#device, onProgress, signal: loading.signal }),
      users,
      loading,
    };
    copies.set(this.#key, copy);
    return copy;
  }
}
