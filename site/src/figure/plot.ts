// One square view of the plane.

import { h } from "../studio/dom.js";
import { contextOf } from "../studio/canvas.js";
import { REACH } from "./clouds.js";
import type { Place, Target } from "./target.js";

export interface Scene {
  cloud: readonly number[];
  target?: Target | undefined;
  /** Each particle's x and y after each step. */
  paths?: Float32Array[] | undefined;
  /** The share of their steps that the particles have taken. */
  progress: number;
  /** Set where the paths jump about, so that whole trails would hide all else. */
  jumps?: boolean;
  field?: { places: Float32Array; velocities: Float32Array } | undefined;
}

const ORANGE = "#e8590c";

export class Plot {
  readonly canvas: HTMLCanvasElement;
  readonly #pen: OffscreenCanvasRenderingContext2D;

  constructor(side: number, properties: Partial<HTMLCanvasElement>) {
    this.canvas = h("canvas", { width: side, height: side, ...properties });
    this.#pen = contextOf(this.canvas);
  }

  draw({ cloud, target, paths = [], progress, jumps, field }: Scene): void {
    const [pen, half] = [this.#pen, this.canvas.width / 2];
    const { color: ink, accentColor: accent } = getComputedStyle(this.canvas);
    pen.reset();
    pen.setTransform(half / REACH, 0, 0, -half / REACH, half, half);
    pen.lineCap = pen.lineJoin = "round";

    this.#strokes(
      ink,
      0.16,
      0.05,
      pairsOf(cloud).map((point) => [point, point]),
    );
    if (field) this.#strokes(ink, 0.5, 0.012, arrows(field));
    const trails = paths.map((path) => pairsOf(path).slice(0, Math.max(1, Math.round((progress * path.length) / 2))));
    this.#strokes(accent, 0.18, 0.012, jumps ? trails.map((trail) => trail.slice(-3)) : trails);
    this.#strokes(
      accent,
      1,
      0.08,
      trails.map((trail) => [...trail.slice(-1), ...trail.slice(-1)]),
    );
    if (!target) return;
    const [from = [0, 0], to] = target.handles;
    if (to)
      this.#strokes(ORANGE, 1, 0.025, [
        [-50, 50].map((u) => [from[0] + u * (to[0] - from[0]), from[1] + u * (to[1] - from[1])]),
      ]);
    this.#strokes(ORANGE, 1, 0.035, target.handles.map(ring));
  }

  /** A stroke that goes nowhere is a dot. */
  #strokes(colour: string, opacity: number, width: number, strokes: number[][][]): void {
    const pen = Object.assign(this.#pen, { strokeStyle: colour, globalAlpha: opacity, lineWidth: width });
    pen.beginPath();
    for (const stroke of strokes) {
      for (const [i, [x = 0, y = 0]] of stroke.entries()) {
        if (i === 0) pen.moveTo(x + 1e-4, y);
        else pen.lineTo(x, y);
      }
    }
    pen.stroke();
  }
}

/** A handle is hollow, since the particles gather under it. */
function ring([x, y]: Place): number[][] {
  return Array.from({ length: 25 }, (_, i) => [
    x + 0.26 * Math.cos((i * Math.PI) / 12),
    y + 0.26 * Math.sin((i * Math.PI) / 12),
  ]);
}

function pairsOf(numbers: ArrayLike<number>): number[][] {
  return Array.from({ length: numbers.length / 2 }, (_, i) => [numbers[2 * i] ?? 0, numbers[2 * i + 1] ?? 0]);
}

/** Sampling runs against the velocity, so the arrows do too. Long ones are shortened. */
function arrows({ places, velocities }: NonNullable<Scene["field"]>): number[][][] {
  const all = pairsOf(velocities);
  return pairsOf(places).map(([x = 0, y = 0], i) => {
    const [u = 0, v = 0] = all[i] ?? [];
    const scale = -0.3 / (1.5 + Math.hypot(u, v));
    const [dx, dy] = [scale * u, scale * v];
    const tip = [x + dx, y + dy];
    const barb = (side: number): number[] => [x + 0.7 * dx + side * dy, y + 0.7 * dy - side * dx];
    return [[x, y], tip, barb(0.2), tip, barb(-0.2)];
  });
}
