// Tests of the JavaScript API. api_test.go calls each export in a browser, and one that throws fails.

import { colorize, deblur, denoise, FmpsError, inpaint, load, match, solve, toFile, toPNG, upscale } from "/docs/fmps.js";

const model = await load("/tiny/");

function assert(condition, message) {
  if (!condition) throw new Error(message);
}

const same = (a, b) => a.data.every((byte, i) => byte === b.data[i]);
const failure = (promise) => promise.then(() => assert(false, "it should have failed"), (error) => error);

function draw(side, pixel) {
  const picture = new ImageData(side, side);
  for (let i = 0; i < side * side; i++) picture.data.set(pixel(i % side, Math.floor(i / side)), 4 * i);
  return picture;
}

const translucent = draw(16, (x, y) => [x * 16 + 1, y * 16 + 3, 77, (x + 16 * y) % 256]);
const orange = (side) => draw(side, () => [230, 130, 30, 255]);
const mask = draw(16, (x, y) => (x > 11 && y > 11 ? [255, 255, 255, 255] : [0, 0, 0, 255]));

export async function loadReportsProgressAndDescribesTheModel() {
  const reports = [];
  const faces = await load(new URL("/docs/models/faces", location.href), { onProgress: (p) => reports.push(p) });
  const last = reports.findLast(({ file }) => file === "model.onnx");
  assert(last.loaded === last.total && last.total > 1e6, JSON.stringify(last));
  assert(faces.name === "faces" && faces.width === 128 && faces.adapter.startsWith("CPU") === (faces.device === "cpu"), JSON.stringify(faces));
  assert(faces.words.includes("beard") && !faces.words.includes("[PAD]"), faces.words.join());
  assert(faces.takesPrompt && !faces.anySize, JSON.stringify(faces));
  await faces.dispose();
  assert(/disposed/.test((await failure(faces.sample())).message), "a disposed model must say so");
}

export async function aLargePictureIsPreviewedTileByTile() {
  const tiled = await load("/tiled/");
  const picture = draw(100, (x, y) => [2 * x, 2 * y, 77, 255]);
  const canvas = new OffscreenCanvas(100, 100).getContext("2d");
  const onStep = ({ previews, bounds }) => canvas.putImageData(previews[0], bounds.x, bounds.y);
  const [result] = await tiled.sample({ conditions: [denoise(picture)], method: "flower", steps: 2, onStep });
  const near = (a, b) => a.data.every((byte, i) => Math.abs(byte - b.data[i]) <= 1);
  assert(tiled.anySize && near(picture, result), "a clean picture stays as it is");
  assert(near(result, canvas.getImageData(0, 0, 100, 100)), "the previews must add up to the result");
}

export async function resizingIsNoticed() {
  const notices = [];
  const [result] = await model.sample({ conditions: [denoise(orange(40))], noise: 0, onNotice: (notice) => notices.push(notice) });
  assert(result.width === 40 && notices.length === 1 && notices[0].includes("16x16"), JSON.stringify(notices));
}

export async function loadTakesPickedFiles() {
  const pick = async (name) => new File([await (await fetch(`/external/${name}`)).blob()], name);
  const files = await Promise.all(["model.json", "model.onnx", "model.onnx.data"].map(pick));
  for (const source of [files, "/external/"]) {
    const [picture] = await (await load(source)).sample();
    assert(same(picture, (await model.sample())[0]), "with its weights in a side file, it is the same model");
  }
  assert(/model.onnx.data is not among/.test((await failure(load(files.slice(0, 2)))).message), "a missing file must be named");
}

export async function eachConditionPullsTowardItsPicture() {
  const meanRed = ({ data }) => data.filter((_, i) => i % 4 === 0).reduce((a, b) => a + b) / 256;
  const white = draw(16, () => [255, 255, 255, 255]);
  for (const condition of [
    upscale(orange(4)),
    upscale(orange(8), { factor: 2, weight: 2 }),
    deblur(orange(16)),
    deblur(orange(16), { kernel: orange(3) }),
    denoise(orange(16)),
    colorize(white),
  ]) {
    const [picture] = await model.sample({ conditions: [condition], strength: 30 });
    assert(meanRed(picture) > 190, `${condition.kind} gave ${meanRed(picture)}, where the prior's mean is 128`);
  }
}

const meanOf = (numbers) => numbers.reduce((a, b) => a + b) / numbers.length;

export async function aGuideIsFetchedByTheFirstRunThatNeedsIt() {
  const fetched = [];
  const onProgress = ({ file }) => fetched.push(file);
  const guided = await load("/guided/", { onProgress });
  assert(!fetched.includes("mean.onnx") && guided.solves && "tint" in guided.guides, fetched.join());
  const distances = [];
  const onStep = (progress) => distances.push(progress.distances[0]);
  const options = { conditions: [match("tint", orange(40))], strength: 2, output: "array", onProgress, onStep };
  const [result] = await guided.sample(options);
  assert(fetched.includes("mean.onnx") && meanOf(result.subarray(0, 256)) > 0.6, `${fetched}: ${meanOf(result.subarray(0, 256))}`);
  assert(distances[0] > 0.9 && distances.at(-1) < 0.2, distances.join());
  fetched.length = 0;
  await guided.sample(options);
  assert(fetched.length === 0, "it is fetched only once");
}

export async function aNetworkMayComeFromElsewhere() {
  const file = new File([await (await fetch("/guided/mean.onnx")).blob()], "mean.onnx");
  const run = async (condition) => (await model.sample({ conditions: [condition], method: "fmps", strength: 30, output: "array" }))[0];
  const [left, whole] = [await run(match("a", orange(16), { network: "/guided/" })), await run(match("a", orange(16), { network: file }))];
  const rightRed = (numbers) => meanOf(numbers.subarray(0, 256).filter((_, i) => i % 16 > 7));
  assert(rightRed(left) < 0.2 && rightRed(whole) > 0.6, `${rightRed(left)} and ${rightRed(whole)}`);

  const header = "{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }".padEnd(117) + "\n";
  const means = Float32Array.of(0.5, 0, -0.5);
  for (const measurement of [{ data: means, shape: [3] }, new Blob([Uint8Array.of(0x93), "NUMPY", Uint8Array.of(1, 0, 118, 0), header, means])]) {
    const solved = await run(solve(measurement, { operator: "/guided/mean.onnx" }));
    assert(Math.abs(meanOf(solved.subarray(512)) + 0.5) < 0.02, `the blue's mean is ${meanOf(solved.subarray(512))}`);
  }
}

export async function translucentPixelsSurviveEveryFormOfPicture() {
  const [want] = await model.sample({ conditions: [inpaint(translucent, mask)] });
  assert(want.data.slice(0, 12 * 64).every((byte, i) => byte === translucent.data[i]), "pixels outside the hole changed");
  assert(!same(want, translucent), "the hole was not filled");
  const blob = await toPNG(translucent);
  const address = URL.createObjectURL(blob);
  for (const form of [blob, address, Object.assign(new Image(), { src: address })]) {
    const [got] = await model.sample({ conditions: [inpaint(form, await toPNG(mask))] });
    assert(same(got, want), `${form} gave another result`);
  }
}

export async function previewsAndResultsAreInSRGB() {
  let preview;
  const onStep = ({ previews }) => ([preview] = previews);
  const tiled = await load("/tiled/");
  const hole = new ImageData(48, 32);
  hole.data.set([255, 255, 255, 255]);
  const [result] = await tiled.sample({ conditions: [inpaint("/fixtures/p3.png", hole)], steps: 2, onStep });
  for (const { data } of [preview, result]) {
    assert([200, 40, 90].every((level, i) => Math.abs(data[4 + i] - level) <= 2), `${data.slice(4, 7)}`);
  }
}

export async function aFileIsInTheFormatOfItsName() {
  const [result] = await model.sample({ conditions: [denoise("/fixtures/tagged.jpg")], onNotice() {} });
  for (const [name, type] of [["a.png", "image/png"], ["a.JPG", "image/jpeg"], ["a.tif", "image/tiff"]]) {
    const file = await toFile(result, name);
    assert(file.name === name && file.type === type && (await file.text()).includes("The author"), `${file.name}, ${file.type}`);
  }
  assert((await createImageBitmap(await toFile(result, "a.jpg"))).width === 48, "the browser must read the JPEG");
}

export async function arraysGoInAndComeOutUnclamped() {
  const known = new Float32Array(3 * 256).fill(2.345678);
  const hole = Float32Array.from({ length: 256 }, (_, i) => Number(i >= 128));
  const [result] = await model.sample({ conditions: [inpaint(known, hole)], output: "array" });
  assert(result instanceof Float32Array && result.length === 768 && result[127] === known[0] && result[128] !== known[0], "inpainting");
  const small = { data: known.subarray(4, 4 + 3 * 16), shape: [3, 4, 4] };
  const [large] = await model.sample({ conditions: [upscale(small)], strength: 100, output: "array" });
  const mean = large.reduce((a, b) => a + b) / large.length;
  assert(Math.abs(mean - known[0]) < 0.1, `upscaling gave a mean of ${mean}`);
}

export async function oneAndTwoChannelModelsRun() {
  for (const channels of [1, 2]) {
    const other = await load(`/channels${channels}/`);
    const level = new Float32Array(channels * 256).fill(0.6);
    const options = { conditions: [denoise(level)], noise: 0, strength: 30 };
    const [[array], [picture]] = [await other.sample({ ...options, output: "array" }), await other.sample(options)];
    const shown = channels === 1 ? 0.8 * 255 : Math.hypot(0.6, 0.6) * 255;
    assert(array.length === level.length && Math.abs(array[0] - 0.6) < 0.02, `${channels} channels gave ${array[0]}`);
    assert(Math.abs(picture.data[0] - shown) < 5, `${channels} channels are shown as ${picture.data[0]}`);
  }
}

export async function disposeWaitsForRunsThatWereAskedFor() {
  const other = await load("/tiny/");
  const [pictures] = await Promise.all([other.sample({ conditions: [denoise(await toPNG(mask))] }), other.dispose()]);
  assert(pictures.length === 1, "the run should finish");
}

export async function stepsAreReportedWithPreviews() {
  const steps = [];
  const pictures = await model.sample({ count: 3, steps: 4, seed: 5, onStep: (step) => steps.push(step) });
  assert(pictures.length === 3 && !same(pictures[0], pictures[1]), "it should give three different samples");
  assert(steps.map((s) => `${s.step}/${s.steps}`).join() === "1/4,2/4,3/4,4/4", "each step is reported once");
  assert(same(steps[3].previews[2], pictures[2]), "the last preview is the result");
}

export async function aHandlerMayAbortAndStartAnotherRun() {
  const controller = new AbortController();
  let next;
  let calls = 0;
  const onStep = () => {
    calls++;
    controller.abort();
    next = model.sample();
  };
  const error = await failure(model.sample({ steps: 10000, signal: controller.signal, onStep }));
  assert(error.name === "AbortError", `it failed with ${error}`);
  assert((await next).length === 1 && calls === 1, "the next run should finish, and the first fall silent");
  assert((await failure(model.sample({ signal: controller.signal }))).name === "AbortError", "an aborted signal stops a run at once");
}

export async function anAbortDoesNotWaitForAPicture() {
  const { fetch } = window;
  window.fetch = () => new Promise(() => {});
  const runs = [
    model.sample({ conditions: [denoise("endless.png")], signal: AbortSignal.timeout(20) }),
    model.train(["endless.png"], { signal: AbortSignal.timeout(20) }),
  ];
  window.fetch = fetch;
  for (const error of await Promise.all(runs.map(failure))) assert(error.name === "TimeoutError", `it failed with ${error}`);
}

export async function anSVGImageIsAPicture() {
  const image = document.createElementNS("http://www.w3.org/2000/svg", "image");
  image.setAttribute("href", URL.createObjectURL(await toPNG(orange(16))));
  await image.decode();
  const [[got], [want]] = await Promise.all([image, orange(16)].map((picture) => model.sample({ conditions: [denoise(picture)] })));
  assert(same(got, want), "it should give what its pixels do");
}

export async function aHandlerThatThrowsEndsTheRun() {
  const error = await failure(model.sample({ steps: 10000, onStep: () => assert(false, "mine") }));
  assert(error.message === "mine", `it failed with ${error}`);
}

export async function mistakesAreNamed() {
  const using = (condition) => () => model.sample({ conditions: [condition] });
  for (const [code, message, attempt] of [
    ["model", /absent\/model.json.*404/, () => load("/absent/")],
    ["model", /HTML page/, () => load("/html/")],
    ["model", /cut short/, () => load("/half/")],
    ["model", /no-data\/model.onnx.data.*404/, () => load("/no-data/")],
    ["input", /folder's URL/, () => load()],
    ["input", /device must be auto, gpu or cpu, but is "webgpu"/, () => load("/tiny/", { device: "webgpu" })],
    ["input", /no option "onprogress"/, () => load("/tiny/", { onprogress() {} })],
    ["input", /must be an AbortSignal/, () => model.sample({ signal: new AbortController() })],
    ["input", /options of deblur must be an object/, async () => deblur(mask, 1)],
    ["input", /options of upscale must be an object/, async () => upscale(mask, 4)],
    ["input", /one ImageData/, () => toPNG([mask, orange(3)])],
    ["input", /must end in .png/, () => toFile(mask, "a.gif")],
    ["input", /few decode TIFF/, using(denoise("/fixtures/scan-16.tif"))],
    ["input", /takes no label/, () => model.sample({ label: 3 })],
    ["input", /must be a Float32Array/, using(denoise(new Float64Array(768)))],
    ["input", /100 numbers are not 3 channels/, using(denoise(new Float32Array(100)))],
    ["input", /has shape \[3 16 16\] but 100 numbers/, using(denoise({ data: new Float32Array(100), shape: [3, 16, 16] }))],
    ["input", /unknown key "stpes"/, () => model.sample({ stpes: 3 })],
    ["input", /"steps" must be a whole number/, () => model.sample({ steps: 2.5 })],
    ["input", /"seed" must be a whole number that is not negative/, () => model.sample({ seed: -1 })],
    ["input", /"strength" cannot be NaN/, () => model.sample({ strength: NaN })],
    ["input", /"onstep" cannot be a function/, () => model.sample({ onstep() {} })],
    ["input", /conditions must be a list/, () => model.sample({ conditions: denoise(mask) })],
    ["input", /upscale: unknown key "sigma"/, using(upscale(mask, { sigma: 1 }))],
    ["input", /either sigma or kernel/, using(deblur(mask, { sigma: 1, kernel: mask }))],
    ["input", /the mask is 4x4 but the picture is 16x16/, using(inpaint(mask, orange(4)))],
    ["input", /^the mask is missing$/, using(inpaint(mask))],
    ["input", /the picture \/absent.png could not be read.*404/, using(denoise("/absent.png"))],
    ["input", /the picture could not be read/, using(denoise(new Blob(["hello"])))],
  ]) {
    const error = await failure(attempt());
    assert(error instanceof FmpsError && error.code === code && message.test(error.message), `${message}: got ${error.code}, ${error}`);
  }
}
