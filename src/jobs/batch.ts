/** Brings the archive up to date with one account: list, plan, fetch what changed. */
import type { Catalog } from '../archive/catalog.ts';
import { actionFor, needsFetch } from '../archive/freshness.ts';
import { ThreadWriter } from '../archive/thread-writer.ts';
import { firstCharacters, oneLine } from '../base/text.ts';
import { formatInstant } from '../base/time.ts';
import { GoneError, ItemRefusedError, RefusedError, type RequestError } from '../net/errors.ts';
import { BLOCKS_GAP } from '../net/rules.ts';
import { archiveThread } from './archive-thread.ts';
import { inform, type JobResult, type OnlineJob, openCatalog, warn } from './job.ts';
import { meanThreadPause, runPaced } from './paced-loop.ts';
import { isSpace, type PlannedThread, type PlanOptions, planBatch } from './plan.ts';
import { type RefreshedLibrary, refreshLibrary } from './refresh-library.ts';
import { noteIfSettled, settledThreads } from './settled.ts';
import { Tally } from './tally.ts';

const ERROR_LENGTH = 300;

export interface BatchResult extends JobResult {
  tally: Tally;
  /** Threads that keep failing and were not due in this run. */
  resting: number;
  /** Threads that still need fetching: beyond the limit, or not reached. */
  remaining: number;
  listing: RefreshedLibrary;
  /** Read only if it is asked for. */
  catalog(): Catalog;
}

export async function runBatch(
  job: OnlineJob,
  options: PlanOptions,
  { listAll = options.full } = {},
): Promise<BatchResult> {
  const account = job.session.account.key;
  const listing = await refreshLibrary(job, { full: listAll });
  const { full, force, mode, space, since } = options;
  const isPlain = !(full || force || mode || space || since !== undefined);
  const unchanged = isPlain ? settledThreads(job.archive, account) : undefined;
  if (unchanged !== undefined) {
    const tally = Object.assign(new Tally(), { unchanged });
    return { tally, failures: [], resting: 0, remaining: 0, listing, catalog: () => openCatalog(job) };
  }

  const result = await fetchChanges(job, listing, options);
  const { failures, stoppedBy, resting, remaining } = result;
  if (isPlain && !stoppedBy && failures.length + resting + remaining === 0) noteIfSettled(job, account);
  return result;
}

async function fetchChanges(
  job: OnlineJob,
  listing: RefreshedLibrary,
  options: PlanOptions,
): Promise<BatchResult> {
  const { account, threads: rows } = listing.library;
  const { space } = options;
  if (space && !rows.some((row) => isSpace(row.space, space)))
    warn(job, `No listed thread is in a space called "${space}".`);

  const catalog = openCatalog(job, { thorough: options.full });
  const writer = new ThreadWriter(catalog, job);
  const plan = planBatch(account, rows, catalog.states, options);
  const tally = new Tally();

  const loop = await runPaced<PlannedThread>(job, {
    items: plan.work,
    noun: 'thread',
    describe: ({ row }) => ({ id: row.entryUUID, title: row.title || row.entryUUID }),
    pauses: ({ mode }) => meanThreadPause(job) + (mode === 'search' ? 0 : BLOCKS_GAP),
    run: (thread) => fetchPlanned(job, writer, thread, options, tally),
    onFailure: (thread, error) => recordFailure(catalog, thread, error),
    checkpoint: (final) => catalog.checkpoint(final),
  });

  const skipped = (action: string) => plan.skipped.filter((thread) => thread.action === action).length;
  tally.unchanged += skipped('done');
  return {
    tally,
    failures: [...loop.failures, ...tally.failures],
    stoppedBy: loop.stoppedBy,
    resting: skipped('resting'),
    remaining: loop.remaining + plan.deferred,
    listing,
    catalog: () => catalog,
  };
}

async function fetchPlanned(
  job: OnlineJob,
  writer: ThreadWriter,
  planned: PlannedThread,
  options: PlanOptions,
  tally: Tally,
) {
  const { row, listed } = planned;
  const uuid = row.entryUUID;
  // The plan may be hours old, and another command may have fetched the thread since.
  if (!needsFetch(actionFor(row, writer.catalog.recheck(uuid), Date.now(), options))) {
    tally.unchanged++;
    return;
  }
  try {
    tally.add(
      job,
      await archiveThread(job, writer, {
        uuid,
        row: listed ? row : undefined,
        insist: options.full || options.force,
      }),
    );
  } catch (error) {
    if (!(error instanceof GoneError)) throw error;
    tally[error.reason]++;
    inform(job, `Perplexity no longer has "${oneLine(row.title ?? uuid)}" (${error.reason}).`);
  }
}

function recordFailure(catalog: Catalog, { row, state }: PlannedThread, error: RequestError): void {
  // A dead login says nothing about the thread.
  if (error instanceof RefusedError && !(error instanceof ItemRefusedError)) return;
  // E5 counts runs, and after an outage one run tries a thread twice: so count on from the plan's state.
  const failures = (state?.failures ?? 0) + 1;
  const verdict = {
    error: firstCharacters(error.message, ERROR_LENGTH),
    failed_at: formatInstant(Date.now()),
    failures,
  };
  catalog.setVerdict(row.entryUUID, { status: 'error', ...verdict }, row);
}
