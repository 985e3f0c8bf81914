import { h } from "../studio/dom.js";

/** Returns the HTML that embeds a demo. The browser's serializer keeps each value text. */
export function snippet(attributes: Record<string, string | undefined>): string {
  const inert = document.implementation.createHTMLDocument(); // There the element does not come alive.
  const demo = inert.createElement("fmps-demo");
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) demo.setAttribute(name, value);
  return `${h("script", { type: "module", src: new URL("fmps.js", document.baseURI).href }).outerHTML}\n${demo.outerHTML}`;
}
