/** One `batch` or `sync` for an account at a time, and a note for `status` of how it went. */
import { resolve } from 'node:path';
import { namedAccount } from '../accounts/account.ts';
import { listedAccounts } from '../archive/account/library.ts';
import {
  type LastRun,
  lastFinishedAt,
  readSyncRecord,
  updateSyncRecord,
} from '../archive/account/sync-record.ts';
import type { Archive } from '../archive/archive.ts';
import { describeError, needsSignIn, PplxError, UsageError } from '../base/errors.ts';
import { count } from '../base/text.ts';
import { formatInstant } from '../base/time.ts';
import { gapsAfterRun } from '../jobs/gaps/find-gaps.ts';
import type { Gap } from '../jobs/gaps/gap.ts';
import type { OfflineJob, OnlineJob } from '../jobs/job.ts';
import type { BatchResult } from '../jobs/sync/batch.ts';
import type { Call } from './settings.ts';

/** `gaps` is undefined when the run was interrupted before they could be found. */
export type WithGaps<Result> = Result & { gaps: Gap[] | undefined };

export function asAccountRun<Result extends BatchResult>(
  job: OfflineJob,
  { account, cookies }: Call,
  work: (job: OnlineJob) => Promise<Result>,
): Promise<WithGaps<Result>> {
  const { archive } = job;
  const name = namedAccount(job.config(), account);
  let hasSignedIn = false;
  const signedIn = (online: OnlineJob) => {
    hasSignedIn = true;
    const { key } = online.session.account;
    const run = () => runAndNote(online, work);
    return key === name ? run() : archive.withAccountClaimed(key, run);
  };
  // A second run must end at once, before its probe has waited in line to learn whose account it is.
  const claim = name ?? `whoever is in ${cookies ? resolve(cookies) : 'the saved login'}`;
  return archive.withAccountClaimed(claim, () =>
    job.signIn(signedIn).catch(async (error) => {
      if (!hasSignedIn && !(error instanceof UsageError)) await noteFailedStart(archive, name, error);
      throw error;
    }),
  );
}

async function runAndNote<Result extends BatchResult>(
  job: OnlineJob,
  work: (job: OnlineJob) => Promise<Result>,
) {
  const { archive } = job;
  const account = job.session.account.key;
  await note(archive, account, { result: 'running', pid: process.pid });
  try {
    const result = await work(job);
    const { failures, stoppedBy } = result;
    if (stoppedBy) await noteFailure(archive, account, stoppedBy);
    else if (failures.length === 0) await note(archive, account, { result: 'ok' });
    else await note(archive, account, { result: 'failed', error: count(failures.length, 'failure') });
    if (job.signal.aborted || (stoppedBy && !(stoppedBy instanceof PplxError)))
      return { ...result, gaps: undefined };
    return { ...result, gaps: await gapsAfterRun(job, result.listing.library, result.settled) };
  } catch (error) {
    await noteFailure(archive, account, error);
    throw error;
  }
}

/** A run that could not sign in, which is how nightly runs usually fail. Without a name, it was the only account's. */
async function noteFailedStart(archive: Archive, name: string | undefined, error: unknown): Promise<void> {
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
