/** A thread whose lock is held. It finds or names the folder, and keeps the catalog true about each write to it. */
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { makeFolder, removeFolder, rename } from '../../base/files.ts';
import { threadUrl } from '../../perplexity/urls.ts';
import type { Space } from '../../thread/model.ts';
import type { Catalog } from '../state/catalog.ts';
import { logChange } from '../state/change-log.ts';
import type { PublishOptions } from '../store/publish.ts';
import type { Arrival } from './arrival.ts';
import { folderNameFor } from './arrival.ts';
import type { FileFetcher } from './changes.ts';
import { arrivalOfOriginal, saveInlineFiles, withOriginal, withReplies } from './changes.ts';
import type { FolderName } from './find-folders.ts';
import { holdsContent, newFolder } from './find-folders.ts';
import type { Original } from './originals.ts';
import type { StoredThread } from './stored-thread.ts';
import { readStoredThread } from './stored-thread.ts';
import type { ThreadRecord } from './thread-record.ts';
import { readThreadRecord } from './thread-record.ts';
import { DamagedThreadError, unlessDamaged } from './thread-replies.ts';
import type { ThreadChange, Written } from './write-thread.ts';
import { writeThread } from './write-thread.ts';

export class LockedThread {
  constructor(
    private readonly catalog: Catalog,
    private readonly uuid: string,
  ) {}

  get #folder(): string | undefined {
    return this.catalog.states.get(this.uuid)?.copy?.folder;
  }

  /** Undefined when the thread has no folder, or a damaged one. */
  read(): StoredThread | undefined {
    const path = this.catalog.folderOf(this.uuid);
    return path === undefined ? undefined : unlessDamaged(() => readStoredThread(path));
  }

  /** Throws a `DamagedThreadError` when there is nothing to read. `folder` is needed only if the catalog knows none. */
  write(
    change: ThreadChange,
    { folder = this.#folder, fetched = false, ...options }: WriteOptions = {},
  ): Promise<Written> {
    if (folder === undefined) throw new DamagedThreadError('its folder', 'is missing');
    const { archive } = this.catalog;
    const write = async () => {
      let written: Written | undefined;
      try {
        written = await writeThread(archive.path(folder), change, options);
        return written;
      } finally {
        if (written?.isTouched ?? change.keys) logChange(archive.root, folder);
      }
    };
    return this.catalog.track(folder, write, { fetched });
  }

  /** Sets keys of `thread.json`, also where nothing can be rendered. Returns where hand edits were kept. */
  async setKeys(keys: Partial<ThreadRecord>, saveFiles?: ThreadChange['saveFiles']): Promise<string[]> {
    try {
      return (await this.write({ keys, ...(saveFiles && { saveFiles }) })).keptEdits;
    } catch (error) {
      if (error instanceof DamagedThreadError) return [];
      throw error;
    }
  }

  store(arrival: Arrival, fetchFiles?: FileFetcher): Promise<Written> {
    const path = this.catalog.folderOf(this.uuid);
    const before = this.read();
    const record = before?.record ?? (path ? readThreadRecord(path) : undefined);
    return this.#writeOrCreate(arrival, withReplies(arrival, { before, record }, fetchFiles));
  }

  addOriginal(original: Original, owner: string, space: Space | undefined): Promise<Written> {
    const arrival = { ...arrivalOfOriginal(this.uuid, original.copy), owner };
    return this.#writeOrCreate(arrival, withOriginal(this.uuid, original, space));
  }

  /** Makes a staged folder the thread's own and gives its path, unless the thread has one or the place is taken. */
  async moveIn(staged: string, name: FolderName): Promise<string | undefined> {
    if (this.#folder !== undefined) return undefined;
    const { archive } = this.catalog;
    const folder = this.#nameFolder(name);
    const path = archive.path(folder);
    if (existsSync(path)) return undefined;
    return this.catalog.track(folder, async () => {
      makeFolder(dirname(path));
      rename(staged, path);
      logChange(archive.root, folder);
      return path;
    });
  }

  /** Gives a partial import the id that the thread has turned out to have. Its folder stays where it is. */
  async reidentify(uuid: string): Promise<void> {
    const copy = this.catalog.states.get(this.uuid)?.copy;
    if (copy?.lesser || this.read()?.current.importedFrom)
      await this.setKeys({ web_uuid: uuid, former_uuid: this.uuid, url: threadUrl(uuid, copy?.mode) });
  }

  /** No fetch will finish a pending thread now, so it is finished from what is on disk. */
  async closeAsGone(key: 'remote_expired' | 'remote_deleted', now: string): Promise<void> {
    const path = this.catalog.folderOf(this.uuid);
    const record = path && readThreadRecord(path);
    if (!record) return;
    if (record.pending && !holdsContent(path)) {
      removeFolder(path);
      this.catalog.forgetFolder(this.uuid);
    } else await this.setKeys({ [key]: record[key] ?? now, pending: undefined }, saveInlineFiles);
  }

  async #writeOrCreate(arrival: Arrival, change: ThreadChange): Promise<Written> {
    const known = this.#folder;
    const folder = known ?? this.#nameFolder({ ...folderNameFor(arrival), owner: arrival.owner });
    const written = await this.write(change, { folder, fetched: arrival.via !== undefined });
    return known === undefined ? { ...written, change: 'new' } : written;
  }

  #nameFolder(name: FolderName): string {
    return newFolder(this.catalog.archive, name, this.catalog.foldersStartingLike(this.uuid));
  }
}

interface WriteOptions extends PublishOptions {
  folder?: string | undefined;
  /** The service has just given out the thread, which ends any verdict on it. */
  fetched?: boolean;
}
