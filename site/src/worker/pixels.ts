// Reads a bitmap's pixels. A 2D canvas would premultiply them, so they go through a texture.

import type { EnginePixels } from "./engine.js";
import { FmpsError, messageOf, UNDECODABLE } from "../api/errors.js";
import { readThroughFrame, texturesPremultiply } from "./pixels-firefox.js";
import type { Pixels } from "../api/protocol.js";

/** Every GPU has textures of this side, and a panorama may be wider than its largest. */
const TILE = 4096;

let opened: Promise<GPUDevice> | undefined;

async function open(): Promise<GPUDevice> {
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new FmpsError("no-webgpu", "the browser no longer offers a GPU adapter");
  const device = await adapter.requestDevice();
  void device.lost.then(() => (opened = undefined));
  return device;
}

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

async function readBitmap(bitmap: ImageBitmap): Promise<ImageData> {
  try {
    const pixels = new ImageData(bitmap.width, bitmap.height);
    await (texturesPremultiply ? readThroughFrame : readThroughTextures)(bitmap, pixels);
    return pixels;
  } catch (error) {
    opened = undefined;
    throw error instanceof FmpsError ? error : new FmpsError("gpu", `a picture could not be read: ${messageOf(error)}`);
  } finally {
    bitmap.close();
  }
}

async function readThroughTextures(bitmap: ImageBitmap, into: ImageData): Promise<void> {
  const device = await (opened ??= open());
  for (let top = 0; top < bitmap.height; top += TILE) {
    for (let left = 0; left < bitmap.width; left += TILE) await readTile(device, bitmap, left, top, into);
  }
}

/** The copy does the cropping. Chromium and Firefox both cut the wrong part when `createImageBitmap` is asked to. */
async function readTile(
  device: GPUDevice,
  source: ImageBitmap,
  left: number,
  top: number,
  into: ImageData,
): Promise<void> {
  const [width, height] = [Math.min(source.width - left, TILE), Math.min(source.height - top, TILE)];
  const bytesPerRow = Math.ceil((4 * width) / 256) * 256; // WebGPU aligns rows.
  device.pushErrorScope("validation");
  const usage = GPUTextureUsage.COPY_DST | GPUTextureUsage.COPY_SRC | GPUTextureUsage.RENDER_ATTACHMENT;
  const texture = device.createTexture({ size: [width, height], format: "rgba8unorm", usage });
  const buffer = device.createBuffer({
    size: bytesPerRow * height,
    usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
  });
  try {
    device.queue.copyExternalImageToTexture({ source, origin: [left, top] }, { texture }, [width, height]);
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
    device.queue.submit([encoder.finish()]);
    const [refusal] = await Promise.all([device.popErrorScope(), buffer.mapAsync(GPUMapMode.READ)]);
    if (refusal) throw new Error(refusal.message);

    const rows = new Uint8Array(buffer.getMappedRange());
    for (let y = 0; y < height; y++) {
      into.data.set(rows.subarray(y * bytesPerRow, y * bytesPerRow + 4 * width), 4 * ((top + y) * into.width + left));
    }
  } finally {
    texture.destroy();
    buffer.destroy();
  }
}
