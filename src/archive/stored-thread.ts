/** Reading one thread from its folder, and bringing the folder's Markdown up to date. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../base/files.ts';
import { isObject } from '../base/json.ts';
import { withoutSignatures } from '../base/signatures.ts';
import { threadUrl } from '../perplexity/urls.ts';
import type { RenderInput } from '../render/input.ts';
import { renderThread } from '../render/thread.ts';
import { turnPath } from '../render/turn.ts';
import { withEarlierCopies } from '../thread/earlier-copies.ts';
import type { Thread } from '../thread/model.ts';
import { parseThread } from '../thread/parse.ts';
import {
  type Changes,
  type GenerateOptions,
  originOf,
  removeGenerated,
  writeGenerated,
} from './generated-files.ts';
import { REPORT, THREAD_JSON } from './layout.ts';
import { DamagedThreadError, readEarlierRaw, readRaw } from './raw-files.ts';
import { FolderFiles } from './saved-files.ts';
import { readThreadRecord, type ThreadRecord } from './thread-record.ts';

export interface StoredThread extends RenderInput {
  /** Absolute. */
  folder: string;
  record: ThreadRecord;
  files: FolderFiles;
}

/** Throws a `DamagedThreadError` when the folder lacks a readable record or raw file. */
export function readStoredThread(folder: string): StoredThread {
  const record = readThreadRecord(folder);
  if (!record) throw new DamagedThreadError(`${THREAD_JSON} is missing or damaged`);
  return storedThread(folder, record, parseThread(readRaw(folder), { url: record.url }));
}

export function storedThread(folder: string, record: ThreadRecord, current: Thread): StoredThread {
  const earlier = readEarlierRaw(folder).map((raw) => parseThread(raw));
  const { thread, superseded } = withEarlierCopies(current, earlier);
  return {
    folder,
    record,
    // The record's identity wins: the first turn, which gave the thread its id, may since have been rewritten.
    thread: { ...thread, uuid: record.web_uuid },
    title: withoutSignatures(record.title) || thread.title,
    url: record.url || threadUrl(record.web_uuid, thread.mode),
    space: isObject(record.space) ? record.space : undefined,
    superseded,
    files: new FolderFiles(folder),
  };
}

export function writeMarkdown(stored: StoredThread, options?: GenerateOptions): Changes {
  const { folder } = stored;
  const files = renderThread(stored);
  const keepsReport = mayHoldOnlyCopy(stored);
  if (keepsReport) files.delete(REPORT);

  const changes = writeGenerated(folder, files, options);
  if (keepsReport) files.set(REPORT, '');
  changes.changed.push(...removeGenerated(folder, surplusFiles(stored, files), options));
  return changes;
}

/** Once a report's file is lost, or was never listed by the Python tool, `report.md` is all there is of it. */
function mayHoldOnlyCopy({ folder, files, thread }: StoredThread): boolean {
  const report = files.lacksText ? readText(join(folder, REPORT)) : undefined;
  if (!report) return false;
  const sources = thread.turns.flatMap(({ reports }) => reports.flatMap((each) => each.files));
  return originOf(report) === 'foreign' || sources.some((file) => files.isLost(file));
}

/** What is left of turns and reports that the thread no longer has. Last turn first, so a kill leaves no gap. */
function surplusFiles({ folder, thread }: StoredThread, files: Map<string, string>): string[] {
  const exists = (path: string) => existsSync(`${folder}/${path}`);
  const surplus = !files.has(REPORT) && exists(REPORT) ? [REPORT] : [];
  for (let turn = thread.turns.length + 1; exists(turnPath(turn)); turn++) surplus.unshift(turnPath(turn));
  return surplus;
}
