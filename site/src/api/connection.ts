// The page's end of the worker, which all models share.

import { wasmAddress, workerAddress } from "./assets.js";
import { expect, FmpsError } from "./errors.js";
import type { Calls, Reply, Request } from "./protocol.js";

interface Pending {
  progress(value: unknown): void;
  resolve(value: unknown): void;
  reject(reason: unknown): void;
}

interface CallOptions<Progress> {
  onProgress?: ((progress: Progress) => void) | undefined;
  signal?: AbortSignal | undefined;
  transfer?: Transferable[];
}

const pending = new Map<number, Pending>();
/** Each is called when the worker has stopped. */
export const stopListeners = new Set<() => void>();
let lastId = 0;
let worker: Worker | undefined;

function send(request: Request, transfer: Transferable[] = []): void {
  worker ??= start();
  worker.postMessage(request, transfer);
}

function start(): Worker {
  const script = new URL(workerAddress());
  const local = script.origin === location.origin && script.protocol !== "data:";
  // A worker cannot start from another origin's URL, but it can import from one.
  const source = local
    ? script
    : URL.createObjectURL(new Blob([`importScripts(${JSON.stringify(script)})`], { type: "text/javascript" }));
  const started = new Worker(source);
  started.onmessage = (event: MessageEvent<Reply>) => {
    receive(event.data);
  };
  started.onerror = (event: Event) => {
    const advice = local
      ? ""
      : "; if a Content-Security-Policy forbids it, allow blob: workers or host the files yourself";
    stop(
      `the worker ${script.href.slice(0, 200)} failed: ${event instanceof ErrorEvent ? event.message : "it could not be loaded"}${advice}`,
    );
  };
  started.postMessage({ type: "start", wasm: wasmAddress() } satisfies Request);
  return started;
}

/** Fails every call. The next one starts a new worker. */
function stop(message: string): void {
  worker?.terminate();
  worker = undefined;
  for (const listener of stopListeners) listener();
  for (const call of pending.values()) call.reject(new FmpsError("worker", message));
}

function receive(reply: Reply): void {
  if (reply.type === "stopped") stop(reply.message);
  else if (reply.type === "failure")
    pending.get(reply.id)?.reject(new FmpsError(reply.value.code, reply.value.message));
  else if (reply.type === "progress") pending.get(reply.id)?.progress(reply.value);
  else pending.get(reply.id)?.resolve(reply.value);
}

/** Calls the worker. An abort rejects at once, and no progress is reported after it. */
export async function call<M extends keyof Calls>(
  method: M,
  args: Calls[M]["args"],
  { onProgress, signal, transfer }: CallOptions<Calls[M]["progress"]> = {},
): Promise<Calls[M]["result"]> {
  expect(signal === undefined || signal instanceof AbortSignal, "signal must be an AbortSignal");
  expect(onProgress === undefined || typeof onProgress === "function", "onProgress and onStep must be functions");
  signal?.throwIfAborted();
  const id = ++lastId;
  const cancel = (reason: unknown): void => {
    pending.get(id)?.reject(reason);
    pending.delete(id);
    worker?.postMessage({ type: "abort", id } satisfies Request);
  };
  const onAbort = (): void => {
    cancel(signal?.reason);
  };
  const progress = (value: Calls[M]["progress"]): void => {
    try {
      onProgress?.(value);
    } catch (error) {
      cancel(error);
    }
  };
  signal?.addEventListener("abort", onAbort);
  try {
    return await new Promise((resolve, reject) => {
      pending.set(id, { progress, resolve, reject });
      send({ type: "call", id, method, args }, transfer);
    });
  } finally {
    pending.delete(id);
    signal?.removeEventListener("abort", onAbort);
  }
}
