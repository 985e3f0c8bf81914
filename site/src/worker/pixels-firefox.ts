// Firefox premultiplies a bitmap on its way into a texture, and so changes translucent pixels. A VideoFrame keeps them.
// Chromium's does not, and ignores EXIF orientation too. Delete this file once Firefox's tests pass without it.

export const texturesPremultiply = navigator.userAgent.includes("Firefox/") && "VideoFrame" in globalThis;

export async function readThroughFrame(bitmap: ImageBitmap, into: ImageData): Promise<void> {
  const frame = new VideoFrame(bitmap, { timestamp: 0 });
  try {
    await frame.copyTo(into.data, { format: "RGBA" });
  } finally {
    frame.close();
  }
}
