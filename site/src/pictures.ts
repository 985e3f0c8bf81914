import { expect, FmpsError, messageOf } from "./errors";
import type { Pixels, Tensor } from "./protocol";

/** A URL, anything that `createImageBitmap` takes, or numbers, which may be in a .npy file. */
export type Picture = string | URL | ImageBitmapSource | Float32Array | Tensor;

function isTensor(picture: unknown): picture is Tensor {
  return !(picture instanceof ImageData) && (picture as Partial<Tensor> | undefined)?.data instanceof Float32Array;
}

function holdsNumbers(picture: unknown): boolean {
  return ArrayBuffer.isView(picture) || Array.isArray(picture) || (!(picture instanceof ImageData) && "data" in Object(picture));
}

/** Decodes a picture upright and in sRGB, into a form that can be sent to the worker. */
export async function decode(picture: Picture, role: string): Promise<Pixels> {
  if (picture instanceof Float32Array) return { data: picture };
  if (isTensor(picture)) {
    const { data, shape } = picture;
    expect(shape === undefined || (Array.isArray(shape) && shape.every(Number.isInteger)), "a shape must be a list of whole numbers");
    return { data, shape };
  }
  expect(!holdsNumbers(picture), `the ${role}'s numbers must be a Float32Array`);
  if (picture instanceof ImageData && picture.colorSpace === "srgb" && picture.data instanceof Uint8ClampedArray) {
    return picture;
  }
  const isAddress = typeof picture === "string" || picture instanceof URL;
  try {
    if (picture instanceof HTMLImageElement) await picture.decode();
    const source = isAddress ? await download(picture) : picture;
    if (source instanceof Blob && (await source.slice(1, 6).text()) === "NUMPY") return new Uint8Array(await source.arrayBuffer());
    return await createImageBitmap(source, { premultiplyAlpha: "none" });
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
