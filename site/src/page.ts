// The page: paint over a face, and watch the hole being filled.

import { Brush, contextOf } from "./brush";
import { messageOf } from "./errors";
import { inpaint, load, toPNG, type Model, type SampleOptions } from "./fmps.js";

/** Set by the build. */
declare const FACES_MODEL: string, PHOTO_MODEL: string;

const INVITATION = "Paint over part of the picture, then fill it.";

function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

const source = element("source", HTMLCanvasElement);
const result = element("result", HTMLCanvasElement);
const fillButton = element("fill", HTMLButtonElement);
const cancelButton = element("cancel", HTMLButtonElement);
const clearButton = element("clear", HTMLButtonElement);
const newButton = element("new", HTMLButtonElement);
const fileInput = element("file", HTMLInputElement);
const folderInput = element("folder", HTMLInputElement);
const sizeInput = element("size", HTMLInputElement);
const promptForm = element("describe", HTMLFormElement);
const promptInput = element("prompt", HTMLInputElement);
const methodInput = element("method", HTMLSelectElement);
const downloadLink = element("download", HTMLAnchorElement);
const progress = element("progress", HTMLProgressElement);
const status = element("status", HTMLElement);
const brush = new Brush(element("mask", HTMLCanvasElement), enableControls);

let model: Model | undefined;
/** The numbers behind the picture, if the model made it. They may have channels that no picture has. */
let generated: Float32Array | undefined;
/** The model's name, if it is one of the site's. The bundled ones take turns: one draws, and one restores. */
let siteModel: string | undefined;
/** Whether the picture is the user's own. */
let opened = false;
let running: AbortController | undefined;

function enableControls(): void {
  const idle = model !== undefined && running === undefined;
  fillButton.disabled = !idle || !brush.painted;
  clearButton.disabled = !brush.painted;
  newButton.disabled = fileInput.disabled = !idle;
  promptForm.hidden = !model?.takesPrompt;
  folderInput.disabled = running !== undefined;
  cancelButton.disabled = running === undefined;
}

function say(message: string, failed = false): void {
  status.textContent = message;
  status.classList.toggle("failed", failed);
}

/** Runs one task at a time, and shows what it returns or throws. */
async function attempt(task: (signal: AbortSignal) => Promise<string>): Promise<void> {
  const { signal } = (running = new AbortController());
  enableControls();
  try {
    say(await task(signal));
  } catch (error) {
    say(signal.aborted ? `Cancelled.${model ? "" : " Reload the page to start again."}` : messageOf(error), !signal.aborted);
  }
  running = undefined;
  progress.value = 0;
  enableControls();
}

/** Returns the options that show a run in the result pane, and that add its notices to a list. */
function watched(signal: AbortSignal, notices: string[]): SampleOptions {
  downloadLink.hidden = true;
  say("Compiling shaders…");
  progress.removeAttribute("value");
  return {
    signal,
    seed: Math.floor(Math.random() * 2 ** 32),
    onNotice: (notice) => notices.push(`Note: ${notice}.`),
    onStep({ step, steps, previews: [preview], bounds }) {
      say(`Step ${step} of ${steps}`);
      progress.value = step / steps;
      if (preview) contextOf(result).putImageData(preview, bounds.x, bounds.y);
    },
  };
}

function resize({ width, height }: { width: number; height: number }, canvases: HTMLCanvasElement[]): void {
  for (const canvas of canvases) {
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
  }
}

function decode(file: Blob): Promise<ImageBitmap> {
  return createImageBitmap(file).catch(() => {
    throw new Error("That file is not a picture that this browser can read.");
  });
}

/** Shows a picture whole, or its middle if the model's size is fixed. */
function show(bitmap: ImageBitmap): void {
  if (model) resize(model.anySize ? bitmap : model, [source, brush.canvas, result]);
  const { width, height } = source;
  const scale = Math.max(width / bitmap.width, height / bitmap.height);
  const [w, h] = [bitmap.width * scale, bitmap.height * scale];
  const context = contextOf(source);
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, (width - w) / 2, (height - h) / 2, w, h);
  startOver();
}

function startOver(numbers?: Float32Array): void {
  generated = numbers;
  brush.clear();
  contextOf(result).clearRect(0, 0, result.width, result.height);
  downloadLink.hidden = true;
}

async function fill(signal: AbortSignal): Promise<string> {
  const start = performance.now();
  const method = methodInput.value as NonNullable<SampleOptions["method"]>;
  const conditions = [inpaint(generated ?? source, brush.mask())];
  const notices: string[] = [];
  if (opened && siteModel === FACES_MODEL) await use(PHOTO_MODEL, signal);
  resize(source, [result]);
  contextOf(result).drawImage(source, 0, 0);
  const [picture] = (await model?.sample({ ...watched(signal, notices), conditions, method })) ?? [];
  if (!picture) throw new Error("the model is not loaded");
  contextOf(result).putImageData(picture, 0, 0);
  URL.revokeObjectURL(downloadLink.href);
  downloadLink.href = URL.createObjectURL(await toPNG(picture));
  downloadLink.hidden = false;
  return [`Filled in ${((performance.now() - start) / 1000).toFixed(1)} s. Fill again for another answer.`, ...notices].join(" ");
}

/** Loads a picked folder, or one of the site's models by its name. */
async function use(folder: string | File[], signal: AbortSignal): Promise<void> {
  if (folder === siteModel) return;
  const loaded = await load(typeof folder === "string" ? `models/${encodeURIComponent(folder)}/` : folder, {
    signal,
    onProgress({ loaded, total }) {
      say(`Loading the model: ${(loaded / 1e6).toFixed(1)} MB`);
      if (total > 0) progress.value = loaded / total;
    },
  });
  await model?.dispose();
  [model, siteModel] = [loaded, typeof folder === "string" ? folder : undefined];
  const facts = [`Model ${model.name}`, model.credit, `Running on ${model.adapter}`];
  element("credit", HTMLElement).textContent = `${facts.filter(Boolean).join(". ")}.`;
}

async function generate(signal: AbortSignal): Promise<string> {
  if (siteModel === PHOTO_MODEL) await use(FACES_MODEL, signal);
  if (!model) throw new Error("the model is not loaded");
  resize(model, [result]);
  const notices: string[] = [];
  const prompt = model.takesPrompt ? promptInput.value : "";
  const [numbers] = await model.sample({ ...watched(signal, notices), prompt, output: "array" });
  resize(model, [source, brush.canvas]);
  contextOf(source).drawImage(result, 0, 0);
  opened = false;
  startOver(numbers);
  return [INVITATION, ...notices].join(" ");
}

async function openPicture(file: File, signal: AbortSignal): Promise<string> {
  const bitmap = await decode(file);
  if (siteModel === FACES_MODEL) await use(PHOTO_MODEL, signal);
  show(bitmap);
  opened = true;
  if (model?.anySize) return "Paint over a scratch or a small blemish, then fill it.";
  return `The picture is cropped and scaled to ${source.width}x${source.height}. A model knows only what it was trained on.`;
}

/** The address may name another of the site's models, as in ?model=mine. */
async function open(signal: AbortSignal): Promise<string> {
  const name = new URLSearchParams(location.search).get("model") ?? FACES_MODEL;
  const bundled = name === FACES_MODEL || name === PHOTO_MODEL;
  if (bundled) show(await decode(await (await fetch("example.png")).blob()));
  await use(name, signal);
  return bundled ? INVITATION : generate(signal);
}

fillButton.onclick = () => attempt(fill);
cancelButton.onclick = () => running?.abort();
clearButton.onclick = () => {
  brush.clear();
};
sizeInput.oninput = () => (brush.size = sizeInput.valueAsNumber);
newButton.onclick = () => attempt(generate);
folderInput.onchange = () =>
  attempt(async (signal) => {
    const files = [...(folderInput.files ?? [])];
    folderInput.value = "";
    await use(files, signal);
    return generate(signal);
  });
fileInput.onchange = () => {
  const file = fileInput.files?.[0];
  fileInput.value = "";
  if (file) void attempt((signal) => openPicture(file, signal));
};
promptForm.onsubmit = (event) => {
  event.preventDefault();
  if (!running) void attempt(generate);
};

void attempt(open);
