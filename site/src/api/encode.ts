import { call } from "./connection.js";
import { expect } from "./errors.js";
import type { Original } from "./protocol.js";

/** What each result that restores a file is in that file's own terms. */
export const originals = new WeakMap<ImageData, Original>();

const plain = (picture: ImageData): Original => ({ pixels: picture.data, metadata: "{}" });

function save({ width, height }: ImageData, original: Original, name: string): Promise<File> {
  return call("save", { name, width, height, original });
}

function isPicture(picture: unknown): picture is ImageData {
  return picture instanceof ImageData && picture.data instanceof Uint8ClampedArray && picture.data.length > 0;
}

/**
 * Encodes a result as the file that it restores: with that file's depth, greyness, colour profile and metadata.
 * The name may end in .png, .jpg or .tif.
 */
export async function toFile(result: ImageData, name = "fmps.png"): Promise<File> {
  expect(isPicture(result) && typeof name === "string", "toFile takes an ImageData, and perhaps a name");
  return save(result, originals.get(result) ?? plain(result), name);
}

/**
 * Encodes a picture's pixels exactly, and nothing else. A canvas would change the colours of translucent ones. A list
 * of pictures of one size becomes an animation, which rests on the last.
 */
export async function toPNG(picture: ImageData | readonly ImageData[]): Promise<Blob> {
  const pictures = [picture].flat();
  const [first] = pictures;
  const fits = (frame: unknown): boolean =>
    isPicture(frame) && frame.width === first?.width && frame.height === first.height;
  expect(
    pictures.length > 0 && pictures.length <= 1000 && pictures.every(fits),
    "toPNG takes one ImageData, or up to 1000 of one size",
  );
  return first && pictures.length === 1 ? save(first, plain(first), "fmps.png") : call("animate", { pictures });
}
