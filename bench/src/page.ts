// The benchmark's page. bench/main.go calls run, and so does the button.

import { messageOf } from "../../site/src/api/errors.js";
import { measure } from "./measure.js";
import { header, row } from "./table.js";
import type { Workload } from "./workload.js";

/** Regular expressions that choose among the rows, as in "faces guided", and among the engines. */
export interface Choice {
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

/** Yields the table piece by piece, as Markdown. It throws at the end if any engine failed. */
export async function* run(choice: Choice): AsyncGenerator<string> {
  const [rows, engines] = [new RegExp(choice.rows, "i"), new RegExp(choice.engines, "i")];
  yield header(await adapterName(), engines);
  const failures: string[] = [];
  let checked = 0;
  for (const workload of (await (await fetch("/workloads/workloads.json")).json()) as Workload[]) {
    for (const work of ["forward", "guided"] as const) {
      if (!rows.test(`${workload.name} ${work}`)) continue;
      const results = await measure(workload, work, engines);
      if (results.size > 0) yield row(workload, work, results);
      for (const [engine, result] of results) {
        if (result instanceof Error) failures.push(`${engine} failed on ${workload.name}, ${work}: ${result.message}`);
        else checked++;
      }
    }
  }
  if (failures.length > 0) throw new Error(failures.join("\n"));
  if (checked === 0) throw new Error("no row and engine match the choice");
  yield `\nAll ${checked} outputs matched PyTorch's.\n`;
}

/** Adds lines of Markdown to the page. */
function show(text: string, table: HTMLTableElement, notes: HTMLElement): void {
  for (const line of text.split("\n").filter((line) => line && !line.startsWith("| ---"))) {
    if (!line.startsWith("|")) {
      notes.append(`${line} `);
      continue;
    }
    const cells = table.insertRow();
    for (const cell of line.split("|").slice(1, -1)) cells.insertCell().textContent = cell;
  }
}

const [start, copy] = document.querySelectorAll("button");
const [table, notes, progress] = [
  document.querySelector("table"),
  document.querySelector("output"),
  document.querySelector("progress"),
];
if (start && copy && table && notes && progress) {
  let markdown = "";
  copy.onclick = () => navigator.clipboard.writeText(markdown);
  start.onclick = async () => {
    const query = new URLSearchParams(location.search);
    [start.disabled, progress.hidden] = [true, false];
    markdown = table.textContent = notes.textContent = "";
    try {
      for await (const text of run({ rows: query.get("rows") ?? "", engines: query.get("engines") ?? "" })) {
        markdown += text;
        show(text, table, notes);
      }
    } catch (error) {
      notes.append(messageOf(error));
    }
    [start.disabled, progress.hidden] = [false, true];
  };
}
