// The benchmark's page. bench/main.go calls run, and so does the button.

import { messageOf } from "../../site/src/errors";
import { measure } from "./measure";
import { header, row } from "./table";
import type { Workload } from "./workload";

/** Regular expressions that choose among the rows, as in "faces guided", and among the engines. */
export interface Choice {
  rows: string;
  engines: string;
}

async function adapterName(): Promise<string> {
  const info = (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }))?.info;
  if (!info) throw new Error("this browser offers no WebGPU adapter");
  const name = [info.vendor, info.architecture, info.description].filter(Boolean).join(" ");
  return info.isFallbackAdapter ? `${name}, a software adapter` : name;
}

/** Yields the table piece by piece, and then any failures. It throws if one is FMPS's. */
export async function* run({ rows, engines }: Choice): AsyncGenerator<string> {
  yield header(await adapterName());
  const failures: string[] = [];
  for (const workload of (await (await fetch("/workloads/workloads.json")).json()) as Workload[]) {
    for (const work of ["forward", "guided"] as const) {
      if (!new RegExp(rows).test(`${workload.name} ${work}`)) continue;
      const results = await measure(workload, work, new RegExp(engines));
      yield row(workload, work, results);
      for (const [engine, result] of results) {
        if (result instanceof Error) failures.push(`${engine} failed on ${workload.name}, ${work}: ${result.message}\n`);
      }
    }
  }
  yield failures.length > 0 ? `\n${failures.join("")}` : "\nEvery output matched PyTorch's.\n";
  if (failures.some((failure) => failure.startsWith("FMPS"))) throw new Error("FMPS failed");
}

const [start, copy] = document.querySelectorAll("button");
const table = document.querySelector("pre");
if (start && copy && table) {
  copy.onclick = () => navigator.clipboard.writeText(table.textContent);
  start.onclick = async () => {
    [start.disabled, table.textContent] = [true, ""];
    try {
      for await (const text of run({ rows: "", engines: "" })) table.append(text);
    } catch (error) {
      table.append(messageOf(error));
    }
    start.disabled = false;
  };
}
