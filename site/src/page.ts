// The page: paint over a face, and watch the hole being filled.

import { Brush, contextOf } from "./brush";
import { messageOf } from "./errors";
import { inpaint, load, toPNG, type Model, type SampleOptions } from "./fmps.js";

/** Set by the build. */
declare const DEFAULT_MODEL: string;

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
const methodInput = element("method", HTMLSelectElement);
const downloadLink = element("download", HTMLAnchorElement);
const progress = element("progress", HTMLProgressElement);
const status = element("status", HTMLElement);
const brush = new Brush(element("mask", HTMLCanvasElement), enableControls);

let model: Model | undefined;
/** The numbers behind the picture, if the model made it. They may have channels that no picture has. */
let generated: Float32Array | undefined;
let running: AbortController | undefined;

function enableControls(): void {
  const idle = model !== undefined && running === undefined;
  fillButton.disabled = !idle || !brush.painted;
  clearButton.disabled = !brush.painted;
  newButton.disabled = fileInput.disabled = !idle;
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

/** Shows each step in the result pane. The last preview is the result. */
async function sample(options: SampleOptions): Promise<{ picture: ImageData; numbers: Float32Array }> {
  downloadLink.hidden = true;
  say("Compiling shaders…");
  progress.removeAttribute("value");
  let picture: ImageData | undefined;
  const [numbers] =
    (await model?.sample({
      ...options,
      output: "array",
      seed: Math.floor(Math.random() * 2 ** 32),
      onStep({ step, steps, previews }) {
        say(`Step ${step} of ${steps}`);
        progress.value = step / steps;
        [picture] = previews;
        if (picture) contextOf(result).putImageData(picture, 0, 0);
      },
    })) ?? [];
  if (!picture || !numbers) throw new Error("the model is not loaded");
  return { picture, numbers };
}

/** Shows the middle of a picture, at the model's size. */
async function show(file: Blob): Promise<void> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error("That file is not a picture that this browser can read.");
  });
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
  const { picture } = await sample({ conditions: [inpaint(generated ?? source, brush.mask())], method, signal });
  URL.revokeObjectURL(downloadLink.href);
  downloadLink.href = URL.createObjectURL(await toPNG(picture));
  downloadLink.hidden = false;
  return `Filled in ${((performance.now() - start) / 1000).toFixed(1)} s. Fill again for another answer.`;
}

async function use(folder: string | File[], signal: AbortSignal): Promise<void> {
  const loaded = await load(folder, {
    signal,
    onProgress({ loaded, total }) {
      say(`Loading the model: ${(loaded / 1e6).toFixed(1)} MB`);
      if (total > 0) progress.value = loaded / total;
    },
  });
  await model?.dispose();
  model = loaded;
  startOver();
  for (const canvas of [source, brush.canvas, result]) {
    if (canvas.width !== model.width || canvas.height !== model.height) [canvas.width, canvas.height] = [model.width, model.height];
  }
  const facts = [`Model ${model.name}`, model.credit, `Running on ${model.adapter}`];
  element("credit", HTMLElement).textContent = `${facts.filter(Boolean).join(". ")}.`;
}

async function generate(signal: AbortSignal): Promise<string> {
  const { picture, numbers } = await sample({ signal });
  contextOf(source).putImageData(picture, 0, 0);
  startOver(numbers);
  return INVITATION;
}

/** The address may name another of the site's models, as in ?model=mine. */
async function open(signal: AbortSignal): Promise<string> {
  const name = new URLSearchParams(location.search).get("model") ?? DEFAULT_MODEL;
  if (name === DEFAULT_MODEL) await show(await (await fetch("example.png")).blob());
  await use(`models/${encodeURIComponent(name)}/`, signal);
  return name === DEFAULT_MODEL ? INVITATION : generate(signal);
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
fileInput.onchange = () =>
  attempt(async () => {
    const file = fileInput.files?.[0];
    fileInput.value = "";
    if (file) await show(file);
    return `The picture is cropped and scaled to ${source.width}x${source.height}. A model knows only what it was trained on.`;
  });

void attempt(open);
