// What the figure asks of the engine.

import type { Condition } from "../api/conditions.js";
import { asFmpsError } from "../api/errors.js";
import { load, type Model } from "../api/model.js";
import type { TrainProgress } from "../api/protocol.js";
import { REACH } from "./clouds.js";
import type { Scene } from "./plot.js";

/** Each guided method, with the strength that the reader's slider multiplies. */
export const GUIDED = { "fmps-gradient": 4, "fmps-free": 14, fmps: 12 } as const;

const PARTICLES = { count: 160, steps: 60, output: "path" } as const;
const GRID = 15;
const FIELDS = 10;

export class Flow {
  private constructor(
    readonly model: Model,
    readonly paths: Float32Array[],
    readonly fields: NonNullable<Scene["field"]>[],
  ) {}

  static async train(
    untrained: Model,
    cloud: number[],
    onStep: (progress: TrainProgress) => void,
    signal: AbortSignal,
  ): Promise<Flow> {
    const model = await load(
      await untrained.train(Float32Array.from(cloud), { steps: 1100, batch: 256, rate: 0.01, onStep, signal }),
    );
    try {
      const along = (i: number): number => REACH * ((2 * i + 1) / GRID - 1);
      const places = Float32Array.from({ length: 2 * GRID ** 2 }, (_, i) =>
        along(i % 2 ? Math.floor(i / 2 / GRID) : (i / 2) % GRID),
      );
      const fields = Array.from({ length: FIELDS }, async (_, i) => ({
        places,
        velocities: await model.velocity(places, 1 - i / FIELDS),
      }));
      const [paths, ...all] = await Promise.all([model.sample({ ...PARTICLES, signal }), ...fields]);
      signal.throwIfAborted(); // The fields take no signal.
      return new Flow(model, paths, all);
    } catch (error) {
      await model.dispose();
      throw error;
    }
  }

  fieldAt(progress: number): Scene["field"] {
    return this.fields[Math.min(Math.floor(progress * FIELDS), FIELDS - 1)];
  }

  /** Returns no paths if the run diverges. */
  async guide(method: keyof typeof GUIDED, condition: Condition, strength: number): Promise<Float32Array[]> {
    try {
      return await this.model.sample({
        ...PARTICLES,
        conditions: [condition],
        method,
        strength: strength * GUIDED[method],
      });
    } catch (error) {
      if (asFmpsError(error).message.includes("lower the strength")) return [];
      throw error;
    }
  }
}
