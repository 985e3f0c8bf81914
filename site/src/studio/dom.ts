type Tags = HTMLElementTagNameMap;

/** Makes an element. A string child stays text. */
export function h<T extends keyof Tags>(
  tag: T,
  properties: Partial<Tags[T]> = {},
  ...children: (Node | string)[]
): Tags[T] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function button(
  label: string,
  onclick: () => void,
  properties: Partial<HTMLButtonElement> = {},
): HTMLButtonElement {
  return h("button", { type: "button", onclick, ...properties }, label);
}

const sheets = new Map<string, CSSStyleSheet>();

/** Styles a root, once however often it is asked. Unlike a style element, this needs no exception in a Content-Security-Policy. */
export function adopt(root: ShadowRoot | Document, css: string): void {
  const sheet = sheets.get(css) ?? new CSSStyleSheet();
  if (!sheets.has(css)) sheet.replaceSync(css);
  sheets.set(css, sheet);
  root.adoptedStyleSheets = [...new Set([...root.adoptedStyleSheets, sheet])];
}

/** Says what is being done until some work has ended, and then any error. */
export type Attempt = (doing: string, work: Promise<unknown>) => void;
