/** `sync`: a batch, then the steps that keep the rest of the archive current. */
import { type BatchResult, runBatch } from './batch.ts';
import type { OnlineJob } from './job.ts';
import type { PlanOptions } from './plan.ts';
import { type FetchedSpaces, refreshSpaces, saveNewSpaces } from './spaces/fetch.ts';
import { applyMoves, type Moves } from './spaces/moves.ts';
import { type SpacePages, writeSpacePages } from './spaces/pages.ts';
import { runFinalStep, runStep } from './steps.ts';
import { checkCandidates, type DeletionCheck } from './sync-deleted.ts';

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
  const checksDeleted = options.full || options.checkDeleted;
  const refreshesSpaces = options.full || options.refreshSpaces;
  // Deleting or moving an old thread leaves the top of the listing as it was.
  const batch = await runBatch(job, options, { listAll: checksDeleted || refreshesSpaces });
  const { catalog, listing } = batch;

  const deletions = checksDeleted
    ? await runStep(batch, () => checkCandidates(job, catalog(), options.limit))
    : undefined;
  const fetchSpaces = refreshesSpaces ? refreshSpaces : saveNewSpaces;
  const spaces = await runStep(batch, () => fetchSpaces(job, listing.library));
  const moves = refreshesSpaces ? await runStep(batch, () => applyMoves(job, catalog())) : undefined;
  const pages = await runFinalStep(batch, () => writeSpacePages(job, catalog, { ifStale: !refreshesSpaces }));
  return { ...batch, deletions, spaces, moves, pages };
}
