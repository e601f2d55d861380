/** The steps of a longer job, each adding how it ended to the job's `result`. */
import { graverError, SignInError } from '../../base/errors.ts';
import type { JobResult, OfflineJob, OnlineJob } from '../job.ts';

/** Runs nothing once the job has stopped. */
export async function runStep<Step extends JobResult>(
  result: JobResult,
  step: () => Promise<Step>,
): Promise<Step | undefined> {
  return result.stoppedBy ? undefined : runFinalStep(result, step);
}

/** For quick offline work that saves what a job has done, however far it got. */
export async function runFinalStep<Step extends JobResult>(
  result: JobResult,
  step: () => Promise<Step>,
): Promise<Step | undefined> {
  try {
    const ended = await step();
    result.failures.push(...ended.failures);
    result.stoppedBy = graverError(result.stoppedBy, ended.stoppedBy);
    return ended;
  } catch (error) {
    result.stoppedBy = graverError(result.stoppedBy, error);
    return undefined;
  }
}

/** A step as a further account of the config. If that has no login, only this step fails, and not the run. */
export function runStepAs(
  job: OfflineJob,
  account: string,
  result: JobResult,
  step: (job: OnlineJob) => Promise<JobResult>,
): Promise<unknown> {
  return runStep(result, () =>
    job.signIn(step, account).catch((error) => {
      if (!(error instanceof SignInError)) throw error;
      return { failures: [{ id: account, title: '', reason: error.message }] };
    }),
  );
}
