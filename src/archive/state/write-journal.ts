import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { appendPrivately, listNames, makeFolder, readText } from '../../base/files.ts';
import { isRunning } from '../../base/lock.ts';
import type { Archive } from '../archive.ts';
import { JOURNALS } from '../layout.ts';

/**
 * Each writing process names here the folders that `batch_state.json` may be wrong about, until it has
 * saved that file. So a run trusts the state and still notices what a killed or concurrent run did.
 */
export class WriteJournal {
  readonly #directory: string;
  readonly #own = String(process.pid);
  /** The journals whose folders our next save covers: our own, and those of dead processes that we read. */
  readonly #covered = new Set<string>();

  constructor(archive: Archive) {
    this.#directory = archive.path(JOURNALS);
  }

  add(folder: string): void {
    this.#covered.add(this.#own);
    makeFolder(this.#directory);
    appendPrivately(join(this.#directory, this.#own), `${folder}\n`);
  }

  /** The folders that dead processes named, each returned once, and those that living ones have named. */
  read(): { abandoned: string[]; active: string[] } {
    const folders = { abandoned: [] as string[], active: [] as string[] };
    for (const name of listNames(this.#directory)) {
      if (this.#covered.has(name)) continue;
      // A journal under our own number that we have not written is that of an earlier process.
      const isAbandoned = name === this.#own || !isRunning(Number(name));
      if (isAbandoned) this.#covered.add(name);
      const lines = (readText(join(this.#directory, name)) ?? '').split('\n').filter(Boolean);
      folders[isAbandoned ? 'abandoned' : 'active'].push(...lines);
    }
    return folders;
  }

  /** Call once the state has been saved. */
  clear(): void {
    for (const name of this.#covered) rmSync(join(this.#directory, name), { force: true });
    this.#covered.clear();
  }
}
