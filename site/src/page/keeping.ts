// Opens the page's document, stores it after each change, and says how that went.

import { messageOf } from "../api/errors.js";
import { EditorDocument, MOST_BYTES } from "../studio/document.js";
import { bytesOf, hasWork } from "../studio/state.js";
import { Store } from "./store.js";

const megabytes = (bytes: number): string => Math.ceil(bytes / 1e6).toString();

export async function openDocument(note: HTMLElement, clear: HTMLElement): Promise<EditorDocument> {
  const complain = (error: unknown): void => {
    const isFull = (error as Error).name === "QuotaExceededError";
    const reason = isFull ? "this browser has no room" : messageOf(error);
    note.textContent = `Your latest work is not stored, so save what you need before you leave: ${reason}.`;
    note.className = "failed";
  };
  const store = await Store.open().catch(complain);
  const work = new EditorDocument((await store?.load().catch(complain)) ?? undefined);

  let [isStale, isSaving, unsavedSince] = [false, false, Infinity];
  const save = async (): Promise<void> => {
    [isStale, unsavedSince] = [true, Math.min(unsavedSince, Date.now())];
    if (!store || isSaving) return;
    [isSaving, note.ariaBusy] = [true, "true"];
    try {
      while (isStale) {
        isStale = false;
        if (bytesOf(work.state) > MOST_BYTES) throw new Error(`what is in use has over ${megabytes(MOST_BYTES)} MB`);
        await store.save(work.state);
      }
      const forgotten = work.forgotten > 0 ? ` The oldest ${work.forgotten} pictures have made room.` : "";
      note.textContent = `Your work is stored on this device alone: ${megabytes(bytesOf(work.state))} of at most ${megabytes(MOST_BYTES)} MB.${forgotten}`;
      [note.className, unsavedSince] = ["note", Infinity];
    } catch (error) {
      complain(error);
    }
    [isSaving, note.ariaBusy] = [false, "false"];
  };
  work.listeners.add(() => void save());
  addEventListener("beforeunload", (event) => {
    if (Date.now() - unsavedSince > 1000 && hasWork(work.state)) event.preventDefault();
  });
  const restart = (): void => {
    [unsavedSince, onbeforeunload] = [Infinity, null];
    location.replace(location.pathname);
  };
  if (store) store.onClear = restart;
  clear.onclick = () => {
    if (!confirm("Remove all your pictures, strokes and results from this device?")) return;
    if (store) store.clear().catch(complain);
    else restart();
  };
  return work;
}
