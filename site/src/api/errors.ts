/** What an error is about. */
export type ErrorCode =
  | "no-webgpu" // the GPU was asked for, and the browser offers none
  | "device-lost" // the GPU was reset; the next run starts afresh
  | "gpu" // the GPU or the CPU refused the work, for lack of memory for example
  | "model" // the model could not be fetched or read
  | "input" // a picture, mask or option is wrong
  | "worker"; // a script or the worker could not start, or the worker stopped

/** Every failure, except that an aborted call rejects with its signal's reason. */
export class FmpsError extends Error {
  override name = "FmpsError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function asFmpsError(thrown: unknown): FmpsError {
  return thrown instanceof FmpsError ? thrown : new FmpsError("worker", messageOf(thrown));
}

/** Why a browser refuses a file. It does not say which. */
export const UNDECODABLE =
  "it is not a PNG, JPEG, WebP or other picture that this browser can decode (few decode TIFF or HEIC), " +
  "or else it is damaged or far too large";

/** Checks an argument, for callers whom no compiler has checked. */
export function expect(condition: boolean, message: string): void {
  if (!condition) throw new FmpsError("input", message);
}

export function expectOptions(options: unknown, of: string): void {
  expect(
    typeof options === "object" && options !== null && !Array.isArray(options),
    `the options of ${of} must be an object`,
  );
}
