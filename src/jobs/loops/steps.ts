/** The steps of a longer job, each adding how it ended to the job's `result`. */
import { graverError } from '../../base/errors.ts';
import type { JobResult } from '../job.ts';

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
