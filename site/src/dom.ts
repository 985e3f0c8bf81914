type Tags = HTMLElementTagNameMap;

/** Makes an element. A string child stays text. */
export function h<T extends keyof Tags>(tag: T, properties: Partial<Tags[T]> = {}, ...children: (Node | string)[]): Tags[T] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function button(label: string, onclick: () => void, properties: Partial<HTMLButtonElement> = {}): HTMLButtonElement {
  return h("button", { type: "button", onclick, ...properties }, label);
}

/** Unlike a style element, this needs no exception in a Content-Security-Policy. */
export function adopt(root: ShadowRoot | Document, css: string): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
}
