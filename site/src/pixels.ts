// Reads a bitmap's pixels. A 2D canvas would premultiply them, so they go through a texture.

import { FmpsError, messageOf } from "./errors.js";
import type { Pixels } from "./protocol.js";

let opened: Promise<GPUDevice> | undefined;

async function open(): Promise<GPUDevice> {
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new FmpsError("no-webgpu", "the browser no longer offers a GPU adapter");
  const { maxTextureDimension2D, maxBufferSize } = adapter.limits;
  const device = await adapter.requestDevice({ requiredLimits: { maxTextureDimension2D, maxBufferSize } });
  void device.lost.then(() => (opened = undefined));
  return device;
}

export async function readPixels(picture: Pixels): Promise<Exclude<Pixels, ImageBitmap>> {
  if (!(picture instanceof ImageBitmap)) return picture;
  try {
    return await throughTexture(await (opened ??= open()), picture);
  } catch (error) {
    opened = undefined;
    throw error instanceof FmpsError ? error : new FmpsError("gpu", `a picture could not be read: ${messageOf(error)}`);
  } finally {
    picture.close();
  }
}

async function throughTexture(device: GPUDevice, bitmap: ImageBitmap): Promise<ImageData> {
  const { width, height } = bitmap;
  const limit = device.limits.maxTextureDimension2D;
  if (Math.max(width, height) > limit) {
    throw new FmpsError("input", `a picture is ${width}x${height}, over this GPU's limit of ${limit} pixels a side`);
  }
  const bytesPerRow = Math.ceil((4 * width) / 256) * 256; // WebGPU aligns rows.
  device.pushErrorScope("validation");
  const usage = GPUTextureUsage.COPY_DST | GPUTextureUsage.COPY_SRC | GPUTextureUsage.RENDER_ATTACHMENT;
  const texture = device.createTexture({ size: [width, height], format: "rgba8unorm", usage });
  const buffer = device.createBuffer({ size: bytesPerRow * height, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
  try {
    device.queue.copyExternalImageToTexture({ source: bitmap }, { texture }, [width, height]);
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
    device.queue.submit([encoder.finish()]);
    const [refusal] = await Promise.all([device.popErrorScope(), buffer.mapAsync(GPUMapMode.READ)]);
    if (refusal) throw new Error(refusal.message);

    const rows = new Uint8Array(buffer.getMappedRange());
    const pixels = new ImageData(width, height);
    for (let y = 0; y < height; y++) {
      pixels.data.set(rows.subarray(y * bytesPerRow, y * bytesPerRow + 4 * width), y * 4 * width);
    }
    return pixels;
  } finally {
    texture.destroy();
    buffer.destroy();
  }
}
