/** The pictures and files of a thread or space as a note sees them: as copies in the vault, since Obsidian shows nothing outside it. */

import { constants, copyFileSync, lstatSync, statSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { threadId } from 'node:worker_threads';
import { makeFolder, removeFile, rename, temporaryPath } from '../../base/files.ts';
import { sha256OfFile } from '../../base/hash.ts';
import { pathOnDisk } from '../../base/paths.ts';
import type { SavedFiles } from '../../render/input.ts';
import { relativePath } from '../../render/vault/links.ts';
import type { ThreadFile } from '../../thread/model.ts';
import type { ThreadFolder } from '../folder/confined-folder.ts';
import { ASSET_FILES } from '../layout.ts';
import { copyName } from './names.ts';

interface Copy {
  /** Absolute. */
  original: string;
  /** Relative to the vault. */
  path: string;
}

/** Where each saved file would be copied to, by its path in `folder`, in composed form (NFC). */
export async function planCopies(folder: ThreadFolder, filesFolder: string): Promise<Map<string, Copy>> {
  const copies = new Map<string, Copy>();
  for (const saved of folder.pathsIn(ASSET_FILES)) {
    const original = folder.file(saved);
    if (!original) continue;
    const name = copyName(posix.basename(saved), await sha256OfFile(original));
    copies.set(saved.normalize(), { original, path: `${filesFolder}/${name}` });
  }
  return copies;
}

export class CopiedFiles implements SavedFiles {
  readonly #linked = new Set<Copy>();

  constructor(
    private readonly saved: SavedFiles,
    private readonly copies: Map<string, Copy>,
    private readonly note: string,
  ) {}

  locate(file: ThreadFile): ReturnType<SavedFiles['locate']> {
    const place = this.saved.locate(file);
    if ('missing' in place) return place;
    const copy = this.copies.get(place.path.normalize());
    if (!copy) return { missing: 'not-fetched' };
    this.#linked.add(copy);
    return { path: relativePath(this.note, copy.path) };
  }

  readText(file: ThreadFile): string | undefined {
    return this.saved.readText(file);
  }

  /** Those that were located. */
  get linked(): Copy[] {
    return [...this.#linked];
  }
}

/** Returns their paths. A copy that is there stays, since the user may have drawn on it, unless a power cut emptied it. */
export function copyInto(root: string, copies: Copy[]): string[] {
  return copies.map(({ original, path }) => {
    const target = pathOnDisk(join(root, path));
    const stats = lstatSync(target, { throwIfNoEntry: false });
    if (!stats || (stats.isFile() && stats.size === 0 && statSync(original).size > 0))
      copyAtomically(original, target);
    return posix.join(posix.dirname(path), basename(target));
  });
}

function copyAtomically(original: string, target: string): void {
  // Two workers may copy the same file for two threads.
  const temporary = temporaryPath(`${target}.${threadId}`);
  makeFolder(dirname(target));
  try {
    copyFileSync(original, temporary, constants.COPYFILE_FICLONE);
    rename(temporary, target);
  } finally {
    removeFile(temporary);
  }
}
