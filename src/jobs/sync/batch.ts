/** Brings the archive up to date with one account: list, mend, plan, fetch what changed. */
import { readSettled, type Settled } from '../gaps/settled.ts';
import type { JobResult, OnlineJob } from '../job.ts';
import { Tally } from '../tally.ts';
import type { PlanOptions } from './plan.ts';
import { type RefreshedLibrary, refreshLibrary } from './refresh-library.ts';

export interface BatchResult extends JobResult {
  tally: Tally;
  /** Threads that keep failing and were not due in this run. */
  resting: number;
  /** Threads that still need fetching: beyond the limit, or not reached. */
  remaining: number;
  listing: RefreshedLibrary;
  /** Set when it was known without looking that there is nothing to do. */
  settled: Settled | undefined;
}

/** With `listAll` the whole account is listed, and with `thorough` every folder is read. */
export async function runBatch(
  job: OnlineJob,
  options: PlanOptions,
  { listAll = options.full, thorough = options.full } = {},
): Promise<BatchResult> {
  const listing = await refreshLibrary(job, { full: listAll });
  const { force, mode, space, since } = options;
  const isPlain = !(thorough || force || mode || space || since !== undefined);
  const settled = isPlain ? readSettled(job.archive, job.session.account.key) : undefined;
  if (!settled)
    return (await import('./fetch-changes.ts')).fetchChanges(job, listing, options, Boolean(thorough));
  const tally = Object.assign(new Tally(), { unchanged: settled.threads });
  return { tally, failures: [], resting: 0, remaining: 0, listing, settled };
}
