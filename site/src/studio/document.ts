// The owner of the state. Every change goes through it, and the views draw what it then holds.

import type { FileRef } from "./files.js";
import type { Mark } from "./marks.js";
import {
  bytesOf,
  emptyState,
  filesOfSheet,
  type Entry,
  type Input,
  type Picture,
  type Place,
  type Sheet,
  type State,
  type Timeline,
  type Values,
} from "./state.js";

/** Past this, the oldest pictures that are not in use are forgotten. */
export const MOST_BYTES = 500e6;
const MOST_UNDOS = 200;

export class EditorDocument {
  readonly listeners = new Set<() => void>();
  /** How many pictures have been forgotten for lack of room. */
  forgotten = 0;
  readonly #state: State;

  constructor(state = emptyState()) {
    this.#state = state;
  }

  get state(): Readonly<State> {
    return this.#state;
  }

  timeline(key: string): Readonly<Timeline> {
    return this.#state.sheets.get(key) ?? { past: [], now: { marks: [] }, future: [] };
  }

  sheet(key: string): Sheet {
    return this.timeline(key).now;
  }

  moveTo(place: Place): void {
    this.#state.place = place;
    this.#changed();
  }

  setValues(key: string, values: Values): void {
    this.#state.settings.set(key, { ...this.#state.settings.get(key), ...values });
    this.#changed();
  }

  setFolder(folder: Map<string, FileRef>): void {
    this.#state.folder = folder;
    this.#changed();
  }

  /** Changes a sheet in a way that Undo passes over. */
  amend(key: string, change: Partial<Sheet>): void {
    this.#state.sheets.set(key, { ...this.timeline(key), now: { ...this.sheet(key), ...change } });
    this.#changed();
  }

  /** A drawing is no longer what its description says, but a picture under a mask is. */
  mark(key: string, mark: Mark): void {
    const sheet = this.sheet(key);
    const marks = [...sheet.marks.filter(({ isHint }) => !("file" in mark) || !isHint !== !mark.isHint), mark];
    this.#edit(key, { ...sheet, marks, asGiven: false, alt: sheet.picture && sheet.alt });
  }

  /** Puts pictures in place of a sheet's. The first is shown. One of a batch stays in that. */
  use(key: string, pictures: Picture[]): void {
    const [{ batch }, [picture]] = [this.sheet(key), pictures];
    const kept = picture && batch?.includes(picture) ? batch : undefined;
    this.#edit(key, { picture, marks: [], batch: pictures.length > 1 ? pictures : kept });
  }

  record(entry: Entry): void {
    this.#state.entries.push(entry);
    this.#changed();
  }

  /**
   * Shows a new result. One that mends takes the place of the picture, unless another has been opened meanwhile, and the
   * strokes that it filled go. Any that were painted while it ran stay.
   */
  conclude(key: string, result: Entry, mended: Input | undefined): void {
    const sheet = this.sheet(key);
    if (!mended || mended.picture !== sheet.picture) {
      this.#edit(key, { ...sheet, result });
      return;
    }
    const marks = sheet.marks.filter((mark) => !mended.marks.includes(mark));
    this.#edit(key, { ...mendedBy(result, sheet), marks });
  }

  /** Shows an entry. If the sheet's picture is another fill of the same hole, this one takes its place. */
  choose(key: string, result: Entry): void {
    const sheet = this.sheet(key);
    const source = this.originOf(sheet.picture)?.run?.input;
    if (source?.marks.length && source === result.run?.input && result.picture !== sheet.picture)
      this.#edit(key, mendedBy(result, sheet));
    else this.amend(key, { result });
  }

  originOf(picture: Picture | undefined): Entry | undefined {
    return this.#state.entries.find((entry) => entry.picture === picture);
  }

  undo(key: string): void {
    const { past, now, future } = this.timeline(key);
    const before = past.at(-1);
    if (before) this.#state.sheets.set(key, { past: past.slice(0, -1), now: before, future: [now, ...future] });
    this.#changed();
  }

  redo(key: string): void {
    const { past, now, future } = this.timeline(key);
    const [after, ...rest] = future;
    if (after) this.#state.sheets.set(key, { past: [...past, now], now: after, future: rest });
    this.#changed();
  }

  #edit(key: string, sheet: Sheet): void {
    const { past, now } = this.timeline(key);
    this.#state.sheets.set(key, { past: [...past, now].slice(-MOST_UNDOS), now: sheet, future: [] });
    this.#changed();
  }

  #changed(): void {
    while (bytesOf(this.#state) > MOST_BYTES && this.#forgetOldest()) this.forgotten++;
    for (const listener of this.listeners) listener();
  }

  /** The newest entry stays, with the others of its click, since they may be about to be shown or saved. */
  #forgetOldest(): boolean {
    const { entries, sheets } = this.#state;
    const shown = [...sheets.values()].map(({ now }) => now);
    const inUse = shown.flatMap(filesOfSheet);
    const groups = [entries.at(-1), ...shown.map(({ result }) => result)].map((entry) => entry?.run?.group);
    const oldest = entries
      .slice(0, -1)
      .find(({ picture, run }) => !inUse.includes(picture.file) && !(run && groups.includes(run.group)));
    if (!oldest) return false;
    entries.splice(entries.indexOf(oldest), 1);
    const isFree = (sheet: Sheet): boolean => !filesOfSheet(sheet).includes(oldest.picture.file);
    for (const timeline of sheets.values())
      Object.assign(timeline, { past: timeline.past.filter(isFree), future: timeline.future.filter(isFree) });
    return true;
  }
}

function mendedBy(result: Entry, { picture, marks, batch }: Sheet): Sheet {
  return {
    picture: result.picture,
    marks,
    result,
    batch: batch?.map((one) => (one === picture ? result.picture : one)),
  };
}
