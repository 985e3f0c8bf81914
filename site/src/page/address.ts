// Keeps the place and its settings in the URL.

import { SETTINGS } from "../studio/attributes.js";
import { NEAR } from "../studio/settings.js";
import type { Place, Values } from "../studio/state.js";

/** The state of each entry that the page has written. A link from elsewhere has none. */
const OURS = "fmps";

/** Returns nothing for a bare address. */
export function placeInAddress(): Place | undefined {
  const query = new URLSearchParams(location.search);
  if (location.search === "") return undefined;
  const example = query.has("example") ? Number(query.get("example")) : undefined;
  return { task: query.get("task") ?? "", example, model: query.get("model") ?? undefined };
}

/**
 * Only a link brings settings; after a reload, the document's are newer. It clears the sampler's that it leaves out, or
 * it would give another picture.
 */
export function settingsInAddress(): Values {
  if (history.state === OURS || location.search === "") return {};
  const cleared = SETTINGS.filter((name) => !NEAR.includes(name)).map((name): [string, string] => [name, ""]);
  return Object.fromEntries([...cleared, ...new URLSearchParams(location.search)]);
}

let waiting: number | undefined;

/** A new place is a step that Back undoes. Other changes wait for a pause, since Safari allows only 100 in 10 s. */
export function writeAddress({ task, example, model }: Place, settings: Values, isStep: boolean): void {
  const place = { task, ...(example !== undefined && { example: String(example) }), ...(model && { model }) };
  const query = `?${new URLSearchParams({ ...place, ...Object.fromEntries(Object.entries(settings).sort()) }).toString()}`;
  clearTimeout(waiting);
  if (query === location.search && history.state === OURS) return;
  if (isStep) history.pushState(OURS, "", query);
  else if (history.state !== OURS) history.replaceState(OURS, "", query);
  else
    waiting = setTimeout(() => {
      history.replaceState(OURS, "", query);
    }, 200);
}

export function onTravel(go: (place: Place) => void): void {
  onpopstate = () => {
    clearTimeout(waiting);
    go(placeInAddress() ?? { task: "" });
  };
}
