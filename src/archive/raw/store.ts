/** The raw files of one item, such as a thread or a space, and its earlier ones under `.versions/`. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  listNames,
  makeFolder,
  removeFile,
  removeFolder,
  rename,
  syncFolder,
  temporaryPath,
  writeAtomically,
} from '../../base/files.ts';
import { sha256, shortHash } from '../../base/hash.ts';
import { withoutSecrets } from '../../thread/raw/replies.ts';
import { ORIGINALS, VERSIONS } from '../layout.ts';

const VERSION_NAME = /^\d{4,}-[0-9a-f]{12}$/;

/** One copy of an item: the bytes of its raw files, by file name. */
export type RawCopy = Map<string, Buffer>;

/** The hash of each file that an item's derived files are made from, by its path in the item's folder. */
export type Inventory = Record<string, string>;

/** A file that is no longer as the item's record says. */
export interface Loss {
  path: string;
  problem: string;
}

export class RawStore {
  /** `names` are the files that a copy can have. */
  constructor(
    private readonly folder: string,
    private readonly names: readonly string[],
  ) {}

  current(): RawCopy {
    return this.#read('.');
  }

  /** Oldest first. */
  versions(): RawCopy[] {
    return this.#versionFolders().map((version) => this.#read(version));
  }

  /** Every raw file, current or earlier, by its path in the item's folder. */
  all(): RawCopy {
    const earlier = this.#versionFolders().flatMap((version) =>
      [...this.#read(version)].map(([name, bytes]) => [`${version}/${name}`, bytes] as const),
    );
    return new Map([...this.current(), ...earlier]);
  }

  /** Returns false when an intact version already holds this copy. */
  keepAsVersion(copy: RawCopy): boolean {
    const blanked = new Map([...copy].map(([name, bytes]) => [name, withTokensBlanked(bytes)]));
    const existing = this.#versionFolders();
    if (existing.some((version) => isSameCopy(this.#read(version), blanked))) return false;

    const number = Number.parseInt(existing.at(-1)?.slice(VERSIONS.length + 1) ?? '0', 10) + 1;
    const hash = sha256(Buffer.concat([...blanked.values()])).slice(0, 12);
    const staging = temporaryPath(join(this.folder, VERSIONS, 'next'));
    removeFolder(staging);
    makeFolder(staging);
    for (const [name, bytes] of blanked) writeAtomically(join(staging, name), bytes, { durable: true });
    rename(staging, join(this.folder, VERSIONS, `${String(number).padStart(4, '0')}-${hash}`));
    syncFolder(join(this.folder, VERSIONS));
    return true;
  }

  /** Puts `next` in the place of `old`, which the caller has kept as a version if it must be kept. */
  replace(old: RawCopy, next: RawCopy): void {
    // Removal comes first: after a kill in between, nothing would show that the old file is out of date.
    for (const name of old.keys()) if (!next.has(name)) removeFile(join(this.folder, name));
    for (const [name, bytes] of next) {
      if (!old.get(name)?.equals(bytes)) writeAtomically(join(this.folder, name), bytes, { durable: true });
    }
  }

  /** Returns the inventory with the new hashes of those files that matched it before. */
  blankTokens(inventory: Inventory): Inventory {
    const renewed = { ...inventory };
    for (const [path, bytes] of this.all()) {
      const blanked = withTokensBlanked(bytes);
      if (blanked.equals(bytes)) continue;
      writeAtomically(join(this.folder, path), blanked, { durable: true });
      if (inventory[path] === shortHash(bytes)) renewed[path] = shortHash(blanked);
    }
    return renewed;
  }

  #read(subfolder: string): RawCopy {
    const copy: RawCopy = new Map();
    for (const name of this.names) {
      const path = `${this.folder}/${subfolder}/${name}`;
      // Asking is far cheaper than a failed read.
      if (existsSync(path)) copy.set(name, readFileSync(path));
    }
    return copy;
  }

  #versionFolders(): string[] {
    const folder = `${this.folder}/${VERSIONS}`;
    const names = existsSync(folder) ? listNames(folder) : [];
    return names
      .filter((name) => VERSION_NAME.test(name))
      .sort()
      .map((name) => `${VERSIONS}/${name}`);
  }
}

export function inventoryOf(files: RawCopy): Inventory {
  return Object.fromEntries([...files].map(([path, bytes]) => [path, shortHash(bytes)]));
}

/** While a write is under way, `next` is what it will leave, and a file may be in either state. */
export function findLosses(recorded: Inventory, found: Inventory, next: Inventory = recorded): Loss[] {
  return Object.keys(recorded)
    .filter((path) => found[path] !== recorded[path] && found[path] !== next[path])
    .map((path) => ({ path, problem: found[path] ? 'is damaged, or older than recorded' : 'is missing' }));
}

export function isVersionPath(path: string): boolean {
  return path.startsWith(`${VERSIONS}/`);
}

/** Whether no fetch can bring the file back. */
export function isIrreplaceable(path: string): boolean {
  return isVersionPath(path) || path.startsWith(`${ORIGINALS}/`);
}

export function isSameCopy(left: RawCopy, right: RawCopy): boolean {
  return left.size === right.size && [...left].every(([name, bytes]) => right.get(name)?.equals(bytes));
}

export function toRawBytes(reply: unknown): Buffer {
  return Buffer.from(withoutSecrets(JSON.stringify(reply)));
}

/** Latin-1 leaves every other byte as it is, also in a file that is damaged. */
export function withTokensBlanked(bytes: Buffer): Buffer {
  return Buffer.from(withoutSecrets(bytes.toString('latin1')), 'latin1');
}

/** Looks at the bytes first, since nearly every file has only tokens that are blank already. */
export function holdsToken(bytes: Buffer): boolean {
  const key = 'read_write_token';
  for (let at = bytes.indexOf(key); at >= 0; at = bytes.indexOf(key, at + 1)) {
    const isBlank = /^\\*": ?(?:\\*"\\*"|null)/.test(bytes.toString('latin1', at + key.length, at + 64));
    if (!isBlank) return !withTokensBlanked(bytes).equals(bytes);
  }
  return false;
}
