// The workloads, as tools/make_workloads.py writes them.

/** File names are within the folder. A tensor's file holds float32. */
export interface Workload {
  name: string;
  folder: string;
  /** Whether it can be sampled. If not, the gradient of its output's length stands in for a guided step. */
  isFlow: boolean;
  /** Of one forward pass. */
  flops: number;
  /** The same network in one file, with this workload's shapes fixed. */
  fixed: string;
  /** That in the operators that jax-js has. */
  plain: string;
  /** The files beside model.onnx that hold its weights. */
  weights: string[];
  inputs: { name: string; shape: number[]; whole: boolean; file: string }[];
  forward: string;
  guided: string;
}

export type Work = "forward" | "guided";

/** Where the work is done: on WebGPU, or on so many of the CPU's threads. */
export type Place = { device: "gpu" } | { device: "cpu"; threads: number };

export interface Job {
  workload: Workload;
  work: Work;
  place: Place;
}

export interface Input {
  name: string;
  shape: number[];
  whole: boolean;
  data: Float32Array<ArrayBuffer>;
}

/** Does the work so many times, and returns its output if that is once. */
export type Runner = (times: number) => Promise<ArrayLike<number>>;

/** The first input is the sample. */
export type Engine = (job: Job, inputs: [Input, ...Input[]]) => Promise<Runner>;

export async function download(workload: Workload, file: string): Promise<Blob> {
  const response = await fetch(`/workloads/${workload.folder}/${file}`);
  if (!response.ok) throw new Error(`${response.url}: the server answered ${response.status}`);
  return response.blob();
}

export async function readTensor(workload: Workload, file: string): Promise<Float32Array<ArrayBuffer>> {
  return new Float32Array(await (await download(workload, file)).arrayBuffer());
}

/** Makes a runner of work that is done once at a time. */
export function repeated(once: () => Promise<ArrayLike<number>>): Runner {
  return async (times) => {
    for (let i = 1; i < times; i++) await once();
    return once();
  };
}
