import { rmSync } from 'node:fs';
import { listNames } from '../base/files.ts';
import { formatInstant } from '../base/time.ts';
import type { Downloader } from '../net/downloader.ts';
import type { Thread } from '../thread/model.ts';
import { parseThread } from '../thread/parse.ts';
import type { RawReply } from '../thread/raw.ts';
import { type Arrival, folderDate, recordFor, withoutNewTimes, withSummary } from './arrival.ts';
import type { Catalog } from './catalog.ts';
import { logChange } from './change-log.ts';
import { type FileProblem, FileSaver } from './file-saver.ts';
import { newFolder } from './folders.ts';
import { THREAD_JSON } from './layout.ts';
import { DamagedThreadError, RawUpdate, readRaw } from './raw-files.ts';
import { readStoredThread, type StoredThread, storedThread, writeMarkdown } from './stored-thread.ts';
import { readThreadRecord, type ThreadRecord, writeThreadRecord } from './thread-record.ts';

export interface Written {
  stored: StoredThread;
  change: 'new' | 'updated' | 'unchanged';
  savedFiles: number;
  fileProblems: FileProblem[];
  /** Where hand-edited files were kept, relative to the thread's folder. */
  keptEdits: string[];
}

export interface WriterOptions {
  /** The name of the top folder for a thread's author. */
  ownerOf: (author: string | undefined) => string;
  signal: AbortSignal;
}

export interface StoreOptions {
  /** Without one, linked files are only listed. */
  downloader?: Downloader | undefined;
  /** Also try the files that keep failing and are not due yet. */
  insist?: boolean | undefined;
}

/**
 * A thread whose lock is held. Writes go in the order that makes a kill harmless: the old raw aside,
 * `thread.json` marked pending, raw, files, Markdown, and the mark cleared.
 */
export class LockedThread {
  readonly #catalog: Catalog;
  readonly #uuid: string;
  readonly #options: WriterOptions;

  constructor(catalog: Catalog, uuid: string, options: WriterOptions) {
    this.#catalog = catalog;
    this.#uuid = uuid;
    this.#options = options;
  }

  get #folder(): string | undefined {
    return this.#catalog.states.get(this.#uuid)?.copy?.folder;
  }

  /** Undefined when the thread has no folder, or a damaged one. */
  read(): StoredThread | undefined {
    try {
      return this.#folder === undefined
        ? undefined
        : readStoredThread(this.#catalog.archive.path(this.#folder));
    } catch (error) {
      if (error instanceof DamagedThreadError) return undefined;
      throw error;
    }
  }

  store(arrival: Arrival, { downloader, insist }: StoreOptions = {}): Promise<Written> {
    const hints = { listedMode: (arrival.row ?? arrival.staleRow)?.mode ?? undefined };
    const isNew = this.#folder === undefined;
    const folder = this.#folder ?? this.#nameFolder(arrival, parseThread(arrival.raw, hints));
    const path = this.#catalog.archive.path(folder);

    const write = async (): Promise<Written> => {
      const old = readThreadRecord(path);
      const update = new RawUpdate(path, arrival.raw);
      const thread = parseThread(update.result, hints);
      const fresh = recordFor(arrival, thread, old);
      const record = old && !update.changesAnything ? withoutNewTimes(fresh, old) : fresh;
      update.keepOldIfNeeded();

      const stored = storedThread(path, record, thread);
      const saver = new FileSaver(stored.files);
      const due = saver.due(thread.files, insist ? Number.POSITIVE_INFINITY : Date.now());
      const links = due.filter(({ content }) => downloader && !downloader.passesOver(content.url));
      if (update.changesAnything || links.length > 0)
        writeThreadRecord(path, { ...record, pending: 'writing' });
      update.write();
      await saver.saveInline(thread.files);
      if (downloader) await saver.downloadAll(links, downloader.series());

      const { changed, keptEdits } = this.#finish(folder, stored, saver);
      const change = isNew ? 'new' : changed ? 'updated' : 'unchanged';
      return { stored, change, savedFiles: saver.saved, fileProblems: saver.problems, keptEdits };
    };
    return this.#catalog.track(folder, write, { fetched: arrival.via !== undefined });
  }

  /**
   * Lets `edit` change an archived thread's record, versions or files, then renews what follows from
   * them. Throws a `DamagedThreadError` when there is nothing to read.
   */
  async revise(edit: (stored: StoredThread, saver: FileSaver) => unknown): Promise<Written> {
    const folder = this.#folder;
    if (folder === undefined) throw new DamagedThreadError('the thread has no folder');
    return this.#catalog.track(folder, async () => {
      const before = readStoredThread(this.#catalog.archive.path(folder));
      const saver = new FileSaver(before.files);
      await edit(before, saver);
      const stored = { ...storedThread(before.folder, before.record, before.thread), files: before.files };
      const { changed, keptEdits } = this.#finish(folder, stored, saver);
      const change = changed ? 'updated' : 'unchanged';
      return { stored, change, savedFiles: saver.saved, fileProblems: saver.problems, keptEdits };
    });
  }

  /** Changes keys of `thread.json`, also where the raw files are lost and nothing can be rendered. */
  async amend(changes: Partial<ThreadRecord>): Promise<string[]> {
    const folder = this.#folder;
    const path = folder && this.#catalog.archive.path(folder);
    const record = path && readThreadRecord(path);
    if (!record) throw new DamagedThreadError(`${THREAD_JSON} is missing or damaged`);
    if (this.read()) return (await this.revise((stored) => Object.assign(stored.record, changes))).keptEdits;
    await this.#catalog.writeRecord(folder, { ...record, ...changes });
    return [];
  }

  /** Adds the second reply to a copy that lacks it. The copy keeps its times, since its first reply is no newer. */
  async addBlocks({ folder: path, record }: StoredThread, blocks: RawReply): Promise<Written> {
    const old = readRaw(path);
    const update = new RawUpdate(path, old.blocks ? { ...old, blocks } : { blocks });
    const folder = this.#folder ?? '';
    await this.#catalog.track(folder, async () => {
      update.keepOldIfNeeded();
      writeThreadRecord(path, { ...record, pending: record.pending ?? 'blocks' });
      update.write();
      logChange(this.#catalog.archive, folder);
    });
    return this.revise((stored, saver) => {
      Object.assign(stored.record, withSummary(stored.record, stored.thread));
      if (stored.record.pending === 'blocks')
        stored.record.pending = stored.thread.finished ? undefined : 'answering';
      return saver.saveInline(stored.thread.files);
    });
  }

  /** No fetch will finish a pending thread now, so it is finished from what is on disk. */
  async closeAsGone(key: 'remote_expired' | 'remote_deleted', now: string): Promise<void> {
    const folder = this.#folder;
    if (folder === undefined) return;
    const path = this.#catalog.archive.path(folder);
    const record = readThreadRecord(path);
    if (!record) return;
    const marks = { [key]: record[key] ?? now, pending: undefined };
    if (record.pending && this.read()) {
      await this.revise((stored, saver) => {
        Object.assign(stored.record, marks);
        return saver.saveInline(stored.thread.files);
      });
    } else if (
      record.pending &&
      listNames(path).every((name) => name === THREAD_JSON || name.endsWith('.tmp'))
    ) {
      // A first write that was killed before any content arrived.
      rmSync(path, { recursive: true });
      this.#catalog.forgetFolder(this.#uuid);
    } else {
      await this.#catalog.writeRecord(folder, { ...record, ...marks });
    }
  }

  #finish(folder: string, stored: StoredThread, saver: FileSaver) {
    const { changed, keptEdits } = writeMarkdown(stored);
    const retryAt = saver.nextRetry(stored.thread.files);
    stored.record.retry_files_at = retryAt === undefined ? undefined : formatInstant(retryAt);
    // The mark stands for new raw, also when a killed run wrote it.
    const wasPending = readThreadRecord(stored.folder)?.pending === 'writing';
    const anyChange = wasPending || changed.length > 0 || saver.saved > 0;
    if (anyChange) logChange(this.#catalog.archive, folder);
    if (writeThreadRecord(stored.folder, stored.record) && !anyChange)
      logChange(this.#catalog.archive, folder);
    return { changed: anyChange, keptEdits };
  }

  #nameFolder(arrival: Arrival, thread: Thread): string {
    const record = recordFor(arrival, thread, undefined);
    const owner = this.#options.ownerOf(thread.author);
    const name = {
      owner,
      mode: thread.mode,
      date: folderDate(record),
      title: record.title,
      uuid: this.#uuid,
    };
    return newFolder(this.#catalog.archive, name, this.#catalog.foldersStartingLike(this.#uuid));
  }
}
