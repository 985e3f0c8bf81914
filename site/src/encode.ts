import { call } from "./connection.js";
import { expect } from "./errors.js";

/**
 * Encodes a result exactly. A canvas would change the colours of translucent pixels. A list of
 * pictures of one size becomes an animation, which rests on the last.
 */
export async function toPNG(picture: ImageData | readonly ImageData[]): Promise<Blob> {
  const pictures = [picture].flat();
  const fits = (frame: unknown): boolean =>
    frame instanceof ImageData && frame.width === pictures[0]?.width && frame.height === pictures[0].height;
  expect(
    pictures.length > 0 && pictures.length <= 1000 && pictures.every(fits),
    "toPNG takes one ImageData, or up to 1000 of one size",
  );
  return call("encode", { pictures });
}
