// What a document holds. It is all plain data, which the page stores as it is.

import type { Size } from "./canvas.js";
import type { FileRef } from "./files.js";
import type { Mark } from "./marks.js";

export interface Picture {
  readonly file: FileRef;
  /** Of the file that it is, or that it was made from. */
  readonly name: string;
  /** An array of numbers has none. */
  readonly size: Size | undefined;
  /** The model that made it, if one did. */
  readonly model?: string;
}

/** What a run is given. */
export interface Input {
  readonly picture?: Picture | undefined;
  readonly marks: readonly Mark[];
}

/** A picture in the history: one that was opened, or a result. */
export interface Entry {
  readonly picture: Picture;
  readonly thumbnail: FileRef;
  readonly run?: Run;
}

export interface Run {
  readonly task: string;
  readonly input: Input;
  readonly seed: number;
  /** Is the same for the results of one click. */
  readonly group: string;
  /** Whether the input's picture lies under the result. */
  readonly restores: boolean;
}

/** An input, and the result that is shown beside it. Each example has one, and so has the user's own work. */
export interface Sheet extends Input {
  readonly result?: Entry | undefined;
  /** The pictures that were opened together, if there were several. */
  readonly batch?: readonly Picture[] | undefined;
  readonly alt?: string | undefined;
  /** Is set until the input is changed. */
  readonly asGiven?: boolean;
}

export interface Timeline {
  past: Sheet[];
  now: Sheet;
  future: Sheet[];
}

/** Settings by name, as they are typed. */
export type Values = Readonly<Record<string, string>>;

/** Where the user is. With no example it is their own work, if they have any. With no model, each task has its best. */
export interface Place {
  readonly task: string;
  readonly example?: number | undefined;
  readonly model?: string | undefined;
}

export interface State {
  place: Place;
  sheets: Map<string, Timeline>;
  /** The oldest first. */
  entries: Entry[];
  settings: Map<string, Values>;
  /** The user's own model, by path. */
  folder: Map<string, FileRef>;
}

export function emptyState(): State {
  return { place: { task: "" }, sheets: new Map(), entries: [], settings: new Map(), folder: new Map() };
}

function filesOfInput({ picture, marks }: Input): (FileRef | undefined)[] {
  return [picture?.file, ...marks.map((mark) => ("file" in mark ? mark.file : undefined))];
}

function filesOfEntry({ picture, thumbnail, run }: Entry): (FileRef | undefined)[] {
  return [picture.file, thumbnail, ...(run ? filesOfInput(run.input) : [])];
}

export function filesOfSheet(sheet: Sheet): (FileRef | undefined)[] {
  const { result, batch = [] } = sheet;
  return [...filesOfInput(sheet), ...(result ? filesOfEntry(result) : []), ...batch.map(({ file }) => file)];
}

export function filesOf({ sheets, entries, folder }: State): Set<FileRef> {
  const everySheet = [...sheets.values()].flatMap(({ past, now, future }) => [...past, now, ...future]);
  const files = [...everySheet.flatMap(filesOfSheet), ...entries.flatMap(filesOfEntry), ...folder.values()];
  return new Set(files.filter((file) => file !== undefined));
}

export const bytesOf = (state: State): number => [...filesOf(state)].reduce((sum, { bytes }) => sum + bytes, 0);

export const hasWork = ({ entries, sheets }: State): boolean =>
  entries.length > 0 || [...sheets.values()].some(({ past, future }) => past.length + future.length > 0);
