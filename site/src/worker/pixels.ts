// Decodes pictures with the browser's codecs, for the engine.

import { FmpsError, UNDECODABLE } from "../api/errors.js";
import type { Pixels } from "../api/protocol.js";
import { readBitmap } from "./bitmap.js";
import type { EnginePixels } from "./engine.js";

export async function readPixels(picture: Pixels): Promise<EnginePixels> {
  if (picture instanceof ImageBitmap) return readBitmap(picture);
  if (!("file" in picture)) return picture;
  const decode = async (colorSpaceConversion: ColorSpaceConversion): Promise<ImageData> =>
    createImageBitmap(await withoutWebPExif(picture.file), { premultiplyAlpha: "none", colorSpaceConversion }).then(
      readBitmap,
      () => {
        throw new FmpsError("input", `${picture.name} could not be read: ${UNDECODABLE}`);
      },
    );
  return { ...picture, decode };
}

/** Only some browsers turn a WebP by its EXIF. None does without the header's flag, and the engine then turns it. */
async function withoutWebPExif(file: Blob): Promise<Blob> {
  const [FLAGS, HAS_EXIF] = [20, 0x08];
  if ((await file.slice(8, 16).text()) !== "WEBPVP8X") return file;
  const flags = new Uint8Array(await file.slice(FLAGS, FLAGS + 1).arrayBuffer()).map((bits) => bits & ~HAS_EXIF);
  return new Blob([file.slice(0, FLAGS), flags, file.slice(FLAGS + 1)]);
}
