// The figure of "How it works": train a flow on a cloud of points, and then steer it.

import { whereItRuns } from "../studio/status.js";
import { adopt, button, h } from "../studio/dom.js";
import { asFmpsError, expect } from "../api/errors.js";
import type { Report } from "../studio/events.js";
import type { Model } from "../api/model.js";
import type { TrainProgress } from "../api/protocol.js";
import { oneOf } from "../studio/choices.js";
import { fingerButton, followHand, KEYBOARD_HELP } from "../studio/hand.js";
import type { Point } from "../studio/marks.js";
import layout from "../studio/studio.css";
import { CLOUDS, REACH, scattered } from "./clouds.js";
import styles from "./figure.css";
import { Flow, GUIDED } from "./flow.js";
import { Plot } from "./plot.js";
import { Target, type Place } from "./target.js";

type Method = keyof typeof GUIDED;

const METHODS = Object.keys(GUIDED) as Method[];
const PLAY_MS = 2500;

function choices(label: string, names: string[], onChoose: (name: string) => void): HTMLElement {
  const buttons = oneOf(names.map((name) => button(name, onChoose.bind(null, name))));
  return h("div", { className: "row tools", role: "group", ariaLabel: label }, ...buttons);
}

export class Figure {
  readonly #stage = new Plot(720, {
    role: "application",
    tabIndex: 0,
    ariaLabel: `The plane. Draw a cloud, or after training move the condition. ${KEYBOARD_HELP}`,
  });
  readonly #panels = new Map(
    (["plain", ...METHODS] as const).map((name) => [
      name,
      new Plot(360, { role: "img", ariaLabel: `Samples by ${name}` }),
    ]),
  );
  readonly #train = button("Train", () => void this.run(), { className: "primary" });
  readonly #status = h("p", { role: "status" });
  readonly #loss = h("p", { className: "note" });
  readonly #lost = h("p", { className: "note" });
  readonly #time = h("input", { type: "range", min: "0", max: "1", step: "0.01", value: "1", name: "time" });
  readonly #strength = h("input", { type: "range", min: "0", max: "2", step: "0.05", value: "1", name: "strength" });
  readonly #steering = h("div", { className: "column", hidden: true });
  readonly element = h("div", { className: "studio figure" });
  readonly #target = new Target();
  readonly #guided = new Map<Method, Float32Array[]>();
  #cloud = Object.values(CLOUDS)[0]?.() ?? [];
  #flow: Flow | undefined;
  #job: AbortController | undefined;
  #asked = 0;
  #playing = 0;

  constructor(
    root: ShadowRoot,
    readonly untrained: Model,
    readonly report: Report,
  ) {
    expect(
      untrained.channels === 2 && untrained.width * untrained.height === 1,
      'the task "explain" needs a model of points, such as examples/plane/',
    );
    adopt(root, layout + styles);
    const panels = [...this.#panels].map(([name, { canvas }]) =>
      h("figure", {}, canvas, h("figcaption", { className: "note" }, name)),
    );
    this.#steering.append(
      choices("Condition", ["Line", "Point"], (name) => {
        this.#target.isLine = name === "Line";
        this.#steer();
      }),
      h("div", { className: "panels" }, ...panels),
      this.#lost,
      h("div", { className: "row" }, h("label", { className: "slider" }, "Strength", this.#strength)),
      h(
        "div",
        { className: "row" },
        h("label", { className: "slider" }, "Noise to data", this.#time),
        button("Play", this.#play.bind(this)),
      ),
    );
    const left = [
      choices("Cloud", Object.keys(CLOUDS), this.#choose.bind(this)),
      this.#stage.canvas,
      h("div", { className: "row" }, this.#train, fingerButton("Drag with a finger", this.#stage.canvas)),
      this.#status,
      this.#loss,
    ];
    this.element.append(h("div", { className: "panes" }, h("div", { className: "column" }, ...left), this.#steering));
    this.#listen();
    requestAnimationFrame(this.#draw.bind(this));
  }

  begin(): void {
    this.#train.focus({ preventScroll: true });
    void this.run();
  }

  /** Frees what was trained. The figure can still train again. */
  dispose(): void {
    cancelAnimationFrame(this.#playing);
    this.#job?.abort();
    void this.#flow?.model.dispose();
    this.#flow = undefined;
    this.#guided.clear();
    this.#steering.hidden = true;
    this.#status.textContent = this.#loss.textContent = "";
  }

  /** Trains from scratch on the cloud. */
  async run(): Promise<void> {
    this.dispose();
    const { signal } = (this.#job = new AbortController());
    const start = performance.now();
    const onStep = ({ step, steps, loss }: TrainProgress): void => {
      if (step % 20 > 0) return;
      this.#loss.textContent = `Step ${step} of ${steps}, loss ${loss.toFixed(2)}. ${whereItRuns(this.untrained)}`;
      this.report("progress", { phase: "train", step, steps });
    };
    try {
      expect(this.#cloud.length > 0, "Draw a cloud first.");
      this.#status.textContent = "Training…";
      this.#draw();
      this.#flow = await Flow.train(this.untrained, this.#cloud, onStep, signal);
      this.#status.textContent = `Trained in ${((performance.now() - start) / 1000).toFixed(0)} s. Now drag the orange handles.`;
      this.#steering.hidden = false;
      this.#play();
      this.#steer();
    } catch (error) {
      if (!signal.aborted) this.#fail(error);
    }
  }

  #listen(): void {
    const placeOf = ({ x, y }: Point): Place => [REACH * (2 * x - 1), REACH * (1 - 2 * y)];
    const drag = (to: Point): void => {
      if (this.#flow) {
        this.#target.dragTo(placeOf(to));
        this.#steer();
      } else {
        this.#cloud.push(...Array.from({ length: 6 }, () => scattered(...placeOf(to))).flat());
        this.#draw();
      }
    };
    const press = (at: Point): void => {
      if (this.#flow) this.#target.grab(placeOf(at));
      else this.dispose(); // The cloud is about to change under any training.
      drag(at);
    };
    followHand(this.#stage.canvas, {
      press,
      drag,
      hover: () => undefined,
      lift: () => undefined,
      cancel: () => undefined,
    });
    // The plots take their colours from the page, and figure.css makes any change of those a transition.
    this.#stage.canvas.ontransitionend = this.#draw.bind(this);
    this.#strength.oninput = this.#steer.bind(this);
    this.#time.oninput = () => {
      cancelAnimationFrame(this.#playing);
      this.#draw();
    };
  }

  #choose(name: string): void {
    this.dispose();
    this.#cloud = CLOUDS[name]?.() ?? [];
    this.#status.textContent = this.#cloud.length > 0 ? "Now train." : "Draw on the plane, and then train.";
    this.#draw();
  }

  /** However fast the reader drags, one round runs at a time, and the last is for where they stopped. */
  #steer(): void {
    this.#draw();
    if (this.#asked++ === 0) void this.#sampleUntilCurrent();
  }

  async #sampleUntilCurrent(): Promise<void> {
    try {
      for (let answered = 0; answered !== this.#asked;) {
        answered = this.#asked;
        const [flow, condition, strength] = [this.#flow, this.#target.condition(), this.#strength.valueAsNumber];
        const paths = flow ? await Promise.all(METHODS.map((method) => flow.guide(method, condition, strength))) : [];
        if (flow !== this.#flow) continue;
        for (const [i, method] of METHODS.entries()) this.#guided.set(method, paths[i] ?? []);
        const lost = METHODS.filter((_, i) => paths[i]?.length === 0).join(" and ");
        this.#lost.textContent = lost && `With ${lost}, the particles overshoot so far that they leave the plane.`;
        this.#draw();
      }
      if (this.#flow)
        this.report("result", {
          pictures: [],
          paths: { plain: this.#flow.paths, ...Object.fromEntries(this.#guided) },
        });
    } catch (error) {
      this.#fail(error);
    }
    this.#asked = 0;
  }

  #play(): void {
    const start = performance.now() - (matchMedia("(prefers-reduced-motion: reduce)").matches ? PLAY_MS : 0);
    const frame = (): void => {
      this.#time.valueAsNumber = (performance.now() - start) / PLAY_MS;
      this.#draw();
      if (this.#time.valueAsNumber < 1) this.#playing = requestAnimationFrame(frame);
    };
    cancelAnimationFrame(this.#playing);
    frame();
  }

  #draw(): void {
    const [flow, progress] = [this.#flow, this.#time.valueAsNumber];
    const scene = { cloud: this.#cloud, target: flow && this.#target, progress };
    this.#stage.draw({ ...scene, paths: flow?.paths, field: flow?.fieldAt(progress) });
    for (const [name, plot] of this.#panels)
      plot.draw({ ...scene, jumps: name !== "plain", paths: name === "plain" ? flow?.paths : this.#guided.get(name) });
  }

  #fail(thrown: unknown): void {
    const error = asFmpsError(thrown);
    this.#status.textContent = error.message;
    this.report("error", error);
  }
}
