/* global Go, fs */
importScripts("wasm_exec.js");

// The request is synchronous so that output keeps its order, and all arrives before the exit code.
fs.writeSync = (_, bytes) => {
  const request = new XMLHttpRequest();
  request.open("POST", "output", false);
  request.send(bytes.slice());
  return bytes.length;
};

onunhandledrejection = (event) => reportError(event.reason);

onmessage = async ({ data: argv }) => {
  const go = new Go();
  go.argv = argv;
  go.exit = (code) => postMessage(code);
  const { instance } = await WebAssembly.instantiateStreaming(fetch("program.wasm"), go.importObject);
  await go.run(instance);
};
