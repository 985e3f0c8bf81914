// The studio inside <fmps-demo>. Its document has one sheet, and is not stored.

import { SETTINGS } from "../studio/attributes.js";
import { EditorDocument } from "../studio/document.js";
import type { Report } from "../studio/events.js";
import { Setup, type Offer } from "../studio/setup.js";
import { Studio } from "../studio/studio.js";

export async function studioFor(demo: HTMLElement, root: ShadowRoot, report: Report, model: Offer): Promise<Studio> {
  const [task, src, mask, hints] = ["task", "src", "mask", "hints"].map((name) => demo.getAttribute(name) ?? undefined);
  const setup = new Setup(new EditorDocument(), "embed", task ?? "generate", model);
  const studio = new Studio(root, setup.document, report, demo.hasAttribute("scrubber"));
  studio.caution.textContent = model.outline.credit;
  try {
    await studio.show(setup, { src, mask: setup.task.paint === "hints" ? hints : mask });
    // These may have changed meanwhile.
    studio.alt = demo.getAttribute("alt") ?? undefined;
    studio.settings = Object.fromEntries(SETTINGS.map((name) => [name, demo.getAttribute(name) ?? ""]));
    return studio;
  } catch (error) {
    studio.dispose();
    throw error;
  }
}
