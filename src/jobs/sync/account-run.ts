/** One `batch` or `sync` for an account at a time, and a note for `status` of how it went. */

import { listedAccounts } from '../../archive/account/library.ts';
import {
  type LastRun,
  lastFinishedAt,
  readSyncRecord,
  updateSyncRecord,
} from '../../archive/account/sync-record.ts';
import type { Archive } from '../../archive/archive.ts';
import { AppError, describeError, needsSignIn } from '../../base/errors.ts';
import { count } from '../../base/text.ts';
import { formatInstant } from '../../base/time.ts';
import { gapsAfterRun } from '../gaps/find-gaps.ts';
import type { Gap } from '../gaps/gap.ts';
import type { OnlineJob } from '../job.ts';
import type { BatchResult } from './batch.ts';

/** `gaps` is undefined when the run was interrupted before they could be found. */
export type WithGaps<Result> = Result & { gaps: Gap[] | undefined };

export async function asAccountRun<Result extends BatchResult>(
  job: OnlineJob,
  run: () => Promise<Result>,
): Promise<WithGaps<Result>> {
  const { archive } = job;
  const account = job.session.account.key;
  archive.claimBatch(account);
  await note(archive, account, { result: 'running', pid: process.pid });
  try {
    const result = await run();
    const { failures, stoppedBy } = result;
    if (stoppedBy) await noteFailure(archive, account, stoppedBy);
    else if (failures.length === 0) await note(archive, account, { result: 'ok' });
    else await note(archive, account, { result: 'failed', error: count(failures.length, 'failure') });
    if (job.signal.aborted || (stoppedBy && !(stoppedBy instanceof AppError)))
      return { ...result, gaps: undefined };
    return { ...result, gaps: await gapsAfterRun(job, result.listing.library, result.settled) };
  } catch (error) {
    await noteFailure(archive, account, error);
    throw error;
  }
}

/** A run that could not sign in, which is how nightly runs usually fail. Without a name, it was the only account's. */
export async function noteFailedStart(
  archive: Archive,
  name: string | undefined,
  error: unknown,
): Promise<void> {
  const [account, ...others] = listedAccounts(archive).filter((listed) => (name ?? listed) === listed);
  if (account && others.length === 0) await noteFailure(archive, account, error);
}

/** The user has signed in again, so the last run's failure no longer waits for them. */
export async function noteSignIn(archive: Archive, account: string): Promise<void> {
  if (!readSyncRecord(archive, account).last_run?.needs_user) return;
  await updateSyncRecord(archive, account, ({ last_run }) => ({
    ...(last_run && { last_run: { ...last_run, needs_user: undefined } }),
  }));
}

async function noteFailure(archive: Archive, account: string, error: unknown): Promise<void> {
  try {
    await note(archive, account, {
      result: 'failed',
      error: describeError(error),
      stopped: true,
      needs_user: needsSignIn(error) || undefined,
    });
  } catch {
    // A full disk also fails the note about it. The record then still says `running`, which reads as failed.
  }
}

function note(archive: Archive, account: string, run: Omit<LastRun, 'at'>): Promise<unknown> {
  const at = formatInstant(Date.now());
  const hasFinished = run.result !== 'running' && !run.stopped;
  return updateSyncRecord(archive, account, (record) => ({
    last_run: { at, ...run },
    last_finished_at: hasFinished ? at : lastFinishedAt(record),
  }));
}
