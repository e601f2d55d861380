/** The one door to the service. Offline commands never load it. */
import { type SessionOptions, transportOf } from '../accounts/connection.ts';
import { openSession } from '../accounts/session.ts';
import { readSyncRecord } from '../archive/account/sync-record.ts';
import { describeError, SignInError } from '../base/errors.ts';
import { type OfflineJob, type OnlineJob, warn } from '../jobs/job.ts';
import { explainProbeFailure } from '../net/errors.ts';

export interface OnlineOptions extends SessionOptions {
  keepGoing: boolean;
  /** The work stores nothing, so the archive is neither checked nor created. */
  storesNothing: boolean;
}

/** Each connection to the user's browser prompts them, and that browser has one account open. */
const runsThatUsedTab = new WeakSet<OfflineJob>();

/** Signs in, makes sure that the archive may take this account's threads, runs `work`, and closes the session. */
export async function goOnline<T>(
  job: OfflineJob,
  options: OnlineOptions,
  work: (job: OnlineJob) => Promise<T>,
): Promise<T> {
  const { archive } = job;
  const { config, target, clock, keepGoing, storesNothing } = options;
  if (!storesNothing) {
    archive.checkTarget(target.simulated);
    if (config.unsupported.length > 0)
      warn(
        job,
        `${config.unsupported.join(' and ')} in ${config.path}: not supported, so nothing is committed or pushed.`,
      );
  }
  if (transportOf(options) === 'tab') {
    if (runsThatUsedTab.has(job))
      throw new SignInError(
        'Your browser is signed in to one account at a time.',
        ` Switch it to ${options.account}, and run the command again with --account ${options.account}.`,
      );
    runsThatUsedTab.add(job);
  }
  const session = await openSession(options).catch(explainProbeFailure);
  try {
    if (!storesNothing) {
      const { key, userId } = session.account;
      const owner = readSyncRecord(archive, key).user_id;
      if (owner && owner !== userId)
        throw new SignInError(
          `In this archive "${key}" is another Perplexity user than the one who is signed in.`,
        );
      archive.prepareForWriting({ syncedWithService: !target.simulated });
    }
    return await work({ ...job, session, clock, keepGoing });
  } finally {
    // A browser that will not close must not cost the caller a result, such as an answer that was paid for.
    await session.close().catch((error) => warn(job, `The session did not close: ${describeError(error)}`));
  }
}
