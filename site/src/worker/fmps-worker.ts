// The worker: it hands the page's calls to the Go engine. It is built as one classic script.

import { startEngine, type Engine } from "./engine.js";
import { messageOf } from "../api/errors.js";
import { opener, type Opener } from "./files.js";
import { readPixels } from "./pixels.js";
import { help, HELPER, offerThreads } from "./threads.js";
import type { Calls, Failure, Reply, Request, Source } from "../api/protocol.js";

interface Context<Progress> {
  engine: Engine;
  signal: AbortSignal;
  report: (progress: Progress) => void;
}

/** Where each model is from. A run may be the first to need one of its files. */
const sources = new Map<number, Source>();

const handlers: {
  [M in keyof Calls]: (args: Calls[M]["args"], context: Context<Calls[M]["progress"]>) => Promise<Calls[M]["result"]>;
} = {
  load: async ({ model, source, device }, { engine, signal, report }) => {
    const info = await engine.load({ model, device, signal, open: opener(source, report, signal) });
    sources.set(model, source);
    return info;
  },
  sample: async ({ conditions, previews, ...args }, { engine, signal, report }) => {
    const open = (source: Source | undefined): Opener => opener(source ?? [], report, signal);
    const read = conditions.map(async (c) => ({
      ...c,
      open: open(c.network?.source),
      pictures: await Promise.all(c.pictures.map(readPixels)),
    }));
    const listeners = { onStep: previews ? report : undefined, onNotice: report };
    return engine.sample({
      ...args,
      ...listeners,
      conditions: await Promise.all(read),
      open: open(sources.get(args.model)),
      signal,
    });
  },
  train: async ({ examples, ...args }, { engine, signal, report }) => {
    const read = examples instanceof Float32Array ? examples : await Promise.all(examples.map(readPixels));
    return engine.train({
      ...args,
      examples: read,
      signal,
      onStep: report,
      open: opener(sources.get(args.model) ?? [], () => undefined, signal),
    });
  },
  velocity: (args, { engine, signal }) => engine.velocity({ ...args, signal }),
  dispose: (args, { engine, signal }) => {
    sources.delete(args.model);
    return engine.dispose({ ...args, signal });
  },
  hole: async ({ mask }, { engine, signal }) => engine.hole({ mask: await readPixels(mask), signal }),
  files: ({ source }, { engine, signal }) => engine.files({ open: opener(source, () => undefined, signal), signal }),
  convert: async ({ picture, name }, { engine, signal }) =>
    engine.convert({ picture: await readPixels(picture), name, signal }),
  zip: (args, { engine, signal }) => engine.zip({ ...args, signal }),
  save: (args, { engine, signal }) => engine.save({ ...args, signal }),
  animate: (args, { engine, signal }) => engine.animate({ ...args, signal }),
};

const running = new Map<number, AbortController>();
let started: Promise<Engine>;

function reply(message: Reply): void {
  postMessage(message);
}

function start(wasm: string): Promise<Engine> {
  return new Promise((resolve) => {
    const stop = (reason: string): void => {
      reply({ type: "stopped", message: `${wasm.slice(0, 200)} ${reason}` });
    };
    startEngine(wasm, () => {
      stop("stopped, perhaps for lack of memory; load the model again");
    }).then(resolve, (error: unknown) => {
      stop(`could not be started: ${messageOf(error)}`);
    });
  });
}

async function serve<M extends keyof Calls>(id: number, method: M, args: Calls[M]["args"]): Promise<void> {
  const controller = new AbortController();
  running.set(id, controller);
  const report = (value: unknown): void => {
    reply({ type: "progress", id, value });
  };
  try {
    const value = await handlers[method](args, { engine: await started, signal: controller.signal, report });
    reply({ type: "result", id, value });
  } catch (error) {
    const { code, message } = error as Failure;
    reply({ type: "failure", id, value: { code: typeof code === "string" ? code : "worker", message } });
  } finally {
    running.delete(id);
  }
}

function receive({ data: request }: MessageEvent<Request>): void {
  if (request.type === "start") started = start(request.wasm);
  else if (request.type === "abort") running.get(request.id)?.abort();
  else void serve(request.id, request.method, request.args as Calls[keyof Calls]["args"]);
}

if (self.name === HELPER) {
  help();
} else {
  offerThreads();
  onmessage = receive;
}
