// The models that the site has, as cmd/serve lists them.

import { inlined, wasmAddress } from "../api/assets.js";
import { FmpsError } from "../api/errors.js";
import { ModelLease, type ModelFolder } from "../api/lease.js";
import type { Outline } from "../api/protocol.js";

interface Listing {
  outline: Outline;
  /** The network of each guide. */
  guides: Record<string, string>;
  files: Record<string, number>;
}

export interface Offering {
  outline: Outline;
  lease: ModelLease;
  /** Its folder's URL, unless it has none. */
  address: string | undefined;
  /** Returns the size of each file that a task needs, or with no task, of all. They are named by URL. */
  files(task?: string): [string, number][];
}

export const siteFile = (name: string): string =>
  inlined(name) ?? new URL(name.split("/").map(encodeURIComponent).join("/"), document.baseURI).href;

export const isSingleFile = inlined("catalog.json") !== undefined;

export async function readCatalog(): Promise<Map<string, Offering>> {
  const response = await fetch(siteFile("catalog.json"));
  if (!response.ok)
    throw new FmpsError("model", `catalog.json could not be fetched: the server answered ${response.status}`);
  const listings = (await response.json()) as Record<string, Listing>;
  // A model whose files cannot be unpacked is left out.
  const offerings = await Promise.allSettled(Object.entries(listings).map(([name, listing]) => listed(name, listing)));
  return new Map(offerings.flatMap((one) => (one.status === "fulfilled" ? [[one.value.outline.name, one.value]] : [])));
}

async function listed(name: string, { outline, guides, files }: Listing): Promise<Offering> {
  const needed = Object.entries(files).filter(([file]) => !/\.(md|png)$/.test(file));
  const addressOf = (file: string): string => siteFile(`models/${name}/${file}`);
  const unpack = async ([file]: [string, number]): Promise<File> =>
    new File([await (await fetch(addressOf(file))).blob()], file);
  const address = isSingleFile ? undefined : addressOf("");
  return {
    outline: { ...outline, name },
    lease: new ModelLease(address ?? (await Promise.all(needed.map(unpack)))),
    address,
    files: (task) => {
      const unused = Object.entries(guides).flatMap(([guide, network]) => (task && guide !== task ? [network] : []));
      return address
        ? needed.filter(([file]) => !unused.includes(file)).map(([file, size]) => [addressOf(file), size])
        : [];
    },
  };
}

/** Loads a model that is not listed, since only then is anything known of it. */
export async function unlisted(folder: ModelFolder): Promise<Offering> {
  const lease = new ModelLease(folder);
  const model = await lease.model();
  return {
    outline: model,
    lease,
    address: typeof folder === "string" ? folder : undefined,
    files: () => [],
  };
}

let engineSize: Promise<number> | undefined;

/** Asks the server, since that depends on whether it compresses. */
export async function engineFile(): Promise<[string, number][]> {
  if (isSingleFile) return [];
  engineSize ??= fetch(wasmAddress(), { method: "HEAD" }).then(
    ({ headers }) => Number(headers.get("Content-Length")),
    () => 0,
  );
  return [[wasmAddress(), await engineSize]];
}
