// Code generated from package fmps by "go test ./site/e2e -run Constants -update". DO NOT EDIT.

export const MAX_PIXELS = 100000000;
export const MAX_SIDE = 65535;
export const DEFAULT_FACTOR = 4;

export const METHODS = [
  "dps",
  "euler",
  "flower",
  "fmps",
  "fmps-flower",
  "fmps-free",
  "fmps-free-raw",
  "fmps-gradient",
  "fmps-gradient-raw",
  "fmps-guide",
  "fmps-pnp",
  "mpgd",
  "piflow",
  "pnp",
] as const;

/** Each defaults to the model's best for the conditions. */
export interface SamplerSettings {
  /** The sampler. */
  method?: (typeof METHODS)[number];
  /** The number of sampling steps. */
  steps?: number;
  /** The step size toward the conditions. */
  strength?: number;
  /** The img2img (SDEdit) strength; 1 is pure noise. */
  start?: number;
  /** The timestep shift; above 1 favours high noise. */
  shift?: number;
  /** Noise kept per step: 0 is smooth, 1 detailed. */
  texture?: number;
}

export const SAMPLER_SETTINGS = ["method", "steps", "strength", "start", "shift", "texture"] as const;
