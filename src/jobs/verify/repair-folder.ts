/** Mends one thread's folder as far as that needs no request. What is left shows as a gap, for the next sync. */
import { setAsideChangedFiles } from '../../archive/files/file-checks.ts';
import type { FileSaver } from '../../archive/files/file-saver.ts';
import { recordFor } from '../../archive/folder/arrival.ts';
import { readCurrent, type StoredThread } from '../../archive/folder/stored-thread.ts';
import {
  readThreadRecord,
  setAsideDamagedRecord,
  type ThreadRecord,
} from '../../archive/folder/thread-record.ts';
import { mergeTwin } from '../../archive/folder/twins.ts';
import type { FolderReport } from '../../archive/inspection/finding.ts';
import { applyDifferences } from '../../archive/markdown/generated-files.ts';
import { salvageableMarkdown } from '../../archive/markdown/salvage.ts';
import { readRaw, threadRawStore, unlessDamaged } from '../../archive/raw/thread-replies.ts';
import { isGone, type ThreadState } from '../../archive/state/thread-state.ts';
import { type OfflineJob, warn } from '../job.ts';
import { runOffline } from '../loops/offline.ts';
import type { Tally } from '../tally.ts';

interface Repairer {
  job: OfflineJob;
  tally: Tally;
  /** The user has asked for a repair, so hand edits are set aside and stored tokens blanked. */
  isAsked: boolean;
}

export async function repairFolders(
  repairer: Repairer,
  label: string,
  reports: FolderReport[],
): Promise<void> {
  const { stoppedBy } = await runOffline(repairer.job, label, reports, (report) =>
    repairFolder(repairer, report),
  );
  if (stoppedBy) throw stoppedBy;
}

async function repairFolder(
  repairer: Repairer,
  { folder, findings, ...report }: FolderReport,
): Promise<void> {
  const { job, tally, isAsked } = repairer;
  const path = job.archive.path(folder);
  const has = (...kinds: string[]) => findings.some(({ kind }) => kinds.includes(kind));
  if (has('unreadable', 'unrenderable')) return;
  const uuid = report.uuid ?? (await rebuildRecord(repairer, folder));
  if (!uuid) return;
  await job.writer.exclusively(uuid, async (thread) => {
    if (isAsked && has('token')) await blankTokens(job, folder);
    if (has('raw'))
      return tally.addKeptEdits(job, path, applyDifferences(path, salvageableMarkdown(path)).keptEdits);
    const hasMoreToMend = report.needsRenewal || has('record', 'manifest', 'file', 'markdown', 'twin');
    if (!hasMoreToMend || !thread.read()) return;
    const edit = async (stored: StoredThread, saver: FileSaver) => {
      if (has('twin')) await mergeTwin(stored, path, saver);
      for (const { fault, keptAs } of await setAsideChangedFiles(
        stored,
        isGone(job.catalog.states.get(uuid)),
      ))
        warn(job, `A saved file ${fault}, so it is had again. What was there is kept as ${keptAs}`);
      await saver.saveInline(stored.thread.files);
    };
    tally.addFiles(job, await thread.revise(edit, { resetEdits: isAsked }));
  });
}

async function blankTokens({ archive, catalog }: OfflineJob, folder: string): Promise<void> {
  const path = archive.path(folder);
  const record = readThreadRecord(path);
  const inventory = threadRawStore(path).blankTokens(record?.raw_files ?? {});
  if (record?.raw_files) await catalog.writeRecord(folder, { ...record, raw_files: inventory });
}

/** Like an import's, the new record is current until a listing shows a later time. Returns the thread's UUID. */
async function rebuildRecord({ job, tally }: Repairer, folder: string): Promise<string | undefined> {
  const { catalog, writer } = job;
  const path = job.archive.path(folder);
  const raw = unlessDamaged(() => readRaw(path)) ?? {};
  const thread = unlessDamaged(() => readCurrent(path, undefined));
  const uuid = catalog.threadIn(folder) ?? thread?.uuid;
  if (!thread || !uuid) return undefined;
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
  return { export_via: via, ...(via && { origin: 'service' }), ...gone };
}
