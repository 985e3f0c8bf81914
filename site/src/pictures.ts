import { FmpsError, messageOf } from "./errors";
import type { Pixels } from "./protocol";

/** A URL, or anything that `createImageBitmap` takes. */
export type Picture = string | URL | ImageBitmapSource;

/** Decodes a picture upright and in sRGB, into a form that can be sent to the worker. */
export async function decode(picture: Picture, role: string): Promise<Pixels> {
  if (picture instanceof ImageData && picture.colorSpace === "srgb" && picture.data instanceof Uint8ClampedArray) {
    return picture;
  }
  const isAddress = typeof picture === "string" || picture instanceof URL;
  try {
    if (picture instanceof HTMLImageElement) await picture.decode();
    return await createImageBitmap(isAddress ? await download(picture) : picture, { premultiplyAlpha: "none" });
  } catch (error) {
    const address = isAddress ? ` ${String(picture).slice(0, 200)}` : "";
    throw new FmpsError("input", `the ${role}${address} could not be read: ${messageOf(error)}`);
  }
}

async function download(address: string | URL): Promise<Blob> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.blob();
}
