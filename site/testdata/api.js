// Tests of the JavaScript API. api_test.go calls each export in Chromium, and one that throws fails.

import { colorize, deblur, denoise, FmpsError, inpaint, load, toPNG, upscale } from "/docs/fmps.js";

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
  const faces = await load(new URL("/docs/models/faces64", location.href), { onProgress: (p) => reports.push(p) });
  const { file, loaded, total } = reports.at(-1);
  assert(file === "model.onnx" && loaded === total && total > 1e6, JSON.stringify(reports.at(-1)));
  assert(faces.name === "faces64" && faces.width === 64 && faces.adapter.includes("swiftshader"), JSON.stringify(faces));
  await faces.dispose();
  assert(/disposed/.test((await failure(faces.sample())).message), "a disposed model must say so");
}

export async function loadTakesPickedFiles() {
  const files = ["model.json", "model.onnx"].map(async (name) => new File([await (await fetch(`/tiny/${name}`)).blob()], name));
  const picked = await load(await Promise.all(files));
  assert(same((await picked.sample())[0], (await model.sample())[0]), "it is the same model");
  assert(/model.onnx is not among/.test((await failure(load([await files[0]]))).message), "a missing file must be named");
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
    ["input", /unknown key "stpes"/, () => model.sample({ stpes: 3 })],
    ["input", /"steps" must be a whole number/, () => model.sample({ steps: 2.5 })],
    ["input", /"seed" must be a whole number that is not negative/, () => model.sample({ seed: -1 })],
    ["input", /"strength" cannot be NaN/, () => model.sample({ strength: NaN })],
    ["input", /"onstep" cannot be a function/, () => model.sample({ onstep() {} })],
    ["input", /conditions must be a list/, () => model.sample({ conditions: denoise(mask) })],
    ["input", /upscale: unknown key "sigma"/, using(upscale(mask, { sigma: 1 }))],
    ["input", /either sigma or kernel/, using(deblur(mask, { sigma: 1, kernel: mask }))],
    ["input", /the mask is 4x4 but the picture is 16x16/, using(inpaint(mask, orange(4)))],
    ["input", /the mask could not be read/, using(inpaint(mask))],
    ["input", /the picture \/absent.png could not be read.*404/, using(denoise("/absent.png"))],
    ["input", /the picture could not be read/, using(denoise(new Blob(["hello"])))],
  ]) {
    const error = await failure(attempt());
    assert(error instanceof FmpsError && error.code === code && message.test(error.message), `${message}: got ${error.code}, ${error}`);
  }
}
