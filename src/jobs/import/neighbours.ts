/** What a file's name and neighbours say about it, in a folder or a ZIP. Its format goes by content alone. */

import { ORIGINAL_NAME } from '../../archive/folder/originals.ts';
import { ORIGINALS, RAW_FILES, THREAD_JSON, VERSIONS } from '../../archive/layout.ts';
import { isStray } from '../../base/paths.ts';
import type { Input } from './input.ts';

const SEPARATOR = /[\\/]/;
const DERIVED = new Set([THREAD_JSON, 'sources.json', 'sources.md', 'conversation.md', 'report.md', 'turns']);
const BESIDE_RAW = "it is made from the raw files of an archive's thread, which are imported";
const NOT_COPIED = "it is a saved file or recovered text of an archive's thread; copy that folder to keep it";
export const HIDDEN = 'it is hidden';

/** Of the hidden names, only an archive's earlier versions hold threads. */
export function isHidden(name: string): boolean {
  return (name.startsWith('.') && name !== VERSIONS) || isStray(name);
}

export function isNamed({ path }: Pick<Input, 'path'>, name: string): boolean {
  return (
    path
      .slice(-name.length - 1)
      .toLowerCase()
      .replace(SEPARATOR, '') === name
  );
}

/** Pairs the two replies of a thread, and passes over the other files of an archive's folder. */
export function withNeighbours(inputs: Input[]): Input[] {
  const parentOf = (path: string) =>
    path.slice(0, Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\'), 0));
  const nameOf = (path: string) => path.slice(parentOf(path).length + 1);
  const firstReplies = new Map(
    inputs.filter((input) => isNamed(input, RAW_FILES.plain)).map((input) => [parentOf(input.path), input]),
  );
  const withOriginals = inputs.flatMap(({ path }) =>
    ORIGINAL_NAME.test(nameOf(path)) && nameOf(parentOf(path)) === ORIGINALS ? parentOf(path) : [],
  );
  const threadFolders = new Set([...firstReplies.keys(), ...withOriginals.map(parentOf)]);
  const spaceFolders = new Set(
    inputs.filter((input) => isNamed(input, 'space.json')).map(({ path }) => parentOf(path)),
  );
  const reasonToPassOver = (path: string): string | undefined => {
    const parent = parentOf(path);
    if (!threadFolders.has(parent)) return parent ? reasonToPassOver(parent) : undefined;
    if (DERIVED.has(nameOf(path))) return BESIDE_RAW;
    return ['assets', 'recovered.md'].includes(nameOf(path)) ? NOT_COPIED : undefined;
  };
  return inputs.filter((input) => {
    const first = isNamed(input, RAW_FILES.blocks) && firstReplies.get(parentOf(input.path));
    const parent = parentOf(input.path);
    if (nameOf(parent) === 'skills' && spaceFolders.has(parentOf(parent))) input.isSkill = true;
    if (first) first.secondReply = input;
    else input.passedOver ??= reasonToPassOver(input.path);
    return !first;
  });
}
