// Writes results as a Markdown table.

import type { Result, Results } from "./measure.js";
import type { EngineName } from "./protocol.js";
import type { Work, Workload } from "./workload.js";

const COLUMNS = [
  "Workload",
  "Work",
  "Time, ms",
  "Faster by",
  "On wasm, ms",
  "GFLOP/s",
  "Load, s",
  "Dispatches",
  "GPU memory, MB",
  "Host, ms",
];

const ON_WEBGPU: EngineName[] = ["FMPS", "jax-js", "onnxruntime-web"];

const line = (cells: string[]): string => `| ${cells.join(" | ")} |\n`;
const short = (x: number): string => (x >= 100 ? x.toFixed(0) : x.toPrecision(x >= 10 ? 3 : 2));

export function header(adapter: string, engines: RegExp): string {
  const legend = `Adapter: ${adapter}. Cells with slashes are ${ON_WEBGPU.filter((engine) => engines.test(engine)).join(" / ")}.\n\n`;
  return legend + line(COLUMNS) + line(COLUMNS.map(() => "---"));
}

export function row(workload: Workload, work: Work, results: Results): string {
  const figure = (engine: EngineName, key: keyof Result): number => {
    const result = results.get(engine);
    return result === undefined || result instanceof Error ? NaN : result[key];
  };
  const text = (x: number, format = short): string => (Number.isFinite(x) ? format(x) : "-");
  const each = (key: keyof Result, format = short): string =>
    ON_WEBGPU.filter((engine) => results.has(engine))
      .map((engine) => text(figure(engine, key), format))
      .join(" / ");

  const ours = figure("FMPS", "time");
  const peers = ON_WEBGPU.slice(1)
    .filter((engine) => results.has(engine))
    .map((engine) => figure(engine, "time"));
  return line([
    workload.name,
    work,
    each("time"),
    text(Math.min(...peers) / ours, (ratio) => `${ratio.toFixed(1)}x`),
    text(figure("onnxruntime-web, wasm", "time")),
    text(((work === "guided" ? 2 : 1) * workload.flops) / ours / 1e6),
    each("load", (milliseconds) => (milliseconds / 1000).toFixed(1)),
    each("dispatches", (count) => count.toFixed(0)),
    each("peakBytes", (bytes) => (bytes / 1e6).toFixed(0)),
    text(figure("FMPS", "hostTime")),
  ]);
}
