// Reads a bitmap's pixels, with no GPU. There are two ways, and neither is always right. A canvas premultiplies, which
// changes translucent colours, and some browsers add noise to it. A VideoFrame has the exact bytes, but in Chromium
// they are neither turned upright nor converted to sRGB.

import { FmpsError, messageOf } from "../api/errors.js";

/** Firefox's frames need no check, and its canvases give nonsense to a user who resists fingerprinting. */
const framesAreAsShown = navigator.userAgent.includes("Firefox/");

/** iOS has no larger canvas. */
const TILE = 4096;

/** Closes the bitmap. */
export async function readBitmap(bitmap: ImageBitmap): Promise<ImageData> {
  try {
    const exact = await throughFrame(bitmap);
    if (exact && framesAreAsShown) return exact;
    const drawn = throughCanvas(bitmap);
    return exact && lookAlike(exact, drawn) ? exact : drawn;
  } catch (error) {
    throw new FmpsError("input", `a picture could not be read: ${messageOf(error)}`);
  } finally {
    bitmap.close();
  }
}

async function throughFrame(bitmap: ImageBitmap): Promise<ImageData | undefined> {
  if (!("VideoFrame" in globalThis)) return undefined;
  const frame = new VideoFrame(bitmap, { timestamp: 0 });
  try {
    const format = frame.format ?? "";
    if (!/^(RGB|BGR)[AX]$/.test(format) || frame.visibleRect?.width !== bitmap.width) return undefined;
    const pixels = new ImageData(bitmap.width, bitmap.height);
    await frame.copyTo(pixels.data); // Asking for a format would premultiply.
    const [words, opaque] = [new Uint32Array(pixels.data.buffer), format.endsWith("X") ? 0xff000000 : 0];
    const swapped = format.startsWith("BGR");
    for (let i = 0; i < words.length; i++) {
      const word = (words[i] ?? 0) | opaque;
      words[i] = swapped ? (word & 0xff00ff00) | ((word & 0xff) << 16) | ((word >> 16) & 0xff) : word;
    }
    return pixels;
  } finally {
    frame.close();
  }
}

function throughCanvas(bitmap: ImageBitmap): ImageData {
  const pixels = new ImageData(bitmap.width, bitmap.height);
  for (let top = 0; top < bitmap.height; top += TILE) {
    for (let left = 0; left < bitmap.width; left += TILE) {
      const [width, height] = [Math.min(bitmap.width - left, TILE), Math.min(bitmap.height - top, TILE)];
      const canvas = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      if (!canvas) throw new Error("the browser has no memory for a canvas");
      canvas.drawImage(bitmap, -left, -top);
      const { data } = canvas.getImageData(0, 0, width, height);
      for (let y = 0; y < height; y++) {
        pixels.data.set(data.subarray(4 * y * width, 4 * (y + 1) * width), 4 * ((top + y) * pixels.width + left));
      }
    }
  }
  return pixels;
}

/** Reports whether two pictures are within a level of each other, once premultiplied. */
function lookAlike({ data: a }: ImageData, { data: b }: ImageData): boolean {
  for (let i = 0; i < a.length; i++) {
    if (a[i] === b[i]) continue;
    const alpha = i % 4 === 3 ? 255 : (a[i | 3] ?? 0);
    if (Math.abs((a[i] ?? 0) - (b[i] ?? 0)) * alpha > 255) return false;
  }
  return true;
}
