/** A picked folder's files have their paths, and the outermost of a name is the one that is meant. */
export function pickFile(files: File[], name: string): File {
  const pathOf = (file: File): string => `/${file.webkitRelativePath || file.name}`;
  const [file] = files
    .filter((candidate) => pathOf(candidate).endsWith(`/${name}`))
    .sort((a, b) => pathOf(a).length - pathOf(b).length);
  if (!file) throw new Error(`${name} is not among the chosen files`);
  return file;
}
