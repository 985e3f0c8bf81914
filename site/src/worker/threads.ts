// The CPU's threads, where the page is cross-origin isolated. Each helper is this same script, under another name.

export const HELPER = "fmps-thread";

/** More gain little on layers of this size, and each has its own scratch memory. */
const MOST_THREADS = 8;

type Entry = (table: number, scratch: number, first: number, last: number) => void;

interface Start {
  type: "start";
  thread: number;
  imports: WebAssembly.Imports;
  entry: string;
}

/** `jobs` has each job's routine, table, tasks and grain, and `progress` its claimed and its finished tasks. */
interface Batch {
  type: "run";
  jobs: Uint32Array;
  progress: Int32Array;
  /** Its one number is set if a routine has trapped. */
  trapped: Int32Array;
  scratch: number;
  stride: number;
}

type Message = Batch | { type: "add"; id: number; module: WebAssembly.Module } | { type: "remove"; id: number };

/** Returns the function by which one thread takes its messages. */
function thread({ thread, imports, entry }: Start): (message: Message) => void {
  const routines = new Map<number, Entry>();
  const run = ({ jobs, progress, trapped, scratch, stride }: Batch): void => {
    for (let job = 0; 4 * job < jobs.length; job++) {
      const [id = 0, table = 0, tasks = 0, grain = 0] = jobs.subarray(4 * job);
      const routine = routines.get(id); // A helper that had no memory for it leaves the job to the others.
      for (let first; routine && (first = Atomics.add(progress, 2 * job, grain)) < tasks;) {
        const count = Math.min(grain, tasks - first);
        try {
          routine(table, scratch + thread * stride, first, first + count);
        } catch {
          Atomics.store(trapped, 0, 1); // Its tasks still count as finished, or the others would wait for ever.
        }
        if (Atomics.add(progress, 2 * job + 1, count) + count === tasks) Atomics.notify(progress, 2 * job + 1);
      }
      waitFor(progress, 2 * job + 1, tasks);
    }
  };
  return (message) => {
    if (message.type === "run") run(message);
    else if (message.type === "remove") routines.delete(message.id);
    else routines.set(message.id, new WebAssembly.Instance(message.module, imports).exports[entry] as Entry);
  };
}

/** Spins first, since the other threads usually end sooner than a sleeping one wakes. */
function waitFor(counters: Int32Array, index: number, goal: number): void {
  const SPINS = 50_000;
  for (let spins = 0, seen; (seen = Atomics.load(counters, index)) < goal; spins++) {
    if (spins > SPINS) Atomics.wait(counters, index, seen);
  }
}

/** A helper that is late, or never starts, finds every task taken. So nothing ever waits for one to begin. */
export function help(): void {
  onmessage = ({ data }: MessageEvent<Start>) => {
    const take = thread(data);
    onmessage = ({ data }: MessageEvent<Message>) => {
      take(data);
    };
  };
}

/** What internal/device calls. */
interface ThreadPool {
  size: number;
  memory: WebAssembly.Memory;
  add: (id: number, module: WebAssembly.Module) => void;
  remove: (id: number) => void;
  run: (jobs: ArrayBuffer, scratch: number, stride: number) => void;
}

/** Lets Go start threads, if the browser has shared memory. The type is that of this worker's script. */
export function offerThreads(
  wanted = Math.min(navigator.hardwareConcurrency, MOST_THREADS),
  type: WorkerType = "classic",
): void {
  const fmpsStartThreads = (module: string, name: string, entry: string, maximum: number): ThreadPool | undefined => {
    try {
      const memory = new WebAssembly.Memory({ initial: 0, maximum, shared: true });
      return pool(wanted, type, memory, { type: "start", thread: 0, imports: { [module]: { [name]: memory } }, entry });
    } catch {
      return undefined; // A phone may not reserve so much, and a policy may forbid workers.
    }
  };
  if (crossOriginIsolated && wanted > 1) Object.assign(globalThis, { fmpsStartThreads });
}

function pool(size: number, type: WorkerType, memory: WebAssembly.Memory, start: Start): ThreadPool {
  const helpers = Array.from({ length: size - 1 }, (_, i) => {
    const helper = new Worker(location.href, { name: HELPER, type });
    helper.onerror = (event) => {
      event.preventDefault();
    };
    helper.postMessage({ ...start, thread: 1 + i });
    return helper;
  });
  const [own, trapped] = [thread(start), new Int32Array(new SharedArrayBuffer(4))];
  const tell = (message: Message): void => {
    for (const helper of helpers) helper.postMessage(message);
    own(message);
  };
  return {
    size,
    memory,
    add: (id, module) => {
      tell({ type: "add", id, module });
    },
    remove: (id) => {
      tell({ type: "remove", id });
    },
    run: (jobs, scratch, stride) => {
      const progress = new Int32Array(new SharedArrayBuffer(jobs.byteLength / 2));
      tell({ type: "run", jobs: new Uint32Array(jobs), progress, trapped, scratch, stride });
      if (Atomics.exchange(trapped, 0, 0)) throw new Error("a kernel trapped");
    },
  };
}
