/** What every sync mends by itself, offline, before it plans what to fetch. */
import { goneMark, readThreadRecord } from '../../archive/folder/thread-record.ts';
import { type FolderReport, isDamage } from '../../archive/inspection/finding.ts';
import type { Catalog } from '../../archive/state/catalog.ts';
import { goneReason } from '../../archive/state/thread-state.ts';
import type { Survey } from '../gaps/survey.ts';
import type { OfflineJob } from '../job.ts';
import type { Tally } from '../tally.ts';
import { repairFolders } from './repair-folder.ts';

const MENDED_OFFLINE = ['record', 'manifest', 'file', 'markdown', 'twin'];

/** Returns whether there was anything to mend. */
export async function mendFolders(job: OfflineJob, survey: Survey, tally: Tally): Promise<boolean> {
  const unmarked = unmarkedGone(job.catalog);
  for (const { uuid, reason, since } of unmarked)
    await job.writer.exclusively(uuid, (thread) => thread.closeAsGone(`remote_${reason}`, since));
  const reports = [...survey.reports.values(), survey.strays].flat().filter(needsMending);
  if (reports.length > 0) await repairFolders({ job, tally, isAsked: false }, 'Renewing files', reports);
  return reports.length + unmarked.length > 0;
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

function needsMending({ findings, needsRenewal }: FolderReport): boolean {
  return (
    needsRenewal || findings.some((finding) => isDamage(finding) && MENDED_OFFLINE.includes(finding.kind))
  );
}
