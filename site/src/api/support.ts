import { expect, FmpsError } from "./errors.js";

let offered = false;

/** Says what to do if the device cannot be had, before anything is downloaded in vain. */
export async function requireDevice(device: string): Promise<void> {
  expect(["auto", "gpu", "cpu"].includes(device), `device must be auto, gpu or cpu, but is ${JSON.stringify(device)}`);
  if (device !== "gpu") return;
  const refusal = (advice: string): FmpsError => new FmpsError("no-webgpu", `WebGPU is not available${advice}`);
  const { gpu } = navigator as Partial<Navigator>;
  if (!gpu && !isSecureContext) throw refusal(": it needs a page served over https or from localhost");
  if (!gpu) throw refusal(" in this browser; use a current Chrome, Edge, Firefox or Safari");
  offered ||= (await gpu.requestAdapter()) !== null;
  if (!offered)
    throw refusal(
      ": the browser offers no GPU adapter; turn on graphics acceleration in its settings, or update the GPU's driver",
    );
}
