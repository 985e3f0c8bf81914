// <fmps-demo>. Until it is wanted it is only a cover; the studio, the engine and the model come later.

import controls from "../studio/controls.css";
import { adopt, button, h } from "../studio/dom.js";
import styles from "./element.css";
import { asFmpsError, FmpsError } from "../api/errors.js";
import type { DemoEventMap, Report } from "../studio/events.js";
import { ModelLease } from "../api/lease.js";
import type { Model } from "../api/model.js";
import type { Device } from "../api/protocol.js";
import { SETTINGS } from "../studio/attributes.js";
import { requireDevice } from "../api/support.js";

/** A change to one of these sets the demo up afresh. */
const STRUCTURE = ["model", "device", "task", "src", "mask", "hints", "scrubber"];
const REFLECTED = ["model", "device", "task", "src", "mask", "hints", "alt", "poster", "loading"] as const;

/** What takes the cover's place. */
interface View {
  readonly element: HTMLElement;
  settings?: Record<string, string>;
  alt?: string | undefined;
  fail?(error: unknown): void;
  begin(): void;
  run(): Promise<void>;
  dispose(): void;
}

/** A server has no HTMLElement, and must still be able to import this. */
const Base = (globalThis as Partial<typeof globalThis>).HTMLElement ?? (Object as unknown as typeof HTMLElement);

export class FmpsDemo extends Base {
  static readonly observedAttributes = [...REFLECTED, "scrubber", ...SETTINGS];

  declare model: string | null;
  declare device: Device | null;
  declare task: string | null;
  declare src: string | null;
  declare mask: string | null;
  declare hints: string | null;
  declare alt: string | null;
  declare poster: string | null;
  declare loading: string | null;

  static {
    for (const name of REFLECTED) {
      Object.defineProperty(this.prototype, name, {
        get(this: HTMLElement) {
          return this.getAttribute(name);
        },
        set(this: HTMLElement, value: string | null | undefined) {
          if (typeof value === "string") this.setAttribute(name, value);
          else this.removeAttribute(name);
        },
      });
    }
  }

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
  readonly #cancel = button("Cancel", this.#giveUp.bind(this));
  /** The element's own children, for when it cannot start. */
  readonly #fallback = h("slot");
  readonly #cover = h(
    "div",
    { className: "cover" },
    this.#poster,
    this.#start,
    this.#cancel,
    this.#message,
    this.#fallback,
  );
  readonly #nearby = new IntersectionObserver(
    (entries) => {
      if (entries.some((entry) => entry.isIntersecting)) void this.#open(false);
    },
    { rootMargin: "200px" },
  );
  #lease: ModelLease | undefined;
  #view: Promise<View | undefined> | undefined;
  /** The attributes that it was set up for, or "" if it is not. */
  #shown = "";
  /** Counts the changes to that, since attributes may change back while a view is being built. */
  #turn = 0;
  #isStale = false;

  constructor() {
    super();
    adopt(this.#root, controls + styles);
    // To the page's shortcuts, typing in a shadow root does not look like typing.
    for (const type of ["keydown", "keypress", "keyup"])
      this.#root.addEventListener(type, (event) => {
        event.stopPropagation();
      });
  }

  connectedCallback(): void {
    this.#updateSoon();
  }

  disconnectedCallback(): void {
    this.#updateSoon();
  }

  attributeChangedCallback(name: string, _: unknown, value: string | null): void {
    this.#updateSoon();
    void this.#view?.then((view) => {
      try {
        if (view && name === "alt") view.alt = value ?? undefined;
        if (view && SETTINGS.some((setting) => setting === name)) view.settings = { [name]: value ?? "" };
      } catch (error) {
        view?.fail?.(error);
      }
    });
  }

  /** Loads whatever is missing, and runs the task. The outcome is a `result` or an `error` event. */
  async run(): Promise<void> {
    this.#update();
    await (await this.#open(false))?.run();
  }

  /** Waiting lets several changes count as one, and makes moving the element free. */
  #updateSoon(): void {
    this.#isStale = true;
    queueMicrotask(() => {
      if (this.#isStale) this.#update();
    });
  }

  #update(): void {
    this.#isStale = false;
    const wanted = this.isConnected ? JSON.stringify(STRUCTURE.map((name) => this.getAttribute(name))) : "";
    const wasOpen = this.#view !== undefined;
    if (wanted !== this.#shown) {
      const previous = this.#lease;
      void this.#view?.then((view) => view?.dispose());
      this.#root.replaceChildren();
      this.#turn++;
      [this.#shown, this.#lease, this.#view] = [wanted, undefined, undefined];
      setTimeout(() => previous?.release()); // By then a new lease holds the same model.
    }
    this.#nearby.disconnect();
    if (wanted && !this.#view) this.#showCover(wasOpen);
  }

  #showCover(reopen: boolean): void {
    const poster = this.poster ?? this.src;
    Object.assign(this.#poster, { hidden: !poster || poster.endsWith(".npy"), alt: this.alt ?? "", loading: "lazy" });
    if (!this.#poster.hidden && poster) this.#poster.src = poster;
    [this.#start.hidden, this.#cancel.hidden, this.#fallback.hidden] = [false, true, true];
    this.#message.textContent = "";
    this.#root.replaceChildren(this.#cover);
    if (reopen || this.loading === "eager") void this.#open(false);
    else if (this.loading === "lazy") this.#nearby.observe(this);
    else requireDevice(this.device ?? "auto").catch(this.#fail);
  }

  #giveUp(): void {
    this.#turn++;
    this.#lease?.release();
    [this.#lease, this.#view] = [undefined, undefined];
    [this.#cancel.hidden, this.#message.textContent] = [true, "Cancelled."];
    this.#start.focus();
  }

  async #open(byHand: boolean): Promise<View | undefined> {
    this.#nearby.disconnect();
    const view = await (this.#view ??= this.#build());
    if (byHand) view?.begin();
    return view;
  }

  async #build(): Promise<View | undefined> {
    const [shown, turn] = [this.#shown, this.#turn];
    try {
      await Promise.resolve(); // A failure must find #view set.
      if (!shown) throw new FmpsError("input", "<fmps-demo> must be in the document to run");
      if (turn !== this.#turn) return undefined;
      if (!this.model)
        throw new FmpsError("input", '<fmps-demo> needs a model attribute, such as model="models/faces/"');
      const lease = (this.#lease ??= new ModelLease(this.model, this.device ?? "auto"));
      lease.onProgress = (progress) => {
        this.#message.textContent = `Downloading the model: ${(progress.loaded / 1e6).toFixed(1)} MB`;
        this.#report("progress", { phase: "download", ...progress });
      };
      this.#message.textContent = "Loading…";
      [this.#cancel.hidden, this.#fallback.hidden] = [false, true];
      const model = await lease.model();
      const view = await this.#viewOf(lease, model);
      if (turn !== this.#turn) {
        view.dispose();
        return undefined;
      }
      this.#root.replaceChildren(view.element);
      this.#report("load", { model });
      return view;
    } catch (error) {
      if (turn === this.#turn) {
        this.#view = undefined;
        this.#fail(error);
      }
      return undefined;
    }
  }

  async #viewOf(lease: ModelLease, model: Model): Promise<View> {
    if (this.task === "explain")
      return new (await import("../figure/figure.js")).Figure(this.#root, model, this.#report);
    return (await import("./embedded.js")).studioFor(this, this.#root, this.#report, {
      outline: model,
      lease,
      isAtHand: true,
    });
  }

  readonly #fail = (thrown: unknown): void => {
    const error = asFmpsError(thrown);
    [this.#start.hidden, this.#cancel.hidden, this.#fallback.hidden] = [error.code === "no-webgpu", true, false];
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
