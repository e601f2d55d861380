/** What the upkeep commands share. Most have an offline form, which must not load the network code. */
import { SignInError } from '../base/errors.ts';
import type { JobResult, OnlineJob } from '../jobs/job.ts';
import type { Context } from './context.ts';

export async function online<T>(context: Context, work: (job: OnlineJob) => Promise<T>): Promise<T> {
  const { withOnlineJob } = await import('./online.ts');
  return withOnlineJob(context, work);
}

/** Works as a further account of the config. That it has no login fails its share and not the run. */
export async function asOtherAccount(
  context: Context,
  account: string,
  work: (job: OnlineJob) => Promise<JobResult>,
): Promise<JobResult> {
  const { sessionOptions, withOnlineJob } = await import('./online.ts');
  try {
    return await withOnlineJob(context, work, { ...sessionOptions(context), account });
  } catch (error) {
    if (!(error instanceof SignInError)) throw error;
    return { failures: [{ id: account, title: '', reason: error.message }] };
  }
}
