/** Mends threads' folders as far as that needs no request. What is left shows as a gap, for the next sync. */

import { setAsideChangedFiles } from '../../archive/files/file-checks.ts';
import { recordFor } from '../../archive/folder/arrival.ts';
import { saveInlineFiles } from '../../archive/folder/changes.ts';
import { readCurrent, readRaw, threadRecords } from '../../archive/folder/stored-thread.ts';
import type { ThreadRecord } from '../../archive/folder/thread-record.ts';
import { goneMark, readThreadRecord } from '../../archive/folder/thread-record.ts';
import { DamagedThreadError, unlessDamaged } from '../../archive/folder/thread-replies.ts';
import { surplusOf } from '../../archive/folder/twins.ts';
import type { ThreadChange } from '../../archive/folder/write-thread.ts';
import type { FolderReport } from '../../archive/inspection/check-folder.ts';
import type { Catalog } from '../../archive/state/catalog.ts';
import type { ThreadState } from '../../archive/state/thread-state.ts';
import { goneReason, isGone } from '../../archive/state/thread-state.ts';
import type { Problem } from '../../archive/store/problem.ts';
import type { Thread } from '../../thread/model.ts';
import { type OfflineJob, warn } from '../job.ts';
import { runOffline } from '../loops/offline.ts';
import type { Survey } from '../report/survey.ts';
import type { Tally } from '../tally.ts';

interface Repairer {
  job: OfflineJob;
  tally: Tally;
  /** The user has asked for a repair, so hand edits are set aside and stored tokens blanked. */
  isAsked: boolean;
}

/** What every sync does by itself before it plans what to fetch. Returns whether there was anything to mend. */
export async function mendFolders(job: OfflineJob, survey: Survey, tally: Tally): Promise<boolean> {
  const unmarked = unmarkedGone(job.catalog);
  for (const { uuid, reason, since } of unmarked)
    await job.writer.exclusively(uuid, (thread) => thread.closeAsGone(`remote_${reason}`, since));
  // A saved file that differs is set aside first, and fetched afterwards.
  const needsMending = ({ fix, damage }: Problem) => fix === 'offline' || damage?.kind === 'file';
  const reports = [...survey.reports.values(), survey.strays]
    .flat()
    .filter(({ problems }) => problems.some(needsMending));
  if (reports.length > 0) await repairFolders({ job, tally, isAsked: false }, 'Renewing files', reports);
  return reports.length + unmarked.length > 0;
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

/** Threads that the state knows to be gone and whose own record, put back from an older copy, does not. */
function unmarkedGone(catalog: Catalog) {
  return [...catalog.states].flatMap(([uuid, state]) => {
    const reason = goneReason(state);
    const record = reason && state.copy && readThreadRecord(catalog.archive.path(state.copy.folder));
    const since = state.deleted_at ?? state.expired_at;
    return reason && since && record && record.markdown_revision > 0 && !goneMark(record)
      ? { uuid, reason, since }
      : [];
  });
}

async function repairFolder({ job, tally, isAsked }: Repairer, report: FolderReport): Promise<void> {
  const { catalog, writer } = job;
  const path = job.archive.path(report.folder);
  const has = (...kinds: string[]) =>
    report.problems.some(({ damage }) => kinds.includes(damage?.kind ?? ''));
  if (has('unreadable', 'unrenderable', 'unfinished')) return;
  const uuid =
    report.uuid ??
    catalog.threadIn(report.folder) ??
    unlessDamaged(() => readCurrent(threadRecords(path), undefined).uuid);
  if (!uuid) return;

  await writer.exclusively(uuid, async (thread) => {
    const state = catalog.states.get(uuid);
    const lead = report.uuid && state?.copy?.folder !== report.folder ? thread.read() : undefined;
    const fromTwin = lead && surplusOf(lead, path);
    const change: ThreadChange = {
      ...fromTwin,
      ...(!report.uuid && { describe: (current, old) => old ?? rebuiltRecord(uuid, current, path, state) }),
      blanksTokens: isAsked && has('token'),
      async saveFiles(stored, saver) {
        await fromTwin?.saveFiles?.(stored, saver);
        for (const { fault, keptAs } of await setAsideChangedFiles(stored, isGone(state)))
          warn(job, `A saved file ${fault}. It is kept as ${keptAs}, and the original is restored.`);
        await saveInlineFiles(stored, saver);
      },
    };
    try {
      tally.addFiles(
        job,
        await thread.write(change, { resetEdits: isAsked, ...(!lead && { folder: report.folder }) }),
      );
    } catch (error) {
      if (!(error instanceof DamagedThreadError)) throw error;
    }
  });
}

/** Like an import's, the new record is current until a listing shows a later time. */
function rebuiltRecord(
  uuid: string,
  thread: Thread,
  path: string,
  state: ThreadState | undefined,
): ThreadRecord {
  const raw = unlessDamaged(() => readRaw(path)) ?? {};
  const record = recordFor({ uuid, raw, thread, asOf: thread.updatedAt ?? 0 }, thread, undefined);
  if (!state?.copy) return record;
  const { via } = state.copy;
  const gone = isGone(state) && { remote_deleted: state.deleted_at, remote_expired: state.expired_at };
  return { ...record, export_via: via, ...(via && { origin: 'service' }), ...gone };
}
