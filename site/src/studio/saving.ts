// Turns a document's pictures into files for the user.

import { call } from "../api/connection.js";
import { prepare } from "../api/pictures.js";
import { blobOf, stemOf } from "./files.js";
import type { Entry } from "./state.js";

export const FORMATS = {
  PNG: { type: "image/png", extension: ".png", names: /\.png$/i },
  JPEG: { type: "image/jpeg", extension: ".jpg", names: /\.jpe?g$/i },
};

export type Format = keyof typeof FORMATS;

/** Any format that cannot be written becomes the lossless one. */
export const formatOf = ({ picture }: Entry): Format => (FORMATS.JPEG.names.test(picture.name) ? "JPEG" : "PNG");

/** Returns an entry's picture under its input's name. */
export async function fileOf(entry: Entry, format = formatOf(entry)): Promise<File> {
  const [{ type, extension, names }, blob] = [FORMATS[format], blobOf(entry.picture.file)];
  const name = names.test(entry.picture.name) ? entry.picture.name : stemOf(entry.picture.name) + extension;
  if (blob.type === type) return new File([blob], name, { type });
  return call("convert", { picture: await prepare(blob, "picture"), name });
}

/** A name may be a path. One that is taken gets a number, since not every disk tells capitals apart. */
export function zipOf(files: File[], name: string): Promise<File> {
  const taken = new Set<string>();
  const distinct = files.map((file) => {
    const stem = stemOf(file.name);
    let free = file.name;
    for (let n = 2; taken.has(free.toLowerCase()); n++) free = `${stem}-${n}${file.name.slice(stem.length)}`;
    taken.add(free.toLowerCase());
    return new File([file], free);
  });
  return call("zip", { files: distinct, name });
}
