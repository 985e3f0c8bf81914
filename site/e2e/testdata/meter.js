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

  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = async (...args) => {
    const result = await instantiateStreaming(...args);
    const channel = new BroadcastChannel("meter");
    // A wasm's memory never shrinks, so its size is its peak.
    channel.onmessage = () => channel.postMessage({ buffers: buffers.size, goHeap: result.instance.exports.mem.buffer.byteLength });
    return result;
  };
}
