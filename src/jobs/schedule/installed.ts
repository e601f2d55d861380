/** The note of the job that `schedule --install` has made for an archive. `status` reads it, so it loads little. */

import type { Archive } from '../../archive/archive.ts';
import {
  noticesOfOthers,
  postNotice,
  wasRenewedWithin,
  withdrawNotice,
} from '../../archive/state/machines.ts';
import { PplxError } from '../../base/errors.ts';
import { readJson, removeFile, writeIfChanged } from '../../base/files.ts';
import { asObject, asString } from '../../base/json.ts';
import { oneLine } from '../../base/text.ts';
import { DAY } from '../../base/time.ts';
import { jobFile } from './command.ts';

const SCHEDULERS = {
  systemd: async () => (await import('./schedulers/systemd.ts')).systemd,
  launchd: async () => (await import('./schedulers/launchd.ts')).launchd,
  'task-scheduler': async () => (await import('./schedulers/task-scheduler.ts')).taskScheduler,
  cron: async () => (await import('./schedulers/cron.ts')).cron,
};

/** A machine whose job has not run for so long may be gone for good. */
const JOB_LAPSES_AFTER = 7 * DAY;

export type SchedulerName = keyof typeof SCHEDULERS;

export interface InstalledJob {
  scheduler: SchedulerName;
  /** `03:17`, on the user's clock. */
  at: string;
  /** Null for every account. */
  account: string | null;
}

/** `installed` is false when the scheduler no longer shows the job, as after the user has deleted it there. */
export type JobStatus = InstalledJob & { installed: boolean };

/** The job of another machine that shares the archive. `at` is on that machine's clock. */
export type JobElsewhere = Omit<InstalledJob, 'scheduler'> & { machine: string };

export function loadScheduler(name: SchedulerName) {
  return SCHEDULERS[name]();
}

export function jobName(archive: Archive): string {
  return `pplx-export-${archive.id}`;
}

export function readInstalledJob(archive: Archive): InstalledJob | undefined {
  const { scheduler, at, account } = asObject(readJson(jobFile(archive, '.json')));
  if (!Object.hasOwn(SCHEDULERS, asString(scheduler))) return undefined;
  return { scheduler: scheduler as SchedulerName, at: asString(at), account: asString(account) || null };
}

export function noteInstalledJob(archive: Archive, job: InstalledJob | undefined): void {
  if (job) writeIfChanged(jobFile(archive, '.json'), JSON.stringify(job));
  else removeFile(jobFile(archive, '.json'));
  announceJob(archive);
}

/** Tells the other machines that share the archive whether this one has a job. Each of the job's runs renews that. */
export function announceJob(archive: Archive): void {
  const job = readInstalledJob(archive);
  if (job) postNotice(archive, 'job', { at: job.at, account: job.account });
  else withdrawNotice(archive, 'job');
}

export function jobsElsewhere(archive: Archive): JobElsewhere[] {
  return noticesOfOthers(archive, 'job')
    .filter((notice) => wasRenewedWithin(notice, JOB_LAPSES_AFTER))
    .map(({ machineName, details }) => ({
      machine: machineName,
      at: oneLine(asString(details.at)),
      account: oneLine(asString(details.account)) || null,
    }));
}

export async function jobStatus(archive: Archive): Promise<JobStatus | undefined> {
  const job = readInstalledJob(archive);
  if (!job) return undefined;
  const installed = await (await loadScheduler(job.scheduler)).has(jobName(archive)).catch((error) => {
    if (!(error instanceof PplxError)) throw error;
    return false;
  });
  return { ...job, installed };
}
