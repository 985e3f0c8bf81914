// Files in and out.

import { button, h } from "./dom.js";

export function save(file: Blob, name: string): void {
  const link = h("a", { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => {
    URL.revokeObjectURL(link.href);
  }, 60_000);
}

/** Returns a button, with the file input that it opens. */
export function picker(
  label: string,
  onPick: (files: File[]) => void,
  properties: Partial<HTMLInputElement>,
): HTMLElement {
  const input = h("input", { type: "file", hidden: true, ...properties });
  input.onchange = () => {
    if (input.files?.length) onPick([...input.files]);
    input.value = ""; // The same file may be picked again.
  };
  return h("span", {}, button(label, input.click.bind(input)), input);
}

export function acceptDrops(target: HTMLElement, onDrop: (data: DataTransfer) => void): void {
  target.addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  target.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault(); // The browser would leave the page for the file.
    onDrop(event.dataTransfer);
  });
}

/** Lists a dropped folder's files, each named by its path inside it. */
export async function filesIn(entry: FileSystemEntry, path = ""): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((entry as FileSystemFileEntry).file.bind(entry));
    return [new File([file], path)];
  }
  const [reader, files] = [(entry as FileSystemDirectoryEntry).createReader(), [] as File[]];
  for (let batch; (batch = await new Promise<FileSystemEntry[]>(reader.readEntries.bind(reader))).length > 0;) {
    for (const inner of batch) files.push(...(await filesIn(inner, path ? `${path}/${inner.name}` : inner.name)));
  }
  return files;
}
