// Brings the user's files into a document.

import { call } from "../api/connection.js";
import { expect } from "../api/errors.js";
import { bitmapOf, fetchPicture, prepare } from "../api/pictures.js";
import { canvasOf, copyOf, within, type Size } from "./canvas.js";
import { refer, type FileRef } from "./files.js";
import type { Picture, Sheet } from "./state.js";
import { isDrawn, type Task } from "./tasks.js";

/** What a sheet starts from. */
export interface Given {
  src?: string | undefined;
  /** For colourising, the hints. */
  mask?: string | undefined;
  /** Says that the mask is white on transparent, and so can be shown without the engine. */
  plainMask?: boolean;
  alt?: string | undefined;
}

const THUMBNAIL_SIDE = 256;

export async function thumbnailOf(picture: ImageBitmap | OffscreenCanvas): Promise<FileRef> {
  return refer(await copyOf(picture, within(picture, THUMBNAIL_SIDE)).convertToBlob());
}

/** An array of numbers has no thumbnail. */
export async function readPicture(source: string | File): Promise<{ picture: Picture; thumbnail?: FileRef }> {
  const name = typeof source === "string" ? nameIn(source) : source.name;
  const fetched = await fetchPicture(source, "picture");
  await prepare(source instanceof File ? source : new File([fetched], name), "picture"); // It refuses what is too large.
  // A picked file could no longer be read once a result had been saved over it.
  const file = await upright(new File([await fetched.arrayBuffer()], name, { type: fetched.type }));
  const bitmap = await bitmapOf(file, "picture");
  const picture = { file: refer(file), name, size: bitmap && { width: bitmap.width, height: bitmap.height } };
  if (!bitmap) return { picture };
  return { picture, thumbnail: await thumbnailOf(bitmap).finally(bitmap.close.bind(bitmap)) };
}

function nameIn(address: string): string {
  const { protocol, pathname } = new URL(address, document.baseURI);
  const last = protocol.startsWith("http") ? pathname.slice(pathname.lastIndexOf("/") + 1) : "";
  return new URLSearchParams(`name=${last.replace(/[+&]/g, encodeURIComponent)}`).get("name") || "fmps.png";
}

/** EXIF's entry for an orientation from 2 to 8, in either byte order. */
// eslint-disable-next-line no-control-regex
const TURNED = /\x01\x12\0\x03\0\0\0\x01\0[\x02-\x08]|\x12\x01\x03\0\x01\0\0\0[\x02-\x08]\0/;

/** The engine turns a PNG or a WebP by its EXIF, and not every browser does. A mask must be painted on what the engine sees. */
async function upright(file: File): Promise<File> {
  const text = async (part: Blob): Promise<string> => new TextDecoder("latin1").decode(await part.arrayBuffer());
  const isTurned = /^(.PNG|RIFF....WEBP)/s.test(await text(file.slice(0, 12))) && TURNED.test(await text(file));
  return isTurned ? call("convert", { picture: await prepare(file, "picture"), name: "upright.png" }) : file;
}

/** Returns the hole in white, on transparent. The engine alone knows all the ways in which people save a mask. */
export async function readMask(file: string | Blob, { width, height }: Size): Promise<FileRef> {
  const hole = await call("hole", { mask: await prepare(file, "mask") });
  expect(
    hole.width === width && hole.height === height,
    `the mask is ${hole.width}x${hole.height} but the picture is ${width}x${height}`,
  );
  return refer(await canvasOf(hole).convertToBlob());
}

export async function readSheet(task: Task, { src, mask, plainMask, alt }: Given): Promise<Sheet> {
  const picture = src && (task.input ?? task.paint) ? (await readPicture(src)).picture : undefined;
  if (isDrawn(task)) return { marks: [{ file: picture?.size && picture.file }], alt, asGiven: true };
  if (!task.paint || !picture?.size || !mask) return { picture, marks: [], alt, asGiven: true };
  if (task.paint === "hints")
    return { picture, marks: [{ file: (await readPicture(mask)).picture.file, isHint: true }], alt, asGiven: true };
  const file = plainMask ? refer(await fetchPicture(mask, "mask")) : await readMask(mask, picture.size);
  return { picture, marks: [{ file }], alt, asGiven: true };
}
