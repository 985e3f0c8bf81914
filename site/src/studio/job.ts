// Runs a task on one input.

import { DEFAULT_FACTOR } from "../api/constants.js";
import { toFile } from "../api/encode.js";
import type { SampleOptions } from "../api/options.js";
import { cutOut } from "./canvas.js";
import { blobOf, refer } from "./files.js";
import { drawingOf, isBlank, maskOf, render, strokesOf, type Point } from "./marks.js";
import { optionsOf } from "./settings.js";
import type { Setup } from "./setup.js";
import type { Input, Picture, Values } from "./state.js";
import { isDrawn, type Inputs } from "./tasks.js";

type Pictures = Pick<Inputs, "picture" | "layer">;

/** The side of a trial's result, in pixels. */
const TRIAL = 192;

export async function picturesOf({ task, model }: Setup, { picture, marks }: Input): Promise<Pictures> {
  if (isDrawn(task)) return { picture: await drawingOf(marks, model.outline), layer: "" };
  const layer = isBlank(marks)
    ? ""
    : await (task.paint === "mask" ? maskOf : render)(marks, picture?.size ?? model.outline);
  return { picture: picture ? new File([blobOf(picture.file)], picture.name) : "", layer };
}

/** Cuts out a square around the last stroke, or else around a point, to try a long job on. */
export async function cropOf(
  setup: Setup,
  input: Input,
  centre: Point,
): Promise<Pictures & { picture: OffscreenCanvas }> {
  const growth = setup.fields.includes("factor") ? Number(setup.settings.factor ?? DEFAULT_FACTOR) : 1;
  const { x, y } =
    strokesOf(input.marks)
      .filter(({ colour }) => colour)
      .at(-1)
      ?.points.at(-1) ?? centre;
  const along = (at: number, length: number): [number, number] => {
    const kept = Math.min(Math.ceil(TRIAL / growth), length);
    return [Math.round(Math.min(length - kept, Math.max(0, at * length - kept / 2))), kept];
  };
  const { picture, layer } = await picturesOf(setup, input);
  // Browsers crop a turned or large bitmap wrongly, so a canvas does it.
  const whole = await createImageBitmap(picture as File);
  const [[left, width], [top, height]] = [along(x, whole.width), along(y, whole.height)];
  const cut = (source: CanvasImageSource): OffscreenCanvas => cutOut(source, left, top, { width, height });
  const crop = { picture: cut(whole), layer: layer instanceof OffscreenCanvas ? cut(layer) : "" };
  whole.close();
  return crop;
}

export async function sample(
  setup: Setup,
  pictures: Pictures,
  settings: Values,
  more: SampleOptions,
): Promise<ImageData> {
  const { factor, sigma, ...options } = optionsOf(settings);
  const conditions = setup.task.conditions({ ...pictures, factor, sigma });
  more.signal?.throwIfAborted(); // Or a lease that has been released would load its model again.
  const [result] = await (await setup.model.lease.model()).sample({ ...options, ...more, conditions });
  return result as ImageData;
}

/** A document keeps a result as a PNG, which loses nothing of it, and takes less room than its pixels. */
export async function pictureOf(result: ImageData, { task, model }: Setup, input: Input): Promise<Picture> {
  return {
    file: refer(await toFile(result)),
    name: (task.input === "restored" ? input.picture?.name : undefined) ?? "fmps.png",
    size: { width: result.width, height: result.height },
    model: model.outline.name,
  };
}
