// The models that the site has, as cmd/serve lists them.

import { inlined, wasmAddress, workerAddress } from "../api/assets.js";
import { call } from "../api/connection.js";
import { FmpsError } from "../api/errors.js";
import { ModelLease } from "../api/lease.js";
import { pickFile } from "../api/picked.js";
import type { Outline } from "../api/protocol.js";
import type { Offer } from "../studio/setup.js";

interface Listing {
  outline: Outline;
  /** The network of each guide. */
  guides: Record<string, string>;
  files: Record<string, number>;
}

/** A file's URL and its size, which is 0 if it is not known. */
export type Download = [address: string, bytes: number];

export interface Offering extends Offer {
  /** Its folder's URL, unless it has none. */
  address: string | undefined;
  /** Returns what a task needs, or with no task, what all do. It returns nothing if that is not known yet. */
  downloads(task?: string): Download[] | undefined;
  /** Finds that out. */
  survey(): Promise<void>;
  /** Returns its files, each named by its path. */
  contents(): Promise<File[]>;
}

/** A model of more bytes than this is downloaded only for a run. */
const SMALL = 10e6;

export const siteFile = (name: string): string =>
  inlined(name) ?? new URL(name.split("/").map(encodeURIComponent).join("/"), document.baseURI).href;

export const isSingleFile = inlined("catalog.json") !== undefined;

export async function fetchSiteFile(name: string): Promise<Blob> {
  const response = await fetch(siteFile(name));
  if (!response.ok)
    throw new FmpsError("model", `${name} could not be fetched: the server answered ${response.status}`);
  return response.blob();
}

export async function readCatalog(): Promise<Map<string, Offering>> {
  const listings = JSON.parse(await (await fetchSiteFile("catalog.json")).text()) as Record<string, Listing>;
  // A model whose files cannot be unpacked is left out.
  const offerings = await Promise.allSettled(Object.entries(listings).map(([name, listing]) => listed(name, listing)));
  return new Map(offerings.flatMap((one) => (one.status === "fulfilled" ? [[one.value.outline.name, one.value]] : [])));
}

function fetchModel(name: string, files: string[]): Promise<File[]> {
  return Promise.all(files.map(async (file) => new File([await fetchSiteFile(`models/${name}/${file}`)], file)));
}

async function listed(name: string, { outline, guides, files }: Listing): Promise<Offering> {
  const needed = Object.entries(files).filter(([file]) => !/\.(md|png)$/.test(file));
  const contents = (): Promise<File[]> =>
    fetchModel(
      name,
      needed.map(([file]) => file),
    );
  const address = isSingleFile ? undefined : siteFile(`models/${name}/`);
  return {
    outline: { ...outline, name },
    lease: new ModelLease(address ?? (await contents())),
    isAtHand: needed.reduce((sum, [, bytes]) => sum + bytes, 0) < SMALL,
    address,
    downloads: (task) => {
      const unused = Object.entries(guides).flatMap(([guide, network]) => (task && guide !== task ? [network] : []));
      const used = address ? needed.filter(([file]) => !unused.includes(file)) : [];
      return used.map(([file, bytes]) => [siteFile(`models/${name}/${file}`), bytes]);
    },
    survey: () => Promise.resolve(),
    contents,
  };
}

/** Loads a folder under models/ that is not listed, since only then is anything known of it. */
export async function unlisted(name: string): Promise<Offering> {
  // The name stays one segment of a path, so that a link cannot lead to another site's model.
  const address = new URL(`models/${encodeURIComponent(name)}/`, document.baseURI).href;
  const lease = new ModelLease(address);
  let files: string[] | undefined;
  const list = async (): Promise<string[]> => (files ??= await call("files", { source: address }));
  return {
    outline: { ...(await lease.model()), name },
    lease,
    isAtHand: true,
    address,
    downloads: () => files?.map((file) => [siteFile(`models/${name}/${file}`), 0]),
    survey: () => list().then(() => undefined),
    contents: async () => fetchModel(name, await list()),
  };
}

/** Loads the user's own folder. Its contents are only the files that the model uses. */
export async function own(picked: File[]): Promise<Offering> {
  const lease = new ModelLease(picked);
  const model = await lease.model();
  return {
    outline: { ...model, name: `${model.name} (yours)` },
    lease,
    isAtHand: true,
    address: undefined,
    downloads: () => [],
    survey: () => Promise.resolve(),
    contents: async () =>
      (await call("files", { source: picked })).map((name) => new File([pickFile(picked, name)], name)),
  };
}

let engineSize: Promise<number> | undefined;

/** Asks the server, since the size depends on whether it compresses. */
export async function engineDownloads(): Promise<Download[]> {
  if (isSingleFile) return [];
  engineSize ??= fetch(wasmAddress(), { method: "HEAD", signal: AbortSignal.timeout(3000) }).then(
    ({ headers }) => Number(headers.get("Content-Length")),
    () => 0,
  );
  return [
    [wasmAddress(), await engineSize],
    [workerAddress(), 0],
  ];
}
