import { MAX_PIXELS, MAX_SIDE } from "./constants.js";
import { expect, FmpsError, messageOf, UNDECODABLE } from "./errors.js";
import type { Pixels, Tensor } from "./protocol.js";

/** A URL, anything that `createImageBitmap` takes, or numbers, which may be in a .npy file. */
export type Picture = string | URL | ImageBitmapSource | Float32Array | Tensor;

function isTensor(picture: unknown): picture is Tensor {
  return !(picture instanceof ImageData) && (picture as Partial<Tensor> | undefined)?.data instanceof Float32Array;
}

function holdsNumbers(picture: unknown): boolean {
  return (
    ArrayBuffer.isView(picture) ||
    Array.isArray(picture) ||
    (!(picture instanceof ImageData) && "data" in Object(picture))
  );
}

/** Checks a picture, and brings it into a form that can be sent to the worker. A file goes as it is. */
export async function prepare(picture: Picture, role: string): Promise<Pixels> {
  expect(Boolean(picture), `the ${role} is missing`);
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
  const source = typeof picture === "string" || picture instanceof URL ? await fetchPicture(picture, role) : picture;
  if (source instanceof Blob && (await source.slice(1, 6).text()) === "NUMPY") return source;
  const fail = (error: unknown): never => {
    throw unreadable(picture, role, source instanceof Blob ? UNDECODABLE : error);
  };
  const [width, height] = await sizeOf(source).catch(fail);
  // The engine checks this too, but only after the browser has decoded the picture.
  expect(
    width * height <= MAX_PIXELS && Math.max(width, height) <= MAX_SIDE,
    `the ${role} is ${width}x${height}, over the limit of ${MAX_PIXELS / 1e6} megapixels and ${MAX_SIDE} pixels a side`,
  );
  if (source instanceof ImageData && source.colorSpace === "srgb" && source.data instanceof Uint8ClampedArray)
    return source;
  if (source instanceof Blob) return { file: source, name: nameOf(picture, role) };
  return createImageBitmap(source, { premultiplyAlpha: "none" }).catch(fail);
}

/** Decodes a file as the browser shows it. A .npy file gives nothing. */
export async function bitmapOf(file: string | Blob, role: string): Promise<ImageBitmap | undefined> {
  const prepared = await prepare(file, role);
  if (!("file" in prepared)) return undefined;
  return createImageBitmap(prepared.file, { premultiplyAlpha: "none" }).catch(() => {
    throw unreadable(file, role, UNDECODABLE);
  });
}

/** An image that is never shown reads only its header. If that fails, the size is 0, and decoding says why. */
async function sizeOf(source: ImageBitmapSource): Promise<[number, number]> {
  if (source instanceof HTMLImageElement) {
    if (!source.complete) await source.decode();
    return [source.naturalWidth, source.naturalHeight];
  }
  if (source instanceof SVGImageElement) return [source.width.baseVal.value, source.height.baseVal.value];
  if (!(source instanceof Blob)) {
    const { width = 0, height = 0 } = source as Partial<ImageData>;
    return [width, height];
  }
  // Chromium tells no size above 536 megapixels, which a PNG of a few bytes can have.
  const header = new DataView(await source.slice(12, 24).arrayBuffer());
  const isPNG = header.byteLength === 12 && (await source.slice(12, 16).text()) === "IHDR";
  if (isPNG) return [header.getUint32(4), header.getUint32(8)];
  const image = new Image();
  await new Promise((resolve) => {
    Object.assign(image, { onload: resolve, onerror: resolve, src: URL.createObjectURL(source) });
  });
  URL.revokeObjectURL(image.src);
  return [image.naturalWidth, image.naturalHeight];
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

function nameOf(picture: Picture, role: string): string {
  const name =
    picture instanceof File
      ? picture.name
      : typeof picture === "string" || picture instanceof URL
        ? String(picture)
        : "";
  return `the ${role}${name && ` ${name.slice(0, 200)}`}`;
}

function unreadable(picture: Picture, role: string, cause: unknown): FmpsError {
  return new FmpsError("input", `${nameOf(picture, role)} could not be read: ${messageOf(cause)}`);
}
