/** The settings that the studio has a field for, and `<fmps-demo>` an attribute. */
export const SETTINGS = ["prompt", "factor", "sigma", "seed", "steps", "strength", "noise", "method"] as const;
