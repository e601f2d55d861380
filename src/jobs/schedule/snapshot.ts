import { readText, removeFile, writeIfChanged } from '../../base/files.ts';

/** Returns what puts these text files back as they are now, and removes those that are not there yet. */
export function snapshot(...paths: string[]): () => void {
  const files = paths.map((path) => ({ path, text: readText(path) }));
  return () => {
    for (const { path, text } of files) {
      if (text === undefined) removeFile(path);
      else writeIfChanged(path, text);
    }
  };
}
