// The page: it chooses a task, an example and a model for the studio, and keeps them in the URL.

import controls from "../studio/controls.css";
import { adopt, button } from "../studio/dom.js";
import { FmpsError } from "../api/errors.js";
import { Studio } from "../studio/studio.js";
import { RESTORING, taskNames, TASKS } from "../studio/tasks.js";
import { acceptDrops, filesIn, picker } from "../studio/transfer.js";
import { engineFile, isSingleFile, readCatalog, siteFile, unlisted, type Offering } from "./catalog.js";
import { candidates, examplesFor, kindOf, resolve, type Choice } from "./choice.js";
import { canWorkOffline, keep, megabytes, missing, startKeeping } from "./offline.js";
import { snippet } from "./snippet.js";

function part(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

const exampleFile = (name: string | undefined): string | undefined => name && siteFile(`examples/${name}.png`);

const query = new URLSearchParams(location.search);
const choice: Choice = {
  task: query.get("task") ?? "",
  example: Number(query.get("example")),
  model: query.get("model") ?? undefined,
  pictures: new Map(),
};
let models = new Map<string, Offering>();
let exampleSettings: Record<string, string> = {};

adopt(document, controls);
const studio = new Studio(document, () => undefined, { scrubber: true, workshop: true });
const attempt = (work: Promise<unknown>): void => void work.catch(studio.fail.bind(studio));

async function show(change: Partial<Choice>, settings: Record<string, string> = {}): Promise<void> {
  const [next, before] = [{ ...choice, ...change }, studio.settings];
  if (candidates(next, models, next.task).length === 0) {
    // It opens on what one click can run.
    next.task = examplesFor({ ...next, task: "inpaint" }, models).length > 0 ? "inpaint" : "generate";
  }
  const { offering, example } = resolve(next, models);
  if (!offering) throw new FmpsError("model", "this site has no models");
  const src = next.pictures.get(kindOf(next.task))?.file ?? exampleFile(example?.src);
  await studio.show({
    lease: offering.lease,
    model: offering.outline,
    task: next.task,
    src,
    mask: exampleFile(example?.mask),
    plainMask: true,
    alt: example?.alt,
  });
  Object.assign(choice, next);
  showChoices();
  part("credit").textContent = `Model ${offering.outline.name}. ${offering.outline.credit}`;
  try {
    // An example's settings come and go with it. The user's own stay.
    const leaving = Object.entries(exampleSettings).filter(([name, value]) => before[name] === value);
    exampleSettings = example?.settings ?? {};
    studio.settings = { ...Object.fromEntries(leaving.map(([name]) => [name, ""])), ...exampleSettings, ...settings };
  } finally {
    remember();
    await stateDownloads();
  }
}

function showChoices(): void {
  const chip = (label: string, chosen: boolean, change: () => Partial<Choice>): HTMLElement =>
    button(
      label,
      () => {
        if (!chosen) attempt(show(change()));
      },
      { ariaPressed: String(chosen) },
    );
  const taskChip = (task: string): HTMLElement =>
    chip(TASKS.get(task)?.title ?? task, task === choice.task, () => ({ task, example: 0 }));
  const tasks = [...new Set([...models.values()].flatMap(({ outline }) => taskNames(outline)))].filter(
    (task) => candidates(choice, models, task).length > 0,
  );
  const { example } = resolve(choice, models);
  const withoutOwn = (): Choice["pictures"] =>
    new Map([...choice.pictures].filter(([kind]) => kind !== kindOf(choice.task)));
  const examples = examplesFor(choice, models);

  const focused = document.activeElement?.closest(".chips") && document.activeElement.textContent;
  part("restoring").replaceChildren(...tasks.filter((task) => Object.hasOwn(RESTORING, task)).map(taskChip));
  part("creating").replaceChildren(...tasks.filter((task) => !Object.hasOwn(RESTORING, task)).map(taskChip));
  part("examples").replaceChildren(
    ...examples.map((one, i) => chip(one.title, one === example, () => ({ example: i, pictures: withoutOwn() }))),
  );
  part("examples").parentElement?.toggleAttribute("hidden", examples.length < (example ? 2 : 1));
  [...document.querySelectorAll<HTMLElement>(".chips button")].find((chip) => chip.textContent === focused)?.focus();
  part("model").replaceChildren(
    new Option("best for the task", ""),
    ...[...models.keys()].map((name) => new Option(name, name, false, name === choice.model)),
  );
}

function remember(): void {
  const { offering, example } = resolve(choice, models);
  const shareable = choice.model !== undefined && offering?.address !== undefined;
  const state = {
    task: choice.task,
    ...(choice.example > 0 && { example: String(choice.example) }),
    ...(shareable && { model: choice.model ?? "" }),
  };
  history.replaceState(null, "", `?${new URLSearchParams({ ...state, ...studio.settings }).toString()}`);
  const own = choice.pictures.get(kindOf(choice.task))?.file.name;
  (part("snippet") as HTMLTextAreaElement).value = snippet({
    model: offering?.address ?? "my-model/",
    task: choice.task,
    src: own ?? exampleFile(example?.src),
    mask: exampleFile(example?.mask),
    alt: example?.alt,
    ...studio.settings,
    scrubber: "",
  });
}

async function allFiles(): Promise<[string, number][]> {
  return missing([...(await engineFile()), ...[...models.values()].flatMap((offering) => offering.files())]);
}

async function stateDownloads(): Promise<void> {
  const needed = await missing([
    ...(await engineFile()),
    ...(resolve(choice, models).offering?.files(choice.task) ?? []),
  ]);
  studio.caution = needed.length > 0 ? `The first run downloads ${megabytes(needed)}.` : "";
  const rest = await allFiles();
  const label = rest.length > 0 ? `Keep everything for offline use (${megabytes(rest)})` : "Everything works offline";
  Object.assign(part("offline"), { hidden: !canWorkOffline, textContent: label, disabled: rest.length === 0 });
}

async function keepAll(): Promise<void> {
  part("offline").textContent = "Downloading…";
  await studio.ready;
  await keep(await allFiles()).finally(stateDownloads);
}

async function useFolder(files: File[]): Promise<void> {
  studio.say("Loading the model…");
  const offering = await unlisted(files);
  const name = `${offering.outline.name} (yours)`;
  models.get(name)?.lease.release();
  models.set(name, offering);
  await show({ model: name, task: offering.outline.solves ? "solve" : "generate" });
}

studio.onChange = remember;
studio.onOpen = (file, isResult) => {
  const isDrawn = TASKS.get(choice.task)?.input === undefined;
  const task = ["generate", "prompt"].includes(choice.task) || (isResult && isDrawn) ? "inpaint" : choice.task;
  const madeBy = isResult ? resolve(choice, models).offering : undefined;
  return show({ task, pictures: new Map(choice.pictures).set(kindOf(task), { file, madeBy }) });
};
part("studio").replaceChildren(studio.element);
part("folder").append(
  picker(
    "Use your own model folder…",
    (files) => {
      attempt(useFolder(files));
    },
    { webkitdirectory: true, name: "folder" },
  ),
);
part("model").onchange = ({ target }) => {
  attempt(show({ model: (target as HTMLSelectElement).value || undefined }));
};
part("offline").onclick = () => {
  attempt(keepAll());
};
part("embed").hidden = part("how").hidden = isSingleFile;
part("copy").onclick = () => {
  attempt(
    navigator.clipboard.writeText((part("snippet") as HTMLTextAreaElement).value).then(() => {
      studio.say("The snippet is copied.");
    }),
  );
};
document.onpaste = ({ clipboardData }) => {
  const file = clipboardData?.files[0];
  if (file) studio.open(file);
};
acceptDrops(document.body, ({ items, files }) => {
  const entry = items[0]?.webkitGetAsEntry();
  if (entry?.isDirectory) attempt(filesIn(entry).then(useFolder));
  else if ([...files].some(({ name }) => name === "model.json")) attempt(useFolder([...files]));
  else if (files[0]) studio.open(files[0]);
});

async function start(): Promise<void> {
  studio.ready = startKeeping(() => void stateDownloads());
  models = await readCatalog();
  const { model, task } = choice;
  try {
    // The name stays one segment of a path, so that a link cannot lead to another site's model.
    if (model !== undefined && !models.has(model))
      models.set(model, await unlisted(new URL(`models/${encodeURIComponent(model)}/`, document.baseURI).href));
  } finally {
    await show({ model: models.has(model ?? "") ? model : undefined }, Object.fromEntries(query));
  }
  if (task && task !== choice.task) studio.say(`There is no task "${task}" here.`);
}

attempt(start());
