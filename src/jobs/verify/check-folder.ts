/** What is wrong inside thread folders. It writes nothing, and runs on every core. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ASSET_FILES, MANIFEST, RAW_FILES, THREAD_JSON } from '../../archive/layout.ts';
import type { ManifestEntry } from '../../archive/manifest.ts';
import { savedName } from '../../archive/manifest.ts';
import { hasPythonMarkdown, markdownFaults } from '../../archive/markdown-faults.ts';
import { DamagedThreadError, readRaw } from '../../archive/raw-files.ts';
import type { FolderFiles } from '../../archive/saved-files.ts';
import { type StoredThread, storedThread } from '../../archive/stored-thread.ts';
import { readThreadRecord, type ThreadRecord } from '../../archive/thread-record.ts';
import { describeError, errorCode } from '../../base/errors.ts';
import { sha256OfFile } from '../../base/hash.ts';
import { count } from '../../base/text.ts';
import type { Thread } from '../../thread/model.ts';
import { needsBlocks, parseThread } from '../../thread/parse.ts';
import type { RawThread } from '../../thread/raw.ts';
import type { FolderTask } from '../folder-sweep.ts';
import type { Finding } from './finding.ts';

const MARKDOWN_PROBLEMS = {
  missing: 'is missing',
  stale: 'differs from what the raw files give',
  edited: 'was edited by hand',
};

export interface FolderReport {
  folder: string;
  /** Undefined without a readable `thread.json`. */
  uuid: string | undefined;
  findings: Finding[];
  hasPythonMarkdown?: boolean;
}

export async function checkFolders({ root, folders }: FolderTask): Promise<FolderReport[]> {
  const reports: FolderReport[] = [];
  for (const folder of folders) {
    try {
      reports.push(await checkFolder(root, folder));
    } catch (error) {
      // A bad sector or a wrong permission in one folder must not hide the state of the others.
      if (!errorCode(error)) throw error;
      const finding: Finding = { kind: 'unreadable', path: folder, problem: describeError(error) };
      reports.push({ folder, uuid: undefined, findings: [finding] });
    }
  }
  return reports;
}

/** A fault in the record or the raw files ends the check: all else is judged against them. */
export async function checkFolder(root: string, folder: string): Promise<FolderReport> {
  const record = readThreadRecord(join(root, folder));
  const report: FolderReport = { folder, uuid: record?.web_uuid, findings: [] };
  const note = (kind: Finding['kind'], file: string, problem: string) => {
    report.findings.push({ kind, path: file ? `${folder}/${file}` : folder, problem });
    return report;
  };
  if (!record) return note('record', THREAD_JSON, 'is missing or damaged');

  let stored: StoredThread;
  try {
    stored = readWhole(join(root, folder), record);
  } catch (error) {
    if (!(error instanceof DamagedThreadError)) throw error;
    return note('raw', '', error.message);
  }
  if (record.pending === 'writing') return note('unfinished', '', 'waits to be fetched again');

  const { files } = stored;
  if (files.manifest.damaged) return note('manifest', MANIFEST, 'is damaged');
  const unlisted = record.as_of ? stored.thread.files.filter((file) => !files.manifest.find(file)) : [];
  if (unlisted.length > 0) return note('manifest', MANIFEST, `lacks ${count(unlisted.length, 'file')}`);
  for (const entry of files.manifest.entries) {
    const fault = await fileFault(files, entry);
    if (fault) note('file', `${ASSET_FILES}/${savedName(entry)}`, fault);
  }
  // The Markdown rightly still links a file that is lost, and holds a report's text.
  if (report.findings.length > 0) return report;
  for (const { path, kind } of markdownFaults(stored)) note('markdown', path, MARKDOWN_PROBLEMS[kind]);
  return { ...report, hasPythonMarkdown: hasPythonMarkdown(stored) };
}

export async function fileFault(files: FolderFiles, entry: ManifestEntry): Promise<string | undefined> {
  const saved = files.pathOf(entry);
  if (!saved) return savedName(entry) && !entry.asset_expired ? 'is missing' : undefined;
  const path = join(files.folder, saved);
  const differs =
    (entry.size !== undefined && entry.size !== statSync(path).size) ||
    (entry.sha256 !== undefined && entry.sha256 !== (await sha256OfFile(path)));
  return differs ? 'differs from the manifest' : undefined;
}

function readWhole(folder: string, record: ThreadRecord): StoredThread {
  const raw = readRaw(folder);
  const thread = parseThread(raw, { url: record.url });
  const missing = missingReply(raw, thread, record);
  if (missing) throw new DamagedThreadError(`${missing} is missing`);
  const { as_of, pending, n_turns = 0 } = record;
  if (as_of && !pending && thread.turns.length < n_turns)
    throw new DamagedThreadError(`the raw files hold ${thread.turns.length} of ${count(n_turns, 'turn')}`);
  return storedThread(folder, record, thread);
}

/** An import holds what it was given, and a thread that is gone what could still be had. */
function missingReply(raw: RawThread, thread: Thread, record: ThreadRecord): string | undefined {
  const isImport = !record.export_via || (!record.row && record.as_of === record.lastUpdated);
  if (isImport) return undefined;
  if (!raw.plain) return RAW_FILES.plain;
  const isExcused = record.pending === 'blocks' || record.remote_deleted || record.remote_expired;
  // The Python tool never asks for the second reply of a search.
  const isExpected = record.as_of ? needsBlocks(thread) : thread.mode !== 'search';
  return !raw.blocks && isExpected && !isExcused ? RAW_FILES.blocks : undefined;
}
