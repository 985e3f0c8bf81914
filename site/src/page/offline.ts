// The page's end of the service worker.

import { workerAddress } from "../api/assets.js";
import { isSingleFile } from "./catalog.js";

export const canWorkOffline = "serviceWorker" in navigator && !isSingleFile;

/** Resolves once what the page fetches is kept, or after a moment if that cannot be. It reports each file that is. */
export async function startKeeping(onKept: () => void): Promise<void> {
  if (!canWorkOffline) return;
  const { serviceWorker } = navigator;
  serviceWorker.onmessage = onKept;
  const controlled = new Promise((resolve) => {
    serviceWorker.addEventListener("controllerchange", resolve);
    serviceWorker.register("service-worker.js").then(({ active }) => active && setTimeout(resolve), resolve);
    setTimeout(resolve, 3000);
  });
  if (!serviceWorker.controller) await controlled;
}

/** Returns those of the files, each a URL and a size, that are not kept yet. */
export async function missing(files: [string, number][]): Promise<[string, number][]> {
  const kept = await Promise.all(
    files.map(async ([address]) => canWorkOffline && (await caches.match(address, { ignoreVary: true }))),
  );
  return files.filter((_, i) => !kept[i]);
}

export async function keep(files: [string, number][]): Promise<void> {
  for (const address of [workerAddress(), ...files.map(([address]) => address)]) {
    const response = await fetch(address, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${address} could not be fetched: the server answered ${response.status}`);
    await response.body?.pipeTo(new WritableStream());
  }
  void navigator.storage.persist();
}

export function megabytes(files: [string, number][]): string {
  return `${Math.max(0.1, files.reduce((sum, [, size]) => sum + size, 0) / 1e6).toFixed(1)} MB`;
}
