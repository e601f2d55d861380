/** Brings the archive up to date with one account: list, mend, plan, fetch what changed. */

import { ThreadWriter } from '../../archive/folder/thread-writer.ts';
import type { Catalog } from '../../archive/state/catalog.ts';
import { actionFor, needsFetch } from '../../archive/state/freshness.ts';
import { describeError, errorCode } from '../../base/errors.ts';
import { firstCharacters, oneLine } from '../../base/text.ts';
import { formatInstant } from '../../base/time.ts';
import { GoneError, ItemRefusedError, RefusedError } from '../../net/errors.ts';
import { BLOCKS_GAP } from '../../net/rules.ts';
import { archiveThread, type ThreadOrder } from '../fetch/archive-thread.ts';
import { readSettled, type Settled } from '../gaps/settled.ts';
import { type Survey, surveyArchive, wantedAt } from '../gaps/survey.ts';
import { inform, type JobResult, type OnlineJob, openCatalog, warn } from '../job.ts';
import { ItemError, type ItemFailure, meanThreadPause, runPaced } from '../loops/paced.ts';
import { Tally } from '../tally.ts';
import { isSpace, type PlannedThread, type PlanOptions, planBatch } from './plan.ts';
import { type RefreshedLibrary, refreshLibrary } from './refresh-library.ts';

const ERROR_LENGTH = 300;
/** Inside one thread's folder, these say nothing about the rest of the disk. */
const FOLDER_FAULTS = ['EISDIR', 'ENOTDIR', 'EEXIST', 'EACCES', 'EPERM', 'EIO', 'ENAMETOOLONG'];

export interface BatchResult extends JobResult {
  tally: Tally;
  /** Threads that keep failing and were not due in this run. */
  resting: number;
  /** Threads that still need fetching: beyond the limit, or not reached. */
  remaining: number;
  listing: RefreshedLibrary;
  /** Set when it was known without looking that there is nothing to do. */
  settled: Settled | undefined;
  /** Read only if it is asked for. */
  catalog(): Catalog;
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
  if (!settled) return fetchChanges(job, listing, options, Boolean(thorough));
  const tally = Object.assign(new Tally(), { unchanged: settled.threads });
  return { tally, failures: [], resting: 0, remaining: 0, listing, settled, catalog: () => openCatalog(job) };
}

async function fetchChanges(
  job: OnlineJob,
  listing: RefreshedLibrary,
  options: PlanOptions,
  thorough: boolean,
): Promise<BatchResult> {
  const { library } = listing;
  const { space } = options;
  if (space && !library.threads.some((row) => isSpace(row.space, space)))
    warn(job, `No listed thread is in a space called "${space}".`);

  const catalog = openCatalog(job, { thorough });
  const writer = new ThreadWriter(catalog, job);
  const tally = new Tally();
  const survey = await surveyAndMend(job, writer, tally, thorough);
  const plan = planBatch(library, survey, options);

  const loop = await runPaced<PlannedThread>(job, {
    items: plan.work,
    noun: 'thread',
    describe: ({ row }) => ({ id: row.entryUUID, title: row.title || row.entryUUID }),
    pauses: ({ mode }) => meanThreadPause(job) + (mode === 'search' ? 0 : BLOCKS_GAP),
    run: async ({ row, listed }) => {
      const uuid = row.entryUUID;
      // The plan may be hours old, and another command may have fetched the thread since.
      const action = actionFor(row, catalog.recheck(uuid), Date.now(), options, () => wantedAt(survey, uuid));
      const effort = options.force ? 'all' : options.full ? 'failing' : 'due';
      if (needsFetch(action))
        await fetchAndCount(job, writer, { uuid, [listed ? 'row' : 'staleRow']: row, effort }, tally);
      else tally.unchanged++;
    },
    onFailure: (thread, error, counts) => recordFailure(catalog, thread, error, counts),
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
    settled: undefined,
    catalog: () => catalog,
  };
}

/** Mending comes first, so that nothing is fetched which the folders can give. */
async function surveyAndMend(
  job: OnlineJob,
  writer: ThreadWriter,
  tally: Tally,
  thorough: boolean,
): Promise<Survey> {
  const survey = await surveyArchive(job, writer.catalog, { thorough });
  const { mendFolders } = await import('../verify/mend.ts');
  return (await mendFolders(job, writer, survey, tally)) ? surveyArchive(job, writer.catalog) : survey;
}

export async function fetchAndCount(
  job: OnlineJob,
  writer: ThreadWriter,
  order: ThreadOrder,
  tally: Tally,
): Promise<void> {
  const { uuid, row = order.staleRow } = order;
  try {
    tally.add(job, await archiveThread(job, writer, order));
  } catch (error) {
    if (isOwnFault(error, writer.catalog.folderOf(uuid))) throw new ItemError(describeError(error));
    if (!(error instanceof GoneError)) throw error;
    tally[error.reason]++;
    inform(job, `Perplexity no longer has "${oneLine(row?.title ?? uuid)}" (${error.reason}).`);
  }
}

/** Whether the error comes of this thread's content or its folder, so that the other threads will not meet it. */
function isOwnFault(error: unknown, folder: string | undefined): boolean {
  if (error instanceof RangeError || error instanceof TypeError) return true;
  const path = error instanceof Error && 'path' in error ? String(error.path) : '';
  return folder !== undefined && path.startsWith(folder) && FOLDER_FAULTS.includes(errorCode(error) ?? '');
}

function recordFailure(
  catalog: Catalog,
  { row, state }: PlannedThread,
  error: ItemFailure,
  counts: boolean,
): void {
  // A dead login says nothing about the thread.
  if (error instanceof RefusedError && !(error instanceof ItemRefusedError)) return;
  // E5 counts runs, and after an outage one run tries a thread twice: so count on from the plan's state.
  const failures = (state?.failures ?? 0) + Number(counts);
  const failedAt = counts ? undefined : state?.failed_at;
  const verdict = {
    error: firstCharacters(error.message, ERROR_LENGTH),
    failed_at: failedAt ?? formatInstant(Date.now()),
    failures,
  };
  catalog.setVerdict(row.entryUUID, { status: 'error', ...verdict }, row);
}
