import { accessSync, constants } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from './errors.ts';
import { makeFolder } from './files.ts';
import { type Database, isBusy, openDatabase } from './sqlite.ts';

const RETRY_INTERVAL = 5;

const locks = new Map<string, Lock>();

/**
 * A lock between processes. It is an exclusive transaction on an empty SQLite file, because the
 * operating system frees that at once when its holder is killed; a lock file would stay behind.
 */
export class Lock {
  readonly #database: Database;
  #held = false;

  /** One object for each path, so that tasks of one process exclude each other too. */
  static at(path: string): Lock {
    const lock = locks.get(path) ?? new Lock(path);
    locks.set(path, lock);
    return lock;
  }

  private constructor(path: string) {
    makeFolder(dirname(path));
    // SQLite's own error names no cause.
    accessSync(dirname(path), constants.W_OK);
    this.#database = openDatabase(path);
    // Two processes that try in the same instant can each stand in the other's way.
    this.#database.exec(`PRAGMA busy_timeout = ${RETRY_INTERVAL}`);
  }

  /** Whether this process has it. */
  get held(): boolean {
    return this.#held;
  }

  tryAcquire(): boolean {
    if (this.#held) return false;
    try {
      this.#database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    } catch (error) {
      if (isBusy(error)) return false;
      throw error;
    }
    this.#held = true;
    return true;
  }

  release(): void {
    if (this.#held) this.#database.exec('ROLLBACK');
    this.#held = false;
  }

  /** Waits for the lock and holds it while `work` runs. */
  async hold<T>(work: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    while (!this.tryAcquire()) {
      signal?.throwIfAborted();
      await new Promise((resume) => setTimeout(resume, RETRY_INTERVAL));
    }
    try {
      return await work();
    } finally {
      this.release();
    }
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
