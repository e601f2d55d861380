/** Mends one thread's folder: rebuilds what is derived, and queues the rest for the next sync. */

import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { recordFor } from '../../archive/arrival.ts';
import type { FileSaver } from '../../archive/file-saver.ts';
import { ASSET_FILES, THREAD_JSON } from '../../archive/layout.ts';
import type { LockedThread } from '../../archive/locked-thread.ts';
import { firstFreeName, withSuffix } from '../../archive/names.ts';
import { DamagedThreadError, readRaw } from '../../archive/raw-files.ts';
import type { StoredThread } from '../../archive/stored-thread.ts';
import { readThreadRecord, type ThreadRecord } from '../../archive/thread-record.ts';
import { isGone, type ThreadState } from '../../archive/thread-state.ts';
import type { ThreadWriter } from '../../archive/thread-writer.ts';
import { setAsideDamaged } from '../../base/files.ts';
import { oneLine } from '../../base/text.ts';
import { DownloadError } from '../../net/errors.ts';
import { parseThread } from '../../thread/parse.ts';
import type { OfflineJob } from '../job.ts';
import { announceKeptEdits } from '../tally.ts';
import { checkFolder, type FolderReport, fileFault } from './check-folder.ts';
import type { Finding } from './finding.ts';

export interface Repairer {
  job: OfflineJob;
  writer: ThreadWriter;
  /** Collects where hand-edited files were kept. */
  keptEdits: string[];
  /** Whether a sync will fetch the thread once it is marked. */
  canFetch(uuid: string): boolean;
}

/** Returns the report's findings, and those that were hidden behind them, each with its outcome. */
export async function repairFolder(repairer: Repairer, report: FolderReport): Promise<Finding[]> {
  const { writer, canFetch } = repairer;
  const { folder, findings } = report;
  if (findings[0]?.kind === 'unreadable') return [{ ...findings[0], outcome: 'beyond-repair' }];
  const uuid = report.uuid ?? (await rebuildRecord(repairer, folder));
  const left = uuid
    ? await writer.exclusively(uuid, (thread) => mend(repairer, thread, uuid, folder))
    : findings;

  const known = uuid ?? threadInState(writer, folder)?.[0];
  const outcome = known && canFetch(known) ? 'queued' : 'beyond-repair';
  const isLeft = ({ path }: Finding) => left.some((other) => other.path === path);
  return [
    ...findings
      .filter((finding) => !isLeft(finding))
      .map((finding): Finding => ({ ...finding, outcome: 'repaired' })),
    ...left.map((finding): Finding => ({ ...finding, outcome })),
  ];
}

/** Returns what is still wrong. The folder is checked anew, since a sync may have rewritten it meanwhile. */
async function mend(
  repairer: Repairer,
  thread: LockedThread,
  uuid: string,
  folder: string,
): Promise<Finding[]> {
  const { job, writer, keptEdits, canFetch } = repairer;
  const check = async () => (await checkFolder(job.archive.root, folder)).findings;
  const findings = await check();
  const kind = findings[0]?.kind;
  if (!kind || writer.catalog.states.get(uuid)?.copy?.folder !== folder) return findings;

  if (kind === 'raw') {
    const record = readThreadRecord(job.archive.path(folder));
    if (record && canFetch(uuid)) await writer.catalog.writeRecord(folder, { ...record, pending: 'writing' });
    return findings;
  }
  if (kind === 'unfinished' && canFetch(uuid)) return findings;
  const written = await thread.revise(async (stored, saver) => {
    if (kind === 'manifest') await saver.reclaim(stored.thread.files);
    if (kind === 'unfinished') stored.record.pending = undefined;
    return mendFiles(stored, saver, canFetch(uuid));
  });
  keptEdits.push(...announceKeptEdits(job, written.stored.folder, written.keptEdits));
  // A new manifest names no lost file, so the files that it had to queue are told here.
  const queued = kind === 'manifest' ? written.fileProblems : [];
  const path = `${folder}/${ASSET_FILES}`;
  return [
    ...(await check()),
    ...queued.map(({ name }): Finding => ({ kind: 'file', path, problem: `lacks ${oneLine(name)}` })),
  ];
}

/** A file that differs may be the user's edit or the only copy, so it stays, under another name if need be. */
async function mendFiles(
  { folder, thread, files }: StoredThread,
  saver: FileSaver,
  canFetch: boolean,
): Promise<void> {
  for (const file of thread.files) {
    const entry = files.manifest.find(file);
    const isLost = entry ? await fileFault(files, entry) : true;
    const isLink = file.content.kind === 'link';
    if (!isLost || !(file.content.kind === 'inline' || (isLink && canFetch))) continue;
    const path = entry && files.pathOf(entry);
    if (path) {
      const kept = firstFreeName(withSuffix(path, '.changed'), (name) => !existsSync(join(folder, name)));
      renameSync(join(folder, path), join(folder, kept));
    }
    if (isLink && !entry?.failures)
      saver.recordProblem(file, new DownloadError('failed', 'the saved copy was lost'));
  }
  await saver.saveInline(thread.files);
}

/** Like an import's, the new record is current until a listing shows a later time. Returns the thread's UUID. */
async function rebuildRecord({ job, writer }: Repairer, folder: string): Promise<string | undefined> {
  const path = job.archive.path(folder);
  try {
    const raw = readRaw(path);
    const thread = parseThread(raw);
    const [uuid, state] = threadInState(writer, folder) ?? [thread.uuid];
    if (!uuid) return undefined;
    const record = recordFor({ uuid, raw, asOf: thread.updatedAt ?? 0 }, thread, undefined);
    await writer.exclusively(uuid, async () => {
      if (readThreadRecord(path)) return;
      if (existsSync(join(path, THREAD_JSON))) setAsideDamaged(join(path, THREAD_JSON));
      await writer.catalog.writeRecord(folder, { ...record, ...rememberedKeys(state) });
    });
    return uuid;
  } catch (error) {
    if (error instanceof DamagedThreadError) return undefined;
    throw error;
  }
}

function rememberedKeys(state: ThreadState | undefined): Partial<ThreadRecord> {
  if (!state?.copy) return {};
  const gone = isGone(state) && { remote_deleted: state.deleted_at, remote_expired: state.expired_at };
  return { export_via: state.copy.via, ...gone };
}

function threadInState({ catalog }: ThreadWriter, folder: string): [string, ThreadState] | undefined {
  for (const entry of catalog.states) if (entry[1].copy?.folder === folder) return entry;
  return undefined;
}
