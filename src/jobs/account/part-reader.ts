/** What the code for one part of an account is given. */

import type { Part } from '../../archive/account/part-records.ts';
import type { OnlineJob } from '../job.ts';
import type { FetchedSpaces } from '../spaces/fetch.ts';
import type { SyncRun } from '../sync/sync-run.ts';

/** The run that the parts are read in, once its threads and spaces are saved. */
export interface PartRun extends SyncRun {
  spaces: FetchedSpaces;
  /** The threads that have artifacts, and were not archived when those were read. */
  awaited: Set<string>;
}

/** Asks for one part and stores it. A reply of an unknown shape must throw a `BadReplyError`, never read as empty. */
export type PartReader = (job: OnlineJob, part: Part, run: PartRun) => Promise<void>;
