// Runs in the worker before its own script, and answers with what the worker holds.
{
  const buffers = new Set();
  const { createBuffer } = GPUDevice.prototype;
  const { destroy } = GPUBuffer.prototype;
  GPUDevice.prototype.createBuffer = function (descriptor) {
    const buffer = createBuffer.call(this, descriptor);
    buffers.add(buffer);
    return buffer;
  };
  GPUBuffer.prototype.destroy = function () {
    buffers.delete(this);
    destroy.call(this);
  };

  let cpuMemory = 0;
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages) {
    cpuMemory += pages << 16;
    return grow.call(this, pages);
  };

  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = async (...args) => {
    const result = await instantiateStreaming(...args);
    const channel = new BroadcastChannel("meter");
    // A wasm's memory never shrinks, so its size is its peak.
    channel.onmessage = () => channel.postMessage({ buffers: buffers.size, cpuMemory, goHeap: result.instance.exports.mem.buffer.byteLength });
    return result;
  };
}
