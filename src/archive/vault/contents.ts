/** What is in a vault's folder now: which files could be notes, and which names are free. It follows no link. */

import type { Dirent } from 'node:fs';
import { join, posix } from 'node:path';
import { errorCode } from '../../base/errors.ts';
import { listEntries } from '../../base/files.ts';
import { firstFreeName, nameKey } from '../names.ts';
import { noteName, vaultName } from './names.ts';
import type { Vault } from './vault.ts';

const FILES_FOLDER = '_files';

export function isUnreadable(error: unknown): boolean {
  // The last is also for a name that is not UTF-8.
  return ['EACCES', 'EPERM', 'ENOENT'].includes(errorCode(error) ?? '');
}

/** Every path is relative to the vault, with `/`. */
export class VaultContents {
  /** Where pictures and files are copied to. */
  readonly filesFolder: string;
  readonly markdownFiles: string[] = [];
  /** By `nameKey`, as are `#folders`. */
  readonly #taken = new Set<string>();
  readonly #folders = new Map<string, string>();

  constructor(private readonly vault: Vault) {
    this.#walk('');
    this.filesFolder = this.#usableFolder(FILES_FOLDER, new Set());
  }

  /** A folder for a space, which may be one that the user has made, but none of `claimed`. */
  folderFor(title: string, claimed: string[]): string {
    return this.#usableFolder(vaultName(title), new Set([this.filesFolder, ...claimed].map(nameKey)));
  }

  /** Reserves a free name for a new note. */
  newNote(folder: string, title: string): string {
    const wanted = posix.join(folder, noteName(title));
    const path = firstFreeName(wanted, (candidate) => !this.#taken.has(nameKey(candidate)));
    this.#taken.add(nameKey(path));
    return path;
  }

  #usableFolder(wanted: string, claimed: Set<string>): string {
    const isUsable = (key: string) => !claimed.has(key) && (this.#folders.has(key) || !this.#taken.has(key));
    const name = firstFreeName(wanted, (candidate) => isUsable(nameKey(candidate)));
    return this.#folders.get(nameKey(name)) ?? name;
  }

  /** Hidden folders are no part of a vault: `.trash` holds deleted notes, and `.git` old ones. */
  #walk(folder: string): void {
    for (const entry of this.#list(folder)) {
      if (entry.name.startsWith('.')) continue;
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      this.#taken.add(nameKey(path));
      if (entry.isFile() && path.endsWith('.md')) this.markdownFiles.push(path);
      if (!entry.isDirectory() || this.vault.isArchive(path)) continue;
      this.#folders.set(nameKey(path), path);
      this.#walk(path);
    }
  }

  #list(folder: string): Dirent[] {
    try {
      return listEntries(join(this.vault.root, folder));
    } catch (error) {
      const mayHoldNotes =
        !folder || [...this.vault.notes.values()].some(({ path }) => path.startsWith(`${folder}/`));
      if (mayHoldNotes || !isUnreadable(error)) throw error;
      return [];
    }
  }
}
