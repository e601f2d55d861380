import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { AppError, TryLaterError } from '../base/errors.ts';
import { ifPresent, PRIVATE_FOLDER, readJsonObject, writeIfChanged } from '../base/files.ts';
import { shortHash } from '../base/hash.ts';
import type { JsonObject } from '../base/json.ts';
import { Lock } from '../base/lock.ts';
import { INDEX, toJson } from './layout.ts';
import { safeName } from './names.ts';

const FORMAT_VERSION = 1;

/** An archive's root, format and locks. Opening one writes nothing. */
export class Archive {
  readonly root: string;
  readonly stateFolder: string;
  #id: string | undefined;

  /** Locks live in the user's `stateFolder`, so that the archive itself is plain files. */
  constructor(root: string, stateFolder: string) {
    this.root = resolve(root);
    this.stateFolder = stateFolder;
    this.#readFormat();
  }

  /** The same for every path that leads to this archive. */
  get id(): string {
    this.#id ??= shortHash(physicalPath(this.root));
    return this.#id;
  }

  path(...segments: string[]): string {
    return join(this.root, ...segments);
  }

  /** `index/<kind>_<owner>.json`, for example `index/library_alice.json`. */
  indexFile(kind: string, owner: string): string {
    return this.path(INDEX, `${kind}_${safeName(owner, '_')}.json`);
  }

  /** For commands that look after an archive, so that a mistyped path does not pass for an empty one. */
  checkExists(): void {
    if (!existsSync(this.root)) throw new AppError(`There is no archive at ${this.root}.`);
  }

  /** Refuses to mix invented threads into an archive of a real account. */
  checkTarget(simulated: boolean): void {
    if (simulated && this.#readFormat().synced_with_service) {
      throw new AppError(
        `${this.root} was synced with the real service, so a simulator may not write to it.`,
      );
    }
  }

  /** Creates the archive if need be. */
  prepareForWriting({ syncedWithService = false } = {}): void {
    mkdirSync(dirname(this.root), { recursive: true });
    mkdirSync(this.root, { recursive: true, mode: PRIVATE_FOLDER });
    const format = {
      ...this.#readFormat(),
      version: FORMAT_VERSION,
      ...(syncedWithService && { synced_with_service: true }),
    };
    // Not under a lock, so each process needs a temporary file of its own.
    writeIfChanged(this.#formatPath, toJson(format), { unlocked: true });
  }

  /** For short rewrites of the files that all threads share. */
  withIndexLock<T>(work: () => T): Promise<T> {
    return this.lock('index').hold(work);
  }

  /** One writer to a thread. Threads share a few locks, so never take two at once. */
  withThreadLock<T>(uuid: string, work: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.lock(`threads-${lockGroup(uuid)}`).hold(work, signal);
  }

  /** P10: one batch for an account at a time. The claim lasts as long as the process. */
  claimBatch(account: string): void {
    const lock = this.lock(`batch-${shortHash(account)}`);
    if (!lock.held && !lock.tryAcquire()) {
      throw new TryLaterError(`Another batch or sync of this account is already running on ${this.root}.`);
    }
  }

  /** A lock that all processes working on this archive share. */
  lock(name: string): Lock {
    return Lock.at(join(this.stateFolder, 'locks', this.id, name));
  }

  get #formatPath(): string {
    return this.path(INDEX, 'format.json');
  }

  #readFormat(): JsonObject {
    const format = readJsonObject(this.#formatPath);
    if (!format)
      throw new AppError(`${this.#formatPath} is damaged. Restore it, or delete it to have it made anew.`);
    if (Number(format.version) > FORMAT_VERSION) {
      throw new AppError(
        `${this.root} has format ${format.version}, and this version of pplx-export knows only ${FORMAT_VERSION}. Update pplx-export.`,
      );
    }
    return format;
  }
}

/** Threads of different groups can be written at the same time. */
export function lockGroup(uuid: string): string {
  return /^[0-9a-f]/.exec(uuid)?.[0] ?? '0';
}

function physicalPath(path: string): string {
  return ifPresent(() => realpathSync.native(path)) ?? join(physicalPath(dirname(path)), basename(path));
}
