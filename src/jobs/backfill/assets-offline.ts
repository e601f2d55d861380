/** The first phase of `assets-backfill`: writes out the files that the raw replies hold. Offline. */
import type { Catalog } from '../../archive/state/catalog.ts';
import { isGone } from '../../archive/state/thread-state.ts';
import { compareText } from '../../base/text.ts';
import { breathe, type JobResult, type OfflineJob } from '../job.ts';
import { sweepFolders } from '../loops/folders.ts';
import { reviser } from '../reviser.ts';
import type { Tally } from '../tally.ts';
import { type AssetGaps, findGaps, type GapOutcome } from './asset-gaps.ts';

export interface Extraction extends JobResult {
  /** Threads that lack something which only the service has, in path order. */
  gaps: AssetGaps[];
  /** Threads with offline work beyond the limit. */
  remaining: number;
}

export async function extractAssets(
  job: OfflineJob,
  catalog: Catalog,
  tally: Tally,
  limit?: number,
): Promise<Extraction> {
  const result: Extraction = { gaps: [], remaining: 0, failures: [] };
  const writer = reviser(job, catalog);
  try {
    await surveyGaps(job, catalog, result);
    const due = result.gaps.filter(({ offlineWork }) => offlineWork);
    result.remaining = due.length;
    for (const [done, { uuid }] of due.slice(0, limit || undefined).entries()) {
      await breathe(job.signal);
      job.report({ type: 'progress', label: 'Extracting', done, total: due.length });
      const written = await writer.exclusively(uuid, (thread) =>
        thread.revise((stored, saver) => saver.saveInline(stored.thread.files)),
      );
      tally.addFiles(job, written);
      result.remaining--;
      await catalog.checkpoint();
    }
  } catch (error) {
    result.stoppedBy = error;
  }
  await catalog.save();
  return result;
}

async function surveyGaps(job: OfflineJob, catalog: Catalog, { gaps, failures }: Extraction): Promise<void> {
  const onOutcome = (outcome: GapOutcome) => {
    if ('damage' in outcome) {
      failures.push({ id: job.archive.path(outcome.folder), title: '', reason: outcome.damage });
      return;
    }
    outcome.lacksBlocks &&= !isGone(catalog.states.get(outcome.uuid));
    if (outcome.offlineWork || outcome.lacksBlocks || outcome.links.length > 0) gaps.push(outcome);
  };
  await sweepFolders(job, {
    label: 'Looking for missing files',
    folders: catalog.folders(),
    options: {},
    work: findGaps,
    worker: 'gaps-worker',
    onOutcome,
  });
  gaps.sort((left, right) => compareText(left.folder, right.folder));
}
