// Keeps the document on this device, in IndexedDB.

import { attach, blobOf } from "../studio/files.js";
import { filesOf, hasWork, type State } from "../studio/state.js";

const NAME = `fmps ${new URL(".", document.baseURI).pathname}`; // Another site may share the origin.
/** Its keys are [slot, "state"], and [slot, id] for each file. */
const TABLE = "documents";

function outcome<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => {
      resolve(request.result);
    };
    request.onerror = () => {
      reject(request.error ?? new Error("storage failed"));
    };
  });
}

/**
 * Each open tab has a slot to itself, so that none writes over another's work. A reloaded tab gets its own back, and a
 * new one the last that was worked in.
 */
async function claimSlot(): Promise<number> {
  if (!("locks" in navigator)) return 0; // Plain http has none.
  const claim = (slot: number): Promise<boolean> =>
    new Promise((resolve) => {
      const hold = (): Promise<never> =>
        new Promise(() => {
          resolve(true);
        });
      navigator.locks.request(`${NAME} ${slot}`, { signal: AbortSignal.timeout(500) }, hold).catch((error: unknown) => {
        resolve((error as Error).name === "SecurityError");
      });
    });
  let slot = Number(sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME));
  for (let next = 0; !(await claim(slot)); next++) slot = next;
  sessionStorage.setItem(NAME, String(slot));
  return slot;
}

export class Store {
  /** Is called when this tab or another has cleared the store. */
  onClear: (() => void) | undefined;
  #isCleared = false;
  readonly #tabs = new BroadcastChannel(NAME);

  private constructor(
    private readonly database: IDBDatabase,
    private readonly slot: number,
  ) {
    this.#tabs.onmessage = () => void this.#empty();
  }

  static async open(): Promise<Store> {
    const opening = indexedDB.open(NAME, 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE);
    return new Store(await outcome(opening), await claimSlot());
  }

  /** An example that was only looked at is left out, since the site may have a newer one. */
  load(): Promise<State | undefined> {
    return this.#transact("readonly", async (table) => {
      const state = (await outcome(table.get([this.slot, "state"]))) as State | undefined;
      for (const [key, { past, now, future }] of state?.sheets ?? [])
        if (now.asGiven && !now.result && past.length + future.length === 0) state?.sheets.delete(key);
      for (const file of state ? filesOf(state) : [])
        attach(file, (await outcome(table.get([this.slot, file.id]))) as Blob);
      return state;
    });
  }

  /** Writes all of the state or nothing. A file is written only once. */
  save(state: State): Promise<void> {
    return this.#transact("readwrite", async (table) => {
      if (this.#isCleared) return;
      const keys = await outcome(table.getAllKeys(IDBKeyRange.bound([this.slot], [this.slot, []])));
      const stale = new Set(keys.map((key) => (key as [number, string])[1]));
      for (const file of filesOf(state)) if (!stale.delete(file.id)) table.put(blobOf(file), [this.slot, file.id]);
      for (const id of stale) table.delete([this.slot, id]);
      table.put(state, [this.slot, "state"]);
      if (hasWork(state)) localStorage.setItem(NAME, String(this.slot));
    });
  }

  /** Removes every tab's work. */
  clear(): Promise<void> {
    this.#tabs.postMessage("clear");
    return this.#empty();
  }

  /** Each tab does this, since any may have been saving. */
  async #empty(): Promise<void> {
    this.#isCleared = true;
    await this.#transact("readwrite", (table) => outcome(table.clear()));
    this.onClear?.();
  }

  async #transact<T>(mode: IDBTransactionMode, work: (table: IDBObjectStore) => Promise<T>): Promise<T> {
    const transaction = this.database.transaction(TABLE, mode);
    const ended = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => {
        reject(transaction.error ?? new Error("storage failed"));
      };
    });
    return (await Promise.all([work(transaction.objectStore(TABLE)), ended]))[0];
  }
}
