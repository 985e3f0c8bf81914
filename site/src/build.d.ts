// What internal/web/bundle provides.

/** The hashed names of the engine's files, each starting with "./". */
declare const WASM_FILE: string, WORKER_FILE: string;

declare module "*.css" {
  const text: string;
  export default text;
}
