// Finds the files that the scripts need.

/** In the single file, each other one is a data URL. */
export function inlined(name: string): string | undefined {
  const holders = [...document.querySelectorAll<HTMLScriptElement>('script[type="text/plain"][data-file]')];
  return holders.find((holder) => holder.dataset.file === name.replace(/^\.\//, ""))?.text;
}

// Bundlers such as Vite find a file by just this form of expression.
export const wasmAddress = (): string => inlined(WASM_FILE) ?? new URL(WASM_FILE, import.meta.url).href;
export const workerAddress = (): string => inlined(WORKER_FILE) ?? new URL(WORKER_FILE, import.meta.url).href;
