// The page's end of the service worker.

import { FmpsError } from "../api/errors.js";
import { engineDownloads, isSingleFile, type Download, type Offering } from "./catalog.js";

export const canWorkOffline = "serviceWorker" in navigator && !isSingleFile;

/** Resolves once what the page fetches is kept, or after a moment if that cannot be. It reports each file that is. */
export async function startKeeping(onKept: () => void): Promise<void> {
  if (!canWorkOffline) return;
  const { serviceWorker } = navigator;
  serviceWorker.onmessage = onKept;
  const controlled = new Promise((resolve) => {
    serviceWorker.addEventListener("controllerchange", resolve);
    // After a hard reload the worker is there, but must be asked to take the page.
    serviceWorker.register("service-worker.js").then(({ active }) => active?.postMessage([]), resolve);
    setTimeout(resolve, 3000);
  });
  if (!serviceWorker.controller) await controlled;
  onKept();
}

/** Returns what the engine and some models have still to download. */
export async function missing(offerings: Offering[], task?: string): Promise<Download[]> {
  const files = [...(await engineDownloads()), ...offerings.flatMap((offering) => offering.downloads(task) ?? [])];
  const kept = await Promise.all(
    files.map(async ([address]) => canWorkOffline && (await caches.match(address, { ignoreVary: true }))),
  );
  return files.filter((_, i) => !kept[i]);
}

/** A worker is active only once it has kept the page itself. */
export async function worksOffline(offerings: Offering[]): Promise<boolean> {
  if (!canWorkOffline || !(await navigator.serviceWorker.getRegistration())?.active) return false;
  return offerings.every((offering) => offering.downloads()) && (await missing(offerings)).length === 0;
}

export async function keep(offerings: Offering[]): Promise<void> {
  const refusal = (reason: string): FmpsError => new FmpsError("model", `Not everything could be kept: ${reason}`);
  const worker = await activeWorker();
  if (!worker) throw refusal("the page's own files could not be stored");
  for (const offering of offerings) await offering.survey();
  const [addresses, { port1, port2 }] = [(await missing(offerings)).map(([address]) => address), new MessageChannel()];
  worker.postMessage(addresses, [port2]);
  const { data: failure } = await new Promise<MessageEvent<string>>((resolve) => (port1.onmessage = resolve));
  if (failure) throw refusal(failure);
  void navigator.storage.persist();
}

async function activeWorker(): Promise<ServiceWorker | null> {
  const registration = await navigator.serviceWorker.register("service-worker.js");
  const coming = registration.installing ?? registration.waiting;
  while (coming && coming.state !== "activated" && coming.state !== "redundant")
    await new Promise((resolve) => (coming.onstatechange = resolve));
  return registration.active;
}

export function megabytes(files: Download[]): string {
  return `${Math.max(0.1, files.reduce((sum, [, size]) => sum + size, 0) / 1e6).toFixed(1)} MB`;
}
