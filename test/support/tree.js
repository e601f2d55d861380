import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';

/** The files under a folder as sorted relative paths with forward slashes. None if it is missing. */
export function listFiles(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true })
    .filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile())
    .map((path) => path.replaceAll(sep, '/'))
    .sort();
}

/** `{ path: content }` for `toEqual`. Binary files are given by their hash. */
export function snapshot(folder, { mtimes = false, only = /./ } = {}) {
  const describe = (file) => {
    const bytes = readFileSync(file);
    const content = bytes.includes(0) ? createHash('sha256').update(bytes).digest('hex') : bytes.toString();
    return mtimes ? { content, mtime: statSync(file).mtimeMs } : content;
  };
  const paths = listFiles(folder).filter((path) => only.test(path));
  return Object.fromEntries(paths.map((path) => [path, describe(join(folder, path))]));
}
