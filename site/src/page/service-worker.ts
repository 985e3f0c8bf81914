// Keeps what was used, for when there is no network. Each build has a cache of its own, and takes over
// only once that holds all that the last one's did. So offline, the site is always one build, whole.

declare const self: ServiceWorkerGlobalScope;
declare const BUILD: string, PAGE_FILES: string[], ENGINE_FILES: string[];
/** The server puts this before the script. It is a hash of the models, which are no part of the build. */
declare const MODELS: string;

type Catalog = Record<string, { files: Record<string, number> } | undefined>;

const { scope } = self.registration;
const PREFIX = `fmps ${scope} `; // Another site may share the origin.
const CACHE = `${PREFIX}${MODELS} ${BUILD}`;
const nameOf = (address: string): string => address.slice(scope.length).replace(/[?#].*/, "") || "index.html";
const fresh = (name: string): Request => new Request(scope + name, { cache: "no-cache" });

async function olderCaches(): Promise<string[]> {
  return (await caches.keys()).filter((key) => key.startsWith(PREFIX) && key !== CACHE);
}

async function install(): Promise<void> {
  const requests = await Promise.all((await olderCaches()).map(async (key) => (await caches.open(key)).keys()));
  const used = requests.flat().map(({ url }) => nameOf(url));
  const cache = await caches.open(CACHE);
  const own = [...PAGE_FILES, "catalog.json", ...(used.some((name) => name.endsWith(".wasm")) ? ENGINE_FILES : [])];
  await Promise.all(own.map(async (name) => keep(cache, name, await fetch(fresh(name)))));
  for (const name of new Set(used.filter((name) => name.startsWith("models/")))) {
    const response = await fetch(fresh(name));
    if (response.status !== 404) await keep(cache, name, response).catch(unlessRefused);
  }
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  await Promise.all((await olderCaches()).map((key) => caches.delete(key)));
  await self.clients.claim();
}

class Refusal extends Error {}

function unlessRefused(error: unknown): void {
  if (!(error instanceof Refusal)) throw error;
}

/** Hosts call a page, a Git LFS pointer or half a file a success. None of those has the size that the catalogue gives. */
async function keep(cache: Cache, name: string, response: Response): Promise<void> {
  if (response.status !== 200) throw new Refusal(`the server answered ${response.status} for ${name}`);
  const [, model = "", ...path] = name.split("/").map(decodeURIComponent);
  const listing = name.startsWith("models/") ? await cache.match(`${scope}catalog.json`) : undefined;
  const catalog = (await listing?.json()) as Catalog | undefined;
  const [size, contents] = [catalog?.[model]?.files[path.join("/")], await response.blob()];
  if ((contents.type.startsWith("text/html") && !name.endsWith(".html")) || (size ?? contents.size) !== contents.size)
    throw new Refusal(`the server sent something else for ${name}`);
  // It is a new response, since a navigation refuses one that was redirected.
  const headers = [...response.headers].filter(([header]) => /^(cross-origin-|content-security-)/.test(header));
  await cache.put(scope + name, new Response(contents, { headers }));
  for (const page of await self.clients.matchAll()) page.postMessage(name);
}

/** How long a kept file waits for the network, and how long a network that took longer is then passed over, in ms. */
const [PATIENCE, DISTRUST] = [2500, 30_000];
let lastHang = -Infinity;

/** The network comes first, so that a new build is seen at once. The engine's names never change their meaning. */
async function answer(event: FetchEvent, name: string): Promise<Response> {
  const cache = await caches.open(CACHE);
  const kept = (await cache.match(scope + name)) ?? (await cache.match(`${scope}${name}.html`)); // Some hosts drop that.
  const isEngine = ENGINE_FILES.includes(name);
  if (kept && (isEngine || Date.now() - lastHang < DISTRUST)) return kept;
  const fetching = fetch(event.request).catch(() => Response.error());
  const timeout = new Promise<undefined>((resolve) => kept && setTimeout(resolve, PATIENCE));
  const response = await Promise.race([fetching, timeout]);
  if (!response) lastHang = Date.now();
  if (!response || response.type === "error" || response.status >= 400) return kept ?? fetching;
  if (isEngine || name.startsWith("models/")) {
    event.waitUntil(keep(cache, name, response.clone()).catch(() => undefined)); // A full disk must not stop a run.
  }
  return response;
}

/** Returns why some files could not be kept, or else "". */
async function keepAll(addresses: string[]): Promise<string> {
  try {
    await self.clients.claim();
    const cache = await caches.open(CACHE);
    for (const name of addresses.map(nameOf)) await keep(cache, name, await fetch(fresh(name)));
    return "";
  } catch (error) {
    const { name, message } = error as Error;
    return name === "QuotaExceededError" ? "this browser has no more room for the site" : message;
  }
}

self.onmessage = (event) => {
  event.waitUntil(keepAll(event.data as string[]).then((failure) => event.ports[0]?.postMessage(failure)));
};
self.oninstall = (event) => {
  event.waitUntil(install());
};
self.onactivate = (event) => {
  event.waitUntil(activate());
};
self.onfetch = (event) => {
  const { method, url, headers } = event.request;
  if (method === "GET" && url.startsWith(scope) && !headers.has("Range")) event.respondWith(answer(event, nameOf(url)));
};

export {};
