/** Mends one thread's folder as far as that needs no request. What is left shows as a gap, for the next sync. */
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { savedFileFault } from '../../archive/files/file-checks.ts';
import type { FileSaver } from '../../archive/files/file-saver.ts';
import { recordFor } from '../../archive/folder/arrival.ts';
import type { StoredThread } from '../../archive/folder/stored-thread.ts';
import {
  readThreadRecord,
  setAsideDamagedRecord,
  type ThreadRecord,
} from '../../archive/folder/thread-record.ts';
import type { ThreadWriter } from '../../archive/folder/thread-writer.ts';
import { mergeTwin } from '../../archive/folder/twins.ts';
import type { FolderReport } from '../../archive/inspection/finding.ts';
import { firstFreeName, withSuffix } from '../../archive/names.ts';
import { readRaw, threadRawStore, unlessDamaged } from '../../archive/raw/thread-replies.ts';
import { isGone, type ThreadState } from '../../archive/state/thread-state.ts';
import { parseThread } from '../../thread/parse.ts';
import { type OfflineJob, warn } from '../job.ts';
import type { Tally } from '../tally.ts';

export interface Repairer {
  job: OfflineJob;
  writer: ThreadWriter;
  tally: Tally;
  /** The user has asked for a repair, so hand edits are set aside and stored tokens blanked. */
  isAsked: boolean;
}

export async function repairFolder(
  repairer: Repairer,
  { folder, findings, ...report }: FolderReport,
): Promise<void> {
  const { job, writer, tally, isAsked } = repairer;
  const has = (...kinds: string[]) => findings.some(({ kind }) => kinds.includes(kind));
  if (has('unreadable', 'unrenderable')) return;
  const uuid = report.uuid ?? (await rebuildRecord(repairer, folder));
  if (!uuid) return;
  await writer.exclusively(uuid, async (thread) => {
    if (isAsked && has('token')) await blankTokens(writer, folder);
    const hasMoreToMend = report.needsRenewal || has('record', 'manifest', 'file', 'markdown', 'twin');
    if (!hasMoreToMend || has('raw') || !thread.read()) return;
    const edit = async (stored: StoredThread, saver: FileSaver) => {
      if (has('twin')) await mergeTwin(stored, job.archive.path(folder), saver);
      await setAsideChangedFiles(job, stored, isGone(writer.catalog.states.get(uuid)));
      await saver.saveInline(stored.thread.files);
    };
    tally.addFiles(job, await thread.revise(edit, { resetEdits: isAsked }));
  });
}

/** A file that differs may be the user's edit, so it stays under another name while the original is had again. */
async function setAsideChangedFiles(
  job: OfflineJob,
  stored: StoredThread,
  isThreadGone: boolean,
): Promise<void> {
  const { folder, thread, files } = stored;
  for (const file of thread.files) {
    const canBeHad = file.content.kind === 'inline' || (file.content.kind === 'link' && !isThreadGone);
    const entry = files.manifest.find(file);
    const path = canBeHad && entry && files.pathOf(entry);
    const fault = path && (await savedFileFault(files, entry));
    if (!fault) continue;
    const kept = firstFreeName(withSuffix(path, '.changed'), (name) => !existsSync(join(folder, name)));
    renameSync(join(folder, path), join(folder, kept));
    warn(job, `A saved file ${fault}, so it is had again. What was there is kept as ${join(folder, kept)}`);
  }
}

async function blankTokens({ catalog }: ThreadWriter, folder: string): Promise<void> {
  const path = catalog.archive.path(folder);
  const record = readThreadRecord(path);
  const inventory = threadRawStore(path).blankTokens(record?.raw_files ?? {});
  if (record?.raw_files) await catalog.writeRecord(folder, { ...record, raw_files: inventory });
}

/** Like an import's, the new record is current until a listing shows a later time. Returns the thread's UUID. */
async function rebuildRecord({ job, writer, tally }: Repairer, folder: string): Promise<string | undefined> {
  const { catalog } = writer;
  const path = job.archive.path(folder);
  const raw = unlessDamaged(() => readRaw(path));
  const thread = raw && parseThread(raw);
  const uuid = catalog.threadIn(folder) ?? thread?.uuid;
  if (!raw || !thread || !uuid) return undefined;
  const record = recordFor({ uuid, raw, thread, asOf: thread.updatedAt ?? 0 }, thread, undefined);
  await writer.exclusively(uuid, async () => {
    if (readThreadRecord(path)) return;
    tally.addKeptEdits(job, path, setAsideDamagedRecord(path));
    await catalog.writeRecord(folder, { ...record, ...rememberedKeys(catalog.states.get(uuid)) });
  });
  return uuid;
}

function rememberedKeys(state: ThreadState | undefined): Partial<ThreadRecord> {
  if (!state?.copy) return {};
  const { via } = state.copy;
  const gone = isGone(state) && { remote_deleted: state.deleted_at, remote_expired: state.expired_at };
  return { export_via: via, origin: via ? 'service' : 'import', ...gone };
}
