/** What the works of one `sync` or `batch` share. */
import type { OnlineJob } from '../job.ts';
import type { Tally } from '../tally.ts';
import type { RefreshedLibrary } from './list.ts';
import type { PlanOptions } from './plan.ts';

export interface SyncOptions extends PlanOptions {
  checkDeleted?: boolean | undefined;
  refreshSpaces?: boolean | undefined;
  includeShared?: boolean | undefined;
}

export interface SyncRun {
  job: OnlineJob;
  options: SyncOptions;
  listing: RefreshedLibrary;
  tally: Tally;
  /** Set in a full sync, which asks again for all that was last asked for before this time. */
  fullSyncStart: number | undefined;
}
