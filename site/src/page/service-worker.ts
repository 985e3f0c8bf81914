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
  await cache.addAll(
    [...PAGE_FILES, "catalog.json", ...(used.some((name) => name.endsWith(".wasm")) ? ENGINE_FILES : [])].map(fresh),
  );
  for (const name of new Set(used.filter((name) => name.startsWith("models/")))) {
    await keep(cache, name, await fetch(fresh(name)));
  }
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  await Promise.all((await olderCaches()).map((key) => caches.delete(key)));
  await self.clients.claim();
}

/** Hosts call a page, a Git LFS pointer or half a file a success. None of those has the size that the catalogue gives. */
async function keep(cache: Cache, name: string, response: Response): Promise<void> {
  if (response.status !== 200 || response.headers.get("Content-Type")?.startsWith("text/html")) return;
  const [, model = "", ...path] = name.split("/").map(decodeURIComponent);
  const catalog = (await (await cache.match(`${scope}catalog.json`, { ignoreVary: true }))?.json()) as
    Catalog | undefined;
  const [size, contents] = [catalog?.[model]?.files[path.join("/")], await response.blob()];
  if (size !== undefined && size !== contents.size) return;
  // An isolated page starts no worker whose script lacks this header.
  const headers = [...response.headers].filter(([header]) => header === "cross-origin-embedder-policy");
  await cache.put(scope + name, new Response(contents, { headers }));
  for (const page of await self.clients.matchAll()) page.postMessage(name);
}

/** The network comes first, so that a new build is seen at once. The engine's names never change their meaning. */
async function answer(event: FetchEvent, name: string): Promise<Response> {
  const cache = await caches.open(CACHE);
  const kept = (): Promise<Response | undefined> => cache.match(scope + name, { ignoreVary: true });
  const isEngine = ENGINE_FILES.includes(name);
  const engine = isEngine ? await kept() : undefined;
  if (engine) return engine;
  const response = await fetch(event.request).catch(() => Response.error());
  if (isEngine || name.startsWith("models/")) {
    event.waitUntil(keep(cache, name, response.clone()).catch(() => undefined)); // A full disk must not stop a run.
  }
  return response.type === "error" || response.status >= 500 ? ((await kept()) ?? response) : response;
}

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
