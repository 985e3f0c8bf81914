// What the tests can do in any page. It runs before the page's own scripts.

const within = (root) => [...root.querySelectorAll("*")].flatMap((element) => [element, ...(element.shadowRoot ? within(element.shadowRoot) : [])]);

/** Searches shadow roots too. */
globalThis.all = (selector) => within(document).filter((element) => element.matches(selector));
globalThis.one = (selector) => globalThis.all(selector).find((element) => element.checkVisibility() || element.matches("input, select"));
globalThis.labelled = (text) => globalThis.all("button, summary").findLast((element) => element.checkVisibility() && (element.ariaLabel ?? element.textContent).startsWith(text));

globalThis.until = async (find, seconds = 120) => {
  for (const end = Date.now() + 1000 * seconds; Date.now() < end; await new Promise((resolve) => setTimeout(resolve, 40))) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`waited in vain for ${find}, with the status "${globalThis.one("[role=status]")?.textContent}"`);
};

/** Looks at a point of the painting surface, from 0 to 1 across and down. */
globalThis.isPainted = (x, y) => {
  const surface = globalThis.one("[role=application]");
  return surface.getContext("2d").getImageData(x * surface.width, y * surface.height, 1, 1).data[3] > 0;
};

// While a test aims at an element, a click that misses it does nothing, and one that hits ends the aiming.
for (const type of ["pointerdown", "click"]) {
  const check = (event) => {
    if (!globalThis.aim) return;
    if (event.composedPath().includes(globalThis.aim)) globalThis.aim = type === "click" ? undefined : globalThis.aim;
    else (event.preventDefault(), event.stopImmediatePropagation());
  };
  addEventListener(type, check, true);
}

globalThis.saved = [];
HTMLAnchorElement.prototype.click = function () {
  globalThis.saved.push(this.href);
  globalThis.savedName = this.download;
};

globalThis.longTasks = [];
new PerformanceObserver((list) => globalThis.longTasks.push(...list.getEntries().map(({ duration }) => duration))).observe({ type: "longtask" });

globalThis.heard = [];
for (const type of ["progress", "load", "result", "error"]) {
  const note = ({ target, detail }) => target.localName === "fmps-demo" && globalThis.heard.push(`${type} ${detail.phase ?? detail.code ?? ""}`.trim());
  document.addEventListener(type, note, true);
}
