import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { appendPrivately, listNames, readText, removeFile } from '../../base/files.ts';
import { isRunning } from '../../base/lock.ts';
import { SECOND } from '../../base/time.ts';
import type { Archive } from '../archive.ts';
import { JOURNALS } from '../layout.ts';

/**
 * Each run that writes names here the folders that `batch_state.json` may be wrong about, until it has
 * saved that file. So a run trusts the state and still notices what a killed or concurrent run did.
 */
export class WriteJournal {
  readonly #directory: string;
  readonly #own = `${process.pid}-${Date.now()}-${randomUUID()}`;
  /** The journals whose folders our next save covers: our own, and those of dead processes that we read. */
  readonly #covered = new Set<string>();

  constructor(archive: Archive) {
    this.#directory = archive.path(JOURNALS);
  }

  add(folder: string): void {
    this.#covered.add(this.#own);
    appendPrivately(join(this.#directory, this.#own), `${folder}\n`);
  }

  /** The folders that dead processes named, each returned once, and those that other living runs have named. */
  read(): { abandoned: string[]; active: string[] } {
    const folders = { abandoned: [] as string[], active: [] as string[] };
    for (const name of listNames(this.#directory)) {
      if (this.#covered.has(name)) continue;
      const kind = isOfLivingProcess(name) ? 'active' : 'abandoned';
      if (kind === 'abandoned') this.#covered.add(name);
      folders[kind].push(...(readText(join(this.#directory, name)) ?? '').split('\n').filter(Boolean));
    }
    return folders;
  }

  /** Call once the state has been saved. */
  clear(): void {
    for (const name of this.#covered) removeFile(join(this.#directory, name));
    this.#covered.clear();
  }
}

/** In a container each process has the same number, so one with ours that began before we did is dead. */
function isOfLivingProcess(journal: string): boolean {
  const [pid = 0, begunAt = 0] = journal.split('-').map(Number);
  return pid === process.pid ? begunAt >= Date.now() - process.uptime() * SECOND : isRunning(pid);
}
