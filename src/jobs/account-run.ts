/** One `batch` or `sync` for an account at a time, and a note for `status` of how it went. */
import type { Archive } from '../archive/archive.ts';
import { listedAccounts } from '../archive/library.ts';
import { type LastRun, updateSyncRecord } from '../archive/sync-record.ts';
import { describeError } from '../base/errors.ts';
import { count } from '../base/text.ts';
import { formatInstant } from '../base/time.ts';
import type { JobResult, OnlineJob } from './job.ts';

export async function asAccountRun<Result extends JobResult>(
  job: OnlineJob,
  run: () => Promise<Result>,
): Promise<Result> {
  const { archive } = job;
  const account = job.session.account.key;
  archive.claimBatch(account);
  await note(archive, account, { result: 'running', pid: process.pid });
  try {
    const result = await run();
    const { failures, stoppedBy } = result;
    const problem = stoppedBy ?? (failures.length > 0 && count(failures.length, 'failure'));
    await (problem ? noteFailure(archive, account, problem) : note(archive, account, { result: 'ok' }));
    return result;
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

async function noteFailure(archive: Archive, account: string, error: unknown): Promise<void> {
  try {
    await note(archive, account, { result: 'failed', error: describeError(error) });
  } catch {
    // A full disk also fails the note about it. The record then still says `running`, which reads as failed.
  }
}

function note(archive: Archive, account: string, run: Omit<LastRun, 'at'>): Promise<unknown> {
  return updateSyncRecord(archive, account, () => ({ last_run: { at: formatInstant(Date.now()), ...run } }));
}
