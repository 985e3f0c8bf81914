// The benchmark's page. bench/main.go calls run, and so does the button.

import { messageOf } from "../../site/src/api/errors.js";
import { measure } from "./measure.js";
import { header, row } from "./table.js";
import type { Place, Workload } from "./workload.js";

/** Regular expressions that choose among the places, the rows, as in "faces guided", and the engines. */
export interface Choice {
  places: string;
  rows: string;
  engines: string;
}

async function adapterName(): Promise<string> {
  if (!("gpu" in navigator)) throw new Error("this browser has no WebGPU");
  const info = (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }))?.info;
  if (!info) throw new Error("this browser offers no WebGPU adapter");
  const name = [info.vendor, info.architecture, info.description].filter(Boolean).join(" ");
  return info.isFallbackAdapter ? `${name}, a software adapter` : name;
}

const PLACES: Record<string, Place> = {
  "CPU, 1 thread": { device: "cpu", threads: 1 },
  "CPU, 2 threads": { device: "cpu", threads: 2 },
  GPU: { device: "gpu" },
};

/** Yields the tables piece by piece, as Markdown. It throws at the end if any engine failed. */
export async function* run(choice: Choice): AsyncGenerator<string> {
  const [places, rows] = [new RegExp(choice.places, "i"), new RegExp(choice.rows, "i")];
  const engines = new RegExp(choice.engines, "i");
  const workloads = (await (await fetch("/workloads/workloads.json")).json()) as Workload[];
  const chosen = workloads
    .flatMap((workload) => (["forward", "guided"] as const).map((work) => ({ workload, work })))
    .filter(({ workload, work }) => rows.test(`${workload.name} ${work}`));
  const failures: string[] = [];
  let checked = 0;
  for (const [name, place] of Object.entries(PLACES).filter(([name]) => places.test(name))) {
    yield header(place, place.device === "gpu" ? await adapterName() : `the ${name}`, engines);
    for (const { workload, work } of chosen) {
      const results = await measure({ workload, work, place }, engines);
      if (results.size > 0) yield row({ workload, work, place }, results);
      for (const [engine, result] of results) {
        if (result instanceof Error)
          failures.push(`${engine} failed on ${workload.name}, ${work}, ${name}: ${result.message}`);
        else checked++;
      }
    }
  }
  if (failures.length > 0) throw new Error(failures.join("\n"));
  if (checked === 0) throw new Error("no place, row and engine match the choice");
  yield `\nAll ${checked} outputs matched PyTorch's.\n`;
}

/** Adds lines of Markdown to the page. */
function show(text: string, output: HTMLElement): void {
  for (const line of text.split("\n").filter((line) => line && !line.startsWith("| ---"))) {
    if (!line.startsWith("|")) {
      output.append(line, document.createElement("table"));
      continue;
    }
    const cells = output.querySelector<HTMLTableElement>("table:last-of-type")?.insertRow();
    for (const cell of line.split("|").slice(1, -1)) cells?.insertCell().append(cell);
  }
}

const [start, copy] = document.querySelectorAll("button");
const [output, progress] = [document.querySelector("main"), document.querySelector("progress")];
if (start && copy && output && progress) {
  let markdown = "";
  copy.onclick = () => navigator.clipboard.writeText(markdown);
  start.onclick = async () => {
    const query = new URLSearchParams(location.search);
    [start.disabled, progress.hidden] = [true, false];
    markdown = output.textContent = "";
    try {
      for await (const text of run({ places: "", rows: "", engines: "", ...Object.fromEntries(query) })) {
        markdown += text;
        show(text, output);
      }
    } catch (error) {
      output.append(messageOf(error));
    }
    [start.disabled, progress.hidden] = [false, true];
  };
}
