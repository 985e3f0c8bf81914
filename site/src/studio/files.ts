// The files that a document refers to.

/** Stands for a file in the document's state, which can then be stored without copying any. */
export interface FileRef {
  readonly id: string;
  readonly bytes: number;
}

const contents = new WeakMap<FileRef, Blob>();

export function attach(file: FileRef, blob: Blob): FileRef {
  contents.set(file, blob);
  return file;
}

export function refer(blob: Blob): FileRef {
  return attach({ id: crypto.getRandomValues(new Uint32Array(3)).join("-"), bytes: blob.size }, blob);
}

export function blobOf(file: FileRef): Blob {
  const blob = contents.get(file);
  if (!blob) throw new Error("a picture is missing from this browser's storage");
  return blob;
}

const shown = new WeakMap<HTMLImageElement, FileRef | undefined>();

/**
 * Points an image at a file, or hides it, and lets go of the one before. A hidden one keeps its `src`, since Chromium
 * never frees an image that loses it while out of the document.
 */
export function showIn(image: HTMLImageElement, file: FileRef | undefined): HTMLImageElement {
  image.hidden = !file;
  if (shown.get(image) === file) return image;
  URL.revokeObjectURL(image.src);
  shown.set(image, file);
  if (file) image.src = URL.createObjectURL(blobOf(file));
  return image;
}

export const stemOf = (name: string): string => name.replace(/(?<=.)\.[^.]*$/, "");
