import { SAMPLER_SETTINGS } from "../api/constants.js";

/** The settings that the studio has a field for, and `<fmps-demo>` an attribute. */
export const SETTINGS = [
  "prompt",
  "factor",
  "sigma",
  "seed",
  "noise",
  "guidance",
  "label",
  ...SAMPLER_SETTINGS,
] as const;
