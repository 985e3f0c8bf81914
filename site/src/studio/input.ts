// The input pane: it opens pictures and masks, and turns what is on the easel into a task's inputs.

import { call } from "../api/connection.js";
import { button, h } from "./dom.js";
import { FmpsError } from "../api/errors.js";
import { bitmapOf, fetchPicture, prepare } from "../api/pictures.js";
import type { GuideInfo, Outline } from "../api/protocol.js";
import { cutOut, type Size } from "./canvas.js";
import { Easel } from "./easel.js";
import { Layer } from "./layer.js";
import { Layers } from "./layers.js";
import type { Inputs, Task } from "./tasks.js";
import { picker, save } from "./transfer.js";

export interface Given {
  src?: string | Blob | undefined;
  mask?: string | Blob | undefined;
  /** Says that the mask is white on transparent, and so can be shown without the engine. */
  plainMask?: boolean;
  alt?: string | undefined;
}

/** A part of the input, to try a long job on. */
export interface Crop {
  picture: OffscreenCanvas;
  mask: OffscreenCanvas | "";
}

export class InputPane {
  readonly easel = new Easel();
  readonly #maskTools = h("span", { className: "row" });
  readonly #saveDrawing = h("span");
  readonly #note = h("p", { className: "note" });
  readonly element = h("div", { className: "column" });
  #task: Task | undefined;
  #file: Blob | undefined;
  size: Size = { width: 1, height: 1 };
  #address: string | undefined;
  #turn = 0;
  readonly #layers = new Layers();

  constructor(onPick: (file: File) => void, attempt: (work: () => Promise<void>) => void) {
    const pickMask = ([file]: File[]): void => {
      attempt(async () => {
        const { layer } = this.easel;
        const mask = file && (await readMask(file, this.size));
        if (mask && layer === this.easel.layer) this.easel.replace(mask);
        else mask?.close();
      });
    };
    const saveMask = async (): Promise<void> => {
      save(await this.easel.layer.mask(this.size).convertToBlob(), "mask.png");
    };
    this.#maskTools.append(
      picker("Open mask…", pickMask, { accept: "image/*", name: "mask" }),
      button("Save mask", attempt.bind(null, saveMask)),
    );
    const saveDrawing = async (): Promise<void> => {
      save(await this.#drawing().convertToBlob(), "drawing.png");
    };
    this.#saveDrawing.append(button("Save drawing", attempt.bind(null, saveDrawing)));
    const open = picker(
      "Open…",
      ([file]) => {
        if (file) onPick(file);
      },
      { accept: "image/*,.npy", name: "picture" },
    );
    this.element.append(
      this.easel.element,
      h("div", { className: "row tools" }, open, this.#maskTools, this.#saveDrawing),
      this.#note,
    );
  }

  /** Nothing changes if a picture cannot be read, or if a later call overtakes this one; then it returns false. */
  async show(task: Task, model: Outline, parts: GuideInfo["parts"], given: Given): Promise<boolean> {
    const turn = ++this.#turn;
    const drawn = task.paint === "ink" || task.paint === "parts";
    const file =
      given.src && (task.input ?? drawn) ? await upright(await fetchPicture(given.src, "picture")) : undefined;
    const bitmap = file && (await bitmapOf(file, "picture"));
    const size = bitmap && !drawn ? { width: bitmap.width, height: bitmap.height } : model;
    if (!drawn) bitmap?.close();
    const mask =
      task.paint === "mask" && bitmap && given.mask ? await readMask(given.mask, size, given.plainMask) : undefined;
    const painted = drawn ? bitmap : mask;
    if (turn !== this.#turn) {
      painted?.close();
      return false;
    }

    if (this.#address) URL.revokeObjectURL(this.#address);
    [this.#task, this.#file, this.size] = [task, file, size];
    this.#address = file && bitmap && !drawn ? URL.createObjectURL(file) : undefined;
    this.element.hidden = !task.input && !drawn;
    this.easel.element.hidden = !this.#address && !drawn;
    this.#saveDrawing.hidden = !drawn;
    this.#maskTools.hidden = task.paint !== "mask" || !this.#address;
    const lacking =
      task.input === "measurement"
        ? "With no file, the model folder's own measurement is used."
        : "Drop or open a picture.";
    this.#note.textContent = given.alt ?? (file || drawn ? "" : lacking);
    const layer = task.paint ? this.#layers.for(task.title, given.src, painted) : new Layer();
    this.easel.show({ address: this.#address, alt: given.alt ?? "The input", size }, task.paint, parts, layer);
    return true;
  }

  dispose(): void {
    this.#turn++; // A picture that is still being read is then overtaken.
    if (this.#address) URL.revokeObjectURL(this.#address);
    this.#layers.dispose();
    this.easel.layer = new Layer();
  }

  /** Says what the user must still do, if anything. */
  get lacking(): string | undefined {
    const { input, paint } = this.#task ?? {};
    if (!this.#file && input && input !== "measurement") return "Open a picture first.";
    return paint && this.easel.layer.isEmpty ? "Paint something first." : undefined;
  }

  pictures(): Pick<Inputs, "picture" | "mask"> {
    const { paint, input } = this.#task ?? {};
    if (!paint || input) return { picture: this.#file ?? "", mask: paint ? this.easel.layer.mask(this.size) : "" };
    return { picture: this.#drawing(), mask: "" };
  }

  #drawing(): OffscreenCanvas {
    const drawing = new OffscreenCanvas(4 * this.size.width, 4 * this.size.height);
    this.easel.layer.draw(drawing);
    return drawing;
  }

  /** Cuts out a square around the last stroke, or else around what is in view. */
  async crop(side: number): Promise<Crop> {
    const { x, y } = this.easel.layer.lastPoint ?? this.easel.centre;
    const along = (at: number, length: number): [number, number] => {
      const kept = Math.min(side, length);
      return [Math.round(Math.min(length - kept, Math.max(0, at * length - kept / 2))), kept];
    };
    const [[left, width], [top, height]] = [along(x, this.size.width), along(y, this.size.height)];
    const mask = this.#task?.paint ? cutOut(this.easel.layer.mask(this.size), left, top, { width, height }) : "";
    // `show` has decoded this file, and so checked its size. Browsers crop a turned or large bitmap wrongly, so a canvas does it.
    const whole = await createImageBitmap(this.#file as Blob);
    const picture = cutOut(whole, left, top, { width, height });
    whole.close();
    return { picture, mask };
  }
}

/** EXIF's entry for an orientation from 2 to 8, in either byte order. */
// eslint-disable-next-line no-control-regex
const TURNED = /\x01\x12\0\x03\0\0\0\x01\0[\x02-\x08]|\x12\x01\x03\0\x01\0\0\0[\x02-\x08]\0/;

/** The engine turns a PNG or a WebP by its EXIF, and not every browser does. A mask must be painted on what the engine sees. */
async function upright(file: Blob): Promise<Blob> {
  const text = async (part: Blob): Promise<string> => new TextDecoder("latin1").decode(await part.arrayBuffer());
  const isTurned = /^(.PNG|RIFF....WEBP)/s.test(await text(file.slice(0, 12))) && TURNED.test(await text(file));
  return isTurned ? call("upright", { picture: await prepare(file, "picture") }) : file;
}

/** The engine alone knows all the ways in which people save a mask. */
async function readMask(file: string | Blob, { width, height }: Size, isPlain = false): Promise<ImageBitmap> {
  const plain = isPlain && (await bitmapOf(file, "mask"));
  if (plain) return plain;
  const hole = await call("hole", { mask: await prepare(file, "mask") });
  if (hole.width !== width || hole.height !== height) {
    throw new FmpsError("input", `the mask is ${hole.width}x${hole.height} but the picture is ${width}x${height}`);
  }
  return createImageBitmap(hole);
}
