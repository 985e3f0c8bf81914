// Writes results as a Markdown table.

import type { Result, Results } from "./measure.js";
import { ENGINES, type EngineName } from "./protocol.js";
import type { Job, Place } from "./workload.js";

const COLUMNS = ["Workload", "Work", "Time, ms", "Faster by", "GFLOP/s", "Load, s"];
const GPU_COLUMNS = ["Dispatches", "GPU memory, MB", "Host, ms"];

const line = (cells: string[]): string => `| ${cells.join(" | ")} |\n`;
const short = (x: number): string => (x >= 100 ? x.toFixed(0) : x.toPrecision(x >= 10 ? 3 : 2));

export function header(place: Place, name: string, engines: RegExp): string {
  const legend = `On ${name}. Cells with slashes are ${ENGINES.filter((engine) => engines.test(engine)).join(" / ")}.`;
  const columns = place.device === "gpu" ? [...COLUMNS, ...GPU_COLUMNS] : COLUMNS;
  return `\n${legend}\n\n${line(columns)}${line(columns.map(() => "---"))}`;
}

export function row({ workload, work, place }: Job, results: Results): string {
  const figure = (engine: EngineName, key: keyof Result): number => {
    const result = results.get(engine);
    return result === undefined || result instanceof Error ? NaN : result[key];
  };
  const text = (x: number, format = short): string => (Number.isFinite(x) ? format(x) : "-");
  const measured = ENGINES.filter((engine) => results.has(engine));
  const each = (key: keyof Result, format = short): string =>
    measured.map((engine) => text(figure(engine, key), format)).join(" / ");

  const ours = figure("FMPS", "time");
  const peers = measured.filter((engine) => engine !== "FMPS").map((engine) => figure(engine, "time"));
  const cells = [
    workload.name,
    work,
    each("time"),
    text(Math.min(...peers) / ours, (ratio) => `${ratio.toFixed(1)}x`),
    text(((work === "guided" ? 2 : 1) * workload.flops) / ours / 1e6),
    each("load", (milliseconds) => (milliseconds / 1000).toFixed(1)),
  ];
  if (place.device === "cpu") return line(cells);
  return line([
    ...cells,
    each("dispatches", (count) => count.toFixed(0)),
    each("peakBytes", (bytes) => (bytes / 1e6).toFixed(0)),
    text(figure("FMPS", "hostTime")),
  ]);
}
