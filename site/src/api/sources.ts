// Turns what a caller names as a model or a network into what the worker can open.

import type { Network } from "./conditions.js";
import { expect } from "./errors.js";
import type { Source } from "./protocol.js";

function addressOf(address: string | URL): URL {
  expect(URL.canParse(address, document.baseURI), `${String(address)} is not a URL`);
  return new URL(address, document.baseURI);
}

function filesOf(given: Iterable<File>, expected: string): File[] {
  const files = Symbol.iterator in Object(given) ? [...given] : [];
  expect(files.length > 0 && files.every((file) => file instanceof File), expected);
  return files;
}

export function modelSource(folder: string | URL | Iterable<File>): Source {
  if (typeof folder !== "string" && !(folder instanceof URL))
    return filesOf(folder, "load takes a model folder's URL, or its files");
  const address = addressOf(folder);
  address.pathname = address.pathname.replace(/(\/model\.json|\/)?$/, "/");
  return address.href;
}

/** A folder stands for its guide.json. */
export function networkSource(network: Network): { source: Source; file: string } {
  if (typeof network === "string" || network instanceof URL) {
    const address = addressOf(network);
    const file = decodeURIComponent(address.pathname.slice(address.pathname.lastIndexOf("/") + 1));
    return { source: address.href, file: file || "guide.json" };
  }
  const source = filesOf(network instanceof File ? [network] : network, "a network must be a URL, or files");
  const ending = (extension: string): File | undefined =>
    source.find(({ name }) => name.toLowerCase().endsWith(extension));
  return { source, file: (ending(".json") ?? ending(".onnx"))?.name ?? "guide.json" };
}
