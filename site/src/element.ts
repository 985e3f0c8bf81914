// <fmps-demo>. Until it is wanted it is only a cover; the studio, the engine and the model come later.

import controls from "./controls.css";
import { adopt, button, h } from "./dom.js";
import styles from "./element.css";
import { asFmpsError, FmpsError } from "./errors.js";
import type { DemoEventMap, Report } from "./events.js";
import { ModelLease } from "./shared.js";
import type { Studio } from "./studio/studio.js";
import { requireWebGPU } from "./support.js";

const SETTINGS = ["prompt", "seed", "steps", "strength", "method", "factor", "sigma", "noise"];

/** A server has no HTMLElement, and must still be able to import this. */
const Base = (globalThis as Partial<typeof globalThis>).HTMLElement ?? (Object as unknown as typeof HTMLElement);

export class FmpsDemo extends Base {
  static readonly observedAttributes = ["model", "task", "src", "mask", "alt", "poster", "loading", "scrubber", ...SETTINGS];

  declare addEventListener: (<K extends keyof DemoEventMap>(
    type: K,
    listener: (event: DemoEventMap[K]) => void,
    options?: boolean | AddEventListenerOptions,
  ) => void) &
    HTMLElement["addEventListener"];

  readonly #root = this.attachShadow({ mode: "open" });
  readonly #poster = h("img");
  readonly #start = button("Try it", () => void this.#open(true), { className: "primary" });
  readonly #message = h("p", { role: "status" });
  readonly #cover = h("div", { className: "cover" }, this.#poster, this.#start, this.#message);
  readonly #nearby = new IntersectionObserver(
    (entries) => {
      if (entries.some((entry) => entry.isIntersecting)) void this.#open(false);
    },
    { rootMargin: "200px" },
  );
  #lease: ModelLease | undefined;
  #studio: Promise<Studio | undefined> | undefined;
  /** The attributes that it was set up for, or "" if it is not. */
  #shown = "";

  constructor() {
    super();
    adopt(this.#root, controls + styles);
  }

  // Waiting lets several changes count as one, and makes moving the element free.
  connectedCallback(): void {
    queueMicrotask(() => {
      this.#update();
    });
  }

  disconnectedCallback(): void {
    this.connectedCallback();
  }

  attributeChangedCallback(): void {
    this.connectedCallback();
  }

  /** Loads whatever is missing, and runs the task. The outcome is a `result` or an `error` event. */
  async run(): Promise<void> {
    this.#update();
    await (await this.#open(false))?.run();
  }

  #update(): void {
    const wanted = this.isConnected ? JSON.stringify(FmpsDemo.observedAttributes.map((name) => this.getAttribute(name))) : "";
    if (wanted === this.#shown) return;
    const wasOpen = this.#studio !== undefined;
    const previous = this.#lease;
    void this.#studio?.then((studio) => studio?.stop());
    this.#nearby.disconnect();
    [this.#shown, this.#lease, this.#studio] = [wanted, undefined, undefined];
    if (wanted) this.#showCover(wasOpen);
    setTimeout(() => previous?.release()); // By then a new lease holds the same model.
  }

  #showCover(reopen: boolean): void {
    const poster = this.getAttribute("poster") ?? this.getAttribute("src");
    Object.assign(this.#poster, { hidden: !poster || poster.endsWith(".npy"), alt: this.getAttribute("alt") ?? "", loading: "lazy" });
    if (!this.#poster.hidden && poster) this.#poster.src = poster;
    this.#start.hidden = false;
    this.#message.textContent = "";
    this.#root.replaceChildren(this.#cover);
    if (reopen || this.getAttribute("loading") === "eager") void this.#open(false);
    else if (this.getAttribute("loading") === "lazy") this.#nearby.observe(this);
    else requireWebGPU().catch(this.#fail);
  }

  async #open(byHand: boolean): Promise<Studio | undefined> {
    this.#nearby.disconnect();
    const studio = await (this.#studio ??= this.#build());
    if (byHand) studio?.begin();
    return studio;
  }

  async #build(): Promise<Studio | undefined> {
    const shown = this.#shown;
    const attribute = (name: string): string | undefined => this.getAttribute(name) ?? undefined;
    try {
      await Promise.resolve(); // A failure must find #studio set.
      const folder = attribute("model");
      if (!folder) throw new FmpsError("input", '<fmps-demo> needs a model attribute, such as model="models/faces/"');
      const lease = (this.#lease ??= new ModelLease(folder));
      lease.onProgress = (progress) => {
        this.#message.textContent = `Downloading the model: ${(progress.loaded / 1e6).toFixed(1)} MB`;
        this.#report("progress", { phase: "download", ...progress });
      };
      this.#message.textContent = "Loading…";
      const [model, { Studio }] = await Promise.all([lease.model(), import("./studio/studio.js")]);
      const studio = new Studio(this.#root, this.#report, { scrubber: this.hasAttribute("scrubber"), settings: false });
      studio.settings = Object.fromEntries(SETTINGS.map((name) => [name, attribute(name) ?? ""]));
      await studio.show({ lease, model, task: attribute("task") ?? "generate", src: attribute("src"), mask: attribute("mask"), alt: attribute("alt") });
      if (shown !== this.#shown) return undefined;
      this.#root.replaceChildren(studio.element);
      this.#report("load", { model });
      return studio;
    } catch (error) {
      if (shown === this.#shown) {
        this.#studio = undefined;
        this.#fail(error);
      }
      return undefined;
    }
  }

  readonly #fail = (thrown: unknown): void => {
    const error = asFmpsError(thrown);
    this.#start.hidden = error.code === "no-webgpu";
    this.#message.textContent = error.message;
    this.#report("error", error);
  };

  readonly #report: Report = (type, detail) => {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  };
}

declare global {
  interface HTMLElementTagNameMap {
    "fmps-demo": FmpsDemo;
  }
}

if ("customElements" in globalThis && !customElements.get("fmps-demo")) customElements.define("fmps-demo", FmpsDemo);
