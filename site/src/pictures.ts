import { expect, FmpsError, messageOf } from "./errors.js";
import type { Pixels, Tensor } from "./protocol.js";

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
    expect(
      shape === undefined || (Array.isArray(shape) && shape.every(Number.isInteger)),
      "a shape must be a list of whole numbers",
    );
    return { data, shape };
  }
  expect(!holdsNumbers(picture), `the ${role}'s numbers must be a Float32Array`);
  if (picture instanceof ImageData && picture.colorSpace === "srgb" && picture.data instanceof Uint8ClampedArray) {
    return picture;
  }
  const source = typeof picture === "string" || picture instanceof URL ? await fetchPicture(picture, role) : picture;
  try {
    if (source instanceof HTMLImageElement) await source.decode();
    if (source instanceof Blob && (await source.slice(1, 6).text()) === "NUMPY")
      return new Uint8Array(await source.arrayBuffer());
    return await createImageBitmap(source, { premultiplyAlpha: "none" });
  } catch (error) {
    throw unreadable(
      picture,
      role,
      source instanceof Blob ? "it is not a PNG, JPEG, WebP or other picture that this browser knows" : error,
    );
  }
}

export async function fetchPicture(picture: string | URL | Blob, role: string): Promise<Blob> {
  if (picture instanceof Blob) return picture;
  try {
    const response = await fetch(picture);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return await response.blob();
  } catch (error) {
    throw unreadable(picture, role, error);
  }
}

function unreadable(picture: Picture, role: string, cause: unknown): FmpsError {
  const name =
    picture instanceof File ? picture.name : typeof picture === "string" || picture instanceof URL ? String(picture) : "";
  return new FmpsError("input", `the ${role}${name && ` ${name.slice(0, 200)}`} could not be read: ${messageOf(cause)}`);
}
