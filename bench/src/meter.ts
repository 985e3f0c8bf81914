// Watches what any engine asks of WebGPU in this worker.

export const meter = {
  dispatches: 0,
  bytes: 0,
  peakBytes: 0,
  /** While set, each dispatch has no workgroups, so that only the host's share of the time is left. */
  idle: false,
};

type Method = (this: unknown, ...args: unknown[]) => unknown;

function wrap(prototype: object, name: string, wrapper: (original: Method) => Method): void {
  Reflect.set(prototype, name, wrapper(Reflect.get(prototype, name) as Method));
}

export function watchWebGPU(): void {
  const live = new WeakSet<GPUBuffer>();

  wrap(GPUComputePassEncoder.prototype, "dispatchWorkgroups", (dispatch) => {
    return function (...counts) {
      meter.dispatches++;
      return dispatch.apply(this, meter.idle ? [0] : counts);
    };
  });

  wrap(GPUDevice.prototype, "createBuffer", (create) => {
    return function (descriptor) {
      const buffer = create.call(this, descriptor) as GPUBuffer;
      live.add(buffer);
      meter.peakBytes = Math.max(meter.peakBytes, (meter.bytes += buffer.size));
      return buffer;
    };
  });

  wrap(GPUBuffer.prototype, "destroy", (destroy) => {
    return function () {
      if (live.delete(this as GPUBuffer)) meter.bytes -= (this as GPUBuffer).size;
      return destroy.call(this);
    };
  });
}
