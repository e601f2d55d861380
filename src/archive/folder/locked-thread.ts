import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { makeFolder, removeFolder, rename } from '../../base/files.ts';
import { formatInstant } from '../../base/time.ts';
import { threadUrl } from '../../perplexity/urls.ts';
import { findSuperseded } from '../../thread/history/superseded.ts';
import type { Space, Thread, ThreadFile } from '../../thread/model.ts';
import { parseThread } from '../../thread/parse.ts';
import type { RawReply, RawThread } from '../../thread/raw/replies.ts';
import { type FileProblem, FileSaver } from '../files/file-saver.ts';
import { RECOVERED, THREAD_JSON } from '../layout.ts';
import type { Changes } from '../markdown/generated-files.ts';
import { markIfMarkdownSaysMore, type RenewOptions, renewMarkdown } from '../markdown/thread-markdown.ts';
import { doubtAbout, holdsLess } from '../raw/doubts.ts';
import { keepOriginal, type Original, originalFiles } from '../raw/originals.ts';
import { inventoryOf } from '../raw/store.ts';
import {
  DamagedThreadError,
  RawUpdate,
  readRaw,
  threadRawStore,
  toRawCopy,
  unlessDamaged,
} from '../raw/thread-replies.ts';
import { writeRawFiles } from '../raw/write.ts';
import type { Catalog } from '../state/catalog.ts';
import { logChange } from '../state/change-log.ts';
import { type Arrival, folderDate, pendingOf, recordFor, withoutNewTimes, withSummary } from './arrival.ts';
import { type FolderName, holdsContent, newFolder } from './find-folders.ts';
import { readCurrent, readStoredThread, type StoredThread, storedThread } from './stored-thread.ts';
import {
  type Doubt,
  NOT_GONE,
  readThreadRecord,
  setAsideDamagedRecord,
  type ThreadRecord,
  writeThreadRecord,
} from './thread-record.ts';

export interface Written {
  stored: StoredThread;
  change: 'new' | 'updated' | 'unchanged';
  savedFiles: number;
  fileProblems: FileProblem[];
  /** Where hand-edited files were kept, relative to the thread's folder. */
  keptEdits: string[];
  /** Text that no raw file holds any more was added to `recovered.md`. */
  recovered: boolean;
  /** Why the Markdown was left as it was. */
  markdownProblem: string | undefined;
}

/** Hands the saver what it can get of these files. Without one, linked files are only listed. */
export type FileFetcher = (files: ThreadFile[], saver: FileSaver) => Promise<void>;

type Edit = (stored: StoredThread, saver: FileSaver) => unknown;

/**
 * A thread whose lock is held. Writes go in the order that makes a kill harmless: the old raw aside,
 * `thread.json` marked pending, raw, files, Markdown, and the mark cleared.
 */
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

  async store(arrival: Arrival, fetchFiles?: FileFetcher): Promise<Written> {
    const isNew = this.#folder === undefined;
    const folder = this.#folder ?? this.#nameFolder(arrival);
    const path = this.catalog.archive.path(folder);
    const before = this.read();
    const old = before?.record ?? readThreadRecord(path);
    const fetched = arrival.via !== undefined;
    const found = fetched ? doubtAbout(arrival.thread, { row: arrival.row, before, record: old }) : undefined;
    // The missing reply may hold the answers, but no further turns.
    const doubt = arrival.lacksBlocks && found?.kind !== 'short' ? undefined : found;
    const isInDoubt = doubt && !doubt.confirmed && doubt.kind !== 'answering';
    if (before && isInDoubt && holdsLess(arrival.thread, before)) return this.#holdBack(arrival, doubt);

    const write = async (): Promise<Written> => {
      const keptRecord = setAsideDamagedRecord(path);
      const update = new RawUpdate(path, arrival.raw);
      const hints = { listedMode: (arrival.row ?? arrival.staleRow)?.mode ?? undefined };
      const thread = update.result === arrival.raw ? arrival.thread : parseThread(update.result, hints);
      const fresh = recordFor(arrival, thread, old, doubt);
      const record = old && !update.changesAnything ? withoutNewTimes(fresh, old) : fresh;
      // Once the raw files are replaced, nothing shows which links are new.
      if (before) new FileSaver(before.files).reconsider(thread.files, before.current.files);
      writeRawFiles(path, update, record, { before, old });

      const stored = storedThread(path, record, thread);
      record.n_sources = stored.thread.sources.length;
      const saver = new FileSaver(stored.files);
      try {
        await saver.saveInline(stored.thread.files);
        await fetchFiles?.(stored.thread.files, saver);
      } finally {
        saver.finish();
      }
      const written = this.#finish(folder, stored, saver, { changed: 'raw files' });
      return {
        ...written,
        keptEdits: [...keptRecord, ...written.keptEdits],
        ...(isNew && { change: 'new' }),
      };
    };
    return this.catalog.track(folder, write, { fetched });
  }

  /**
   * Keeps an export that is no raw reply. It leads only while the thread has nothing fuller. Undefined when
   * the folder is damaged, so that its Markdown must stay as it is.
   */
  async addOriginal(
    original: Original,
    owner: string,
    space: Space | undefined,
  ): Promise<Written | undefined> {
    const arrivalOf = (thread: Thread): Arrival => {
      const asOf = thread.updatedAt ?? thread.exportedAt ?? 0;
      return { uuid: this.uuid, owner, raw: {}, thread, asOf };
    };
    const isNew = this.#folder === undefined;
    const folder = this.#folder ?? this.#nameFolder(arrivalOf(original.copy));
    const path = this.catalog.archive.path(folder);
    return this.catalog.track(folder, async () => {
      const before = this.read();
      if (before) unlessDamaged(() => markIfMarkdownSaysMore(before));
      const old = before?.record ?? readThreadRecord(path);
      const start: ThreadRecord = old ?? {
        ...recordFor(arrivalOf(original.copy), original.copy, undefined),
        needs_recovery: holdsContent(path) || undefined,
      };
      // The mark comes first, so that the next import finishes what a kill cuts short.
      if (isNew || before?.current.importedFrom) writeThreadRecord(path, { ...start, pending: 'writing' });
      keepOriginal(path, original);
      const current = (old || isNew) && unlessDamaged(() => readCurrent(path, old));
      if (!current) return undefined;

      const stored = storedThread(path, start, current);
      if (current.importedFrom) {
        const named = { ...stored.thread, space: space ?? stored.thread.space };
        Object.assign(start, recordFor(arrivalOf(named), named, start));
        Object.assign(stored, { title: start.title, space: start.space ?? undefined });
      }
      if (start.raw_files || current.importedFrom)
        start.raw_files = { ...inventoryOf(originalFiles(path)), ...start.raw_files };
      const saver = new FileSaver(stored.files);
      await saver.saveInline(stored.thread.files);
      saver.finish();
      const written = this.#finish(folder, stored, saver, { changed: 'details' });
      return isNew ? { ...written, change: 'new' } : written;
    });
  }

  /** Makes a staged folder the thread's own and gives its path, unless the thread has one or the place is taken. */
  async moveIn(staged: string, name: FolderName): Promise<string | undefined> {
    if (this.#folder !== undefined) return undefined;
    const { archive } = this.catalog;
    const folder = newFolder(archive, name, this.catalog.foldersStartingLike(this.uuid));
    const path = archive.path(folder);
    if (existsSync(path)) return undefined;
    return this.catalog.track(folder, async () => {
      makeFolder(dirname(path));
      rename(staged, path);
      logChange(archive.root, folder);
      return path;
    });
  }

  /** Gives a lesser copy the id that the thread has turned out to have. Its folder stays where it is. */
  async reidentify(uuid: string): Promise<void> {
    const copy = this.catalog.states.get(this.uuid)?.copy;
    if (copy?.lesser || this.read()?.current.importedFrom)
      await this.amend({ web_uuid: uuid, former_uuid: this.uuid, url: threadUrl(uuid, copy?.mode) });
  }

  /**
   * Lets `edit` change an archived thread's record, versions or files, then renews what follows from
   * them. Throws a `DamagedThreadError` when there is nothing to read.
   */
  async revise(edit: Edit, { resetEdits = false, fetched = false } = {}): Promise<Written> {
    const folder = this.#folder;
    if (folder === undefined) throw new DamagedThreadError('its folder', 'is missing');
    const write = async () => {
      const before = readStoredThread(this.catalog.archive.path(folder));
      unlessDamaged(() => markIfMarkdownSaysMore(before));
      const saver = new FileSaver(before.files);
      try {
        await edit(before, saver);
      } finally {
        saver.finish();
      }
      const current = before.current.importedFrom
        ? readCurrent(before.folder, before.record)
        : before.current;
      const stored = storedThread(before.folder, before.record, current);
      return this.#finish(folder, stored, saver, { changed: 'details', resetEdits });
    };
    return this.catalog.track(folder, write, { fetched });
  }

  /** Changes keys of `thread.json`, also where the raw files are lost and nothing can be rendered. */
  async amend(changes: Partial<ThreadRecord>): Promise<string[]> {
    const folder = this.#folder;
    const record = folder && readThreadRecord(this.catalog.archive.path(folder));
    if (!record) throw new DamagedThreadError(THREAD_JSON, 'is missing or damaged');
    if (this.read()) return (await this.revise((stored) => Object.assign(stored.record, changes))).keptEdits;
    await this.catalog.writeRecord(folder, { ...record, ...changes });
    return [];
  }

  /** Adds the second reply to a copy that lacks it. The copy keeps its times, since its first reply is no newer. */
  addBlocks(before: StoredThread, blocks: RawReply): Promise<Written> {
    const { folder: path, record: old } = before;
    const folder = this.#folder ?? '';
    return this.catalog.track(folder, async () => {
      const raw = readRaw(path);
      const update = new RawUpdate(path, raw.blocks ? { ...raw, blocks } : { blocks });
      const thread = parseThread(update.result, { url: old.url });
      const pending = old.pending === 'blocks' ? pendingOf(thread, old.doubt) : old.pending;
      const record = withSummary({ ...old, pending }, thread);
      writeRawFiles(path, update, record, { before, old });
      const stored = storedThread(path, record, thread);
      const saver = new FileSaver(stored.files);
      await saver.saveInline(stored.thread.files);
      return this.#finish(folder, stored, saver, { changed: 'raw files' });
    });
  }

  /** Keeps another copy of the thread as a version, if it says something that the archive does not. */
  keepIfItSaysMore({ folder, current }: StoredThread, raw: RawThread, other: Thread): boolean {
    return (
      findSuperseded(current, [other]).length > 0 && threadRawStore(folder).keepAsVersion(toRawCopy(raw))
    );
  }

  /** No fetch will finish a pending thread now, so it is finished from what is on disk. */
  async closeAsGone(key: 'remote_expired' | 'remote_deleted', now: string): Promise<void> {
    const folder = this.#folder;
    if (folder === undefined) return;
    const path = this.catalog.archive.path(folder);
    const record = readThreadRecord(path);
    if (!record) return;
    const marks = { [key]: record[key] ?? now, pending: undefined };
    if (record.pending && !holdsContent(path)) {
      removeFolder(path);
      this.catalog.forgetFolder(this.uuid);
    } else if ((record.pending || record.markdown_revision > 0) && this.read()) {
      await this.revise((stored, saver) => {
        Object.assign(stored.record, marks);
        return saver.saveInline(stored.thread.files);
      });
    } else {
      await this.catalog.writeRecord(folder, { ...record, ...marks });
    }
  }

  /** A reply in doubt does not take the place of a fuller copy, or turns would show as removed that are not. */
  #holdBack({ raw, thread }: Arrival, doubt: Doubt): Promise<Written> {
    const edit: Edit = (stored) => {
      // A folder that has only imports has no raw file of which this could be a version.
      if (!stored.current.importedFrom) this.keepIfItSaysMore(stored, raw, thread);
      Object.assign(stored.record, { doubt, pending: 'doubt', ...NOT_GONE });
    };
    return this.revise(edit, { fetched: true });
  }

  #finish(folder: string, stored: StoredThread, saver: FileSaver, options: RenewOptions): Written {
    const { record, thread } = stored;
    const wasMarked = Boolean(record.raw_files_next);
    let changes: Changes = { changed: [], keptEdits: [] };
    let markdownProblem: string | undefined;
    try {
      changes = renewMarkdown(stored, options);
    } catch (error) {
      if (!(error instanceof DamagedThreadError)) throw error;
      markdownProblem = error.message;
    }
    const retryAt = saver.nextRetry(thread.files);
    record.retry_files_at = retryAt === undefined ? undefined : formatInstant(retryAt);
    // The mark stands for new raw, also when a killed run wrote it.
    const isChanged = wasMarked || changes.changed.length > 0 || saver.saved > 0;
    if (isChanged) logChange(this.catalog.archive.root, folder);
    if (writeThreadRecord(stored.folder, record) && !isChanged) logChange(this.catalog.archive.root, folder);
    return {
      stored,
      change: isChanged ? 'updated' : 'unchanged',
      savedFiles: saver.saved,
      fileProblems: saver.problems,
      keptEdits: changes.keptEdits,
      recovered: changes.changed.includes(RECOVERED),
      markdownProblem,
    };
  }

  #nameFolder(arrival: Arrival): string {
    const { thread, uuid, owner } = arrival;
    const record = recordFor(arrival, thread, undefined);
    const name = { owner, mode: thread.mode, date: folderDate(record, thread), title: record.title, uuid };
    return newFolder(this.catalog.archive, name, this.catalog.foldersStartingLike(uuid));
  }
}
