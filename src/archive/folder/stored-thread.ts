/** One thread as its folder holds it, with all that its earlier copies add. */
import { existsSync } from 'node:fs';
import { readText } from '../../base/files.ts';
import { isObject } from '../../base/json.ts';
import { withoutSignatures } from '../../base/signatures.ts';
import { threadUrl } from '../../perplexity/urls.ts';
import type { RenderInput } from '../../render/input.ts';
import { withEarlierCopies } from '../../thread/history/earlier-copies.ts';
import type { Thread } from '../../thread/model.ts';
import { parseThread } from '../../thread/parse.ts';
import { FolderFiles } from '../files/saved-files.ts';
import { RECOVERED, THREAD_JSON } from '../layout.ts';
import { DamagedThreadError, readEarlierRaw, readRaw } from '../raw/thread-replies.ts';
import { goneMark, readThreadRecord, type ThreadRecord } from './thread-record.ts';

export interface StoredThread extends RenderInput {
  /** Absolute. */
  folder: string;
  record: ThreadRecord;
  /** What the current raw files say, without what earlier copies add to `thread`. */
  current: Thread;
  files: FolderFiles;
}

/** Throws a `DamagedThreadError` when the folder lacks a readable record or raw file. */
export function readStoredThread(folder: string): StoredThread {
  const record = readThreadRecord(folder);
  if (!record) throw new DamagedThreadError(THREAD_JSON, 'is missing or damaged');
  return storedThread(folder, record, parseThread(readRaw(folder), { url: record.url }));
}

export function storedThread(folder: string, record: ThreadRecord, current: Thread): StoredThread {
  const earlier = readEarlierRaw(folder).map((raw) => parseThread(raw));
  const { thread, superseded } = withEarlierCopies(current, earlier);
  const recovered = `${folder}/${RECOVERED}`;
  return {
    folder,
    record,
    current,
    // The record's identity wins: the first turn, which gave the thread its id, may since have been rewritten.
    thread: { ...thread, uuid: record.web_uuid },
    title: withoutSignatures(record.title) || thread.title,
    url: record.url || threadUrl(record.web_uuid, thread.mode),
    space: isObject(record.space) ? record.space : undefined,
    superseded,
    files: new FolderFiles(folder),
    gone: goneMark(record),
    recovered: existsSync(recovered) ? withoutSignatures(readText(recovered) ?? '') : undefined,
  };
}
