// "Embed this": the HTML for what is shown, and a folder in which it works.

import { h } from "../studio/dom.js";
import { blobOf, stemOf } from "../studio/files.js";
import { drawingOf, isBlank, maskOf, render } from "../studio/marks.js";
import { zipOf } from "../studio/saving.js";
import { isDrawn } from "../studio/tasks.js";
import { fetchSiteFile } from "./catalog.js";
import type { Choice } from "./choice.js";

/** Where the exported site lies, beside the author's page. */
const SITE = "fmps/";

/** A file that the demo needs. */
interface Asset {
  path: string;
  read: () => Promise<Blob>;
}

const fromSite = (name: string): Asset => ({ path: SITE + name, read: () => fetchSiteFile(name) });

const addressOf = (path: string): string => path.split("/").map(encodeURIComponent).join("/");

const modelPath = ({ offering }: Choice): string =>
  offering.address ? `${SITE}models/${offering.outline.name}/` : "my-model/";

/** What the demo starts from is the example, unless the user has changed that. */
function inputsOf({ setup, example }: Choice): { src?: Asset | undefined; mask?: Asset | undefined } {
  if (setup.sheet.asGiven) {
    const [src, mask] = [example?.src, example?.mask].map((name) =>
      name ? fromSite(`examples/${name}.png`) : undefined,
    );
    return { src, mask };
  }
  const { picture, marks } = setup.input;
  const painted = (path: string, draw: typeof maskOf): Asset | undefined =>
    isBlank(marks) ? undefined : { path, read: async () => (await draw(marks, setup.size)).convertToBlob() };
  if (isDrawn(setup.task)) return { src: painted("drawing.png", drawingOf) };
  if (!picture) return {};
  const path = picture.model ? `${stemOf(picture.name)}.png` : picture.name;
  return {
    src: { path, read: () => Promise.resolve(blobOf(picture.file)) },
    mask: painted(`${stemOf(path)}-${setup.task.paint ?? ""}.png`, setup.task.paint === "mask" ? maskOf : render),
  };
}

/** The browser's serializer keeps each value text. */
export function snippetOf(choice: Choice): string {
  const [{ setup }, { src, mask }] = [choice, inputsOf(choice)];
  const attributes = {
    model: addressOf(modelPath(choice)),
    task: setup.taskName,
    src: src && addressOf(src.path),
    [setup.task.paint === "hints" ? "hints" : "mask"]: mask && addressOf(mask.path),
    alt: setup.sheet.alt,
    ...setup.settings,
    scrubber: "",
  };
  const inert = document.implementation.createHTMLDocument(); // There the element does not come alive.
  const demo = inert.createElement("fmps-demo");
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) demo.setAttribute(name, value);
  demo.append("This demo could not be started.");
  return `${h("script", { type: "module", src: `${SITE}fmps.js` }).outerHTML}\n${demo.outerHTML}`;
}

export async function folderOf(choice: Choice): Promise<File> {
  const head = '<!doctype html>\n<meta charset="utf-8">\n<meta name="viewport" content="width=device-width">';
  const files = [new File([`${head}\n<title>Demo</title>\n${snippetOf(choice)}\n`], "index.html")];
  const library = JSON.parse(await (await fetchSiteFile("library.json")).text()) as string[];
  for (const asset of [...Object.values(inputsOf(choice)), ...library.map(fromSite)])
    if (asset) files.push(new File([await asset.read()], asset.path));
  for (const file of await choice.offering.contents()) files.push(new File([file], modelPath(choice) + file.name));
  return zipOf(files, "demo.zip");
}
