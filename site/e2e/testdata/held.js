// Notes what a page has taken and not given back. It runs before the page's own scripts.

const [bitmaps, addresses, canvases] = [[], new Set(), []];

/** Has each call of a function noted, with its result. */
function watch(owner, name, note) {
  const noted = (result, args) => (note(result, ...args), result);
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => noted(Reflect.apply(original, self, args), args),
    construct: (original, args) => noted(Reflect.construct(original, args), args),
  });
}

watch(globalThis, "createImageBitmap", (made) => made.then((bitmap) => bitmaps.push(bitmap)));
watch(globalThis, "OffscreenCanvas", (canvas) => canvases.push(new WeakRef(canvas)));
watch(URL, "createObjectURL", (address) => addresses.add(address));
watch(URL, "revokeObjectURL", (_, address) => addresses.delete(address));

/** A bitmap that is closed, or sent to the worker, has no width. */
globalThis.held = () => ({
  bitmaps: bitmaps.filter(({ width }) => width > 0).length,
  addresses: addresses.size,
  canvases: canvases.filter((canvas) => canvas.deref()).length,
});
