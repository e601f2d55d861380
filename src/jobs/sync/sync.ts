/** `sync`: a batch, then the steps that keep the rest of the archive current. Once a week it sweeps. */

import { scrubStoredMessages } from '../../archive/account/scrub-messages.ts';
import { isSweepDue, readSyncRecord, updateSyncRecord } from '../../archive/account/sync-record.ts';
import { ThreadWriter } from '../../archive/folder/thread-writer.ts';
import { wasArchivedAsOf } from '../../archive/state/freshness.ts';
import type { Thread } from '../../thread/model.ts';
import { type Survey, surveyArchive, wantedAt } from '../gaps/survey.ts';
import type { OnlineJob } from '../job.ts';
import { runFinalStep, runStep } from '../loops/steps.ts';
import { type FetchedSpaces, refreshSpaces, saveNewSpaces } from '../spaces/fetch.ts';
import { applyMoves, type Moves } from '../spaces/moves.ts';
import { type SpacePages, writeSpacePages } from '../spaces/pages.ts';
import { type BatchResult, fetchAndCount, runBatch } from './batch.ts';
import { checkCandidates, type DeletionCheck } from './deletions.ts';
import type { PlanOptions } from './plan.ts';

export interface SyncOptions extends PlanOptions {
  checkDeleted?: boolean | undefined;
  refreshSpaces?: boolean | undefined;
}

/** A step that did not run is undefined. */
export interface SyncResult extends BatchResult {
  deletions: DeletionCheck | undefined;
  spaces: FetchedSpaces | undefined;
  moves: Moves | undefined;
  pages: SpacePages | undefined;
}

export async function runSync(job: OnlineJob, options: SyncOptions): Promise<SyncResult> {
  const { archive } = job;
  const account = job.session.account.key;
  const record = readSyncRecord(archive, account);
  const sweeps = Boolean(options.full || isSweepDue(record));
  // In the first sweep, the list of spaces has only just told all that there is to tell.
  const isFirst = !options.full && !record.listed_spaces && !record.unread?.spaces;
  const refreshesSpaces = Boolean(options.refreshSpaces || (sweeps && !isFirst));
  if (sweeps || record.swept_at === undefined)
    await archive.withIndexLock(() => scrubStoredMessages(archive.root));

  // Deleting or moving an old thread leaves the top of the listing as it was. A sweep that was cut short has its listing.
  const isListingOld = isSweepDue({ ...record, swept_at: undefined });
  const listAll = options.full || options.checkDeleted || options.refreshSpaces || isListingOld;
  const batch = await runBatch(job, options, { listAll, thorough: sweeps });
  const { catalog, listing } = batch;
  const deletions =
    sweeps || options.checkDeleted
      ? await runStep(batch, () => checkUnlisted(job, batch, options))
      : undefined;
  const fetchSpaces = refreshesSpaces ? refreshSpaces : saveNewSpaces;
  const spaces = await runStep(batch, () => fetchSpaces(job, listing.library));
  const moves =
    sweeps || refreshesSpaces ? await runStep(batch, () => applyMoves(job, catalog())) : undefined;
  const pages = await runFinalStep(batch, () => writeSpacePages(job, catalog, { ifStale: !refreshesSpaces }));

  const hasSwept = sweeps && !batch.stoppedBy && deletions?.remaining === 0 && deletions.unreached === 0;
  await updateSyncRecord(archive, account, ({ last_full_index_at, swept_at = last_full_index_at }) => ({
    swept_at: hasSwept ? last_full_index_at : swept_at,
  }));
  return { ...batch, deletions, spaces, moves, pages };
}

/** A thread that has left the list is marked if it is gone, and else kept current. */
async function checkUnlisted(
  job: OnlineJob,
  batch: BatchResult,
  options: SyncOptions,
): Promise<DeletionCheck> {
  const { tally } = batch;
  const catalog = batch.catalog();
  const writer = new ThreadWriter(catalog, job);
  const failedBefore = tally.failures.length;
  let survey: Survey | undefined;
  const keep = async (uuid: string, thread: Thread) => {
    survey ??= await surveyArchive(job, catalog);
    const isWhole = wasArchivedAsOf(catalog.states.get(uuid), thread) && wantedAt(survey, uuid) === undefined;
    if (!isWhole) await fetchAndCount(job, writer, { uuid, effort: 'due' }, tally);
  };
  const check = await checkCandidates(job, catalog, options.limit, keep);
  // Unless the user asked, a thread that the service neither lists nor gives out is no failure: its copy is safe.
  const wasAsked = options.full || options.checkDeleted;
  const failures = check.failures.filter(({ id }) => wasAsked || !check.refused.includes(id));
  return { ...check, failures: [...failures, ...tally.failures.slice(failedBefore)] };
}
