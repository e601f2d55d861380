import { Archive } from '../archive/archive.ts';
import { serveTasks } from '../base/worker-pool.ts';
import { readStatus } from '../jobs/gaps/status.ts';
import type { OfflineJob } from '../jobs/job.ts';
import { targetFrom } from '../perplexity/target.ts';
import type { Health, HealthTask } from './health.ts';

serveTasks(async ({ root, stateFolder, account: only }: HealthTask): Promise<Health> => {
  const warnings: string[] = [];
  const job: OfflineJob = {
    archive: new Archive(root, stateFolder),
    report: (event) => event.type === 'notice' && warnings.push(event.text),
    signal: new AbortController().signal,
    target: () => targetFrom(process.env),
  };
  const { accounts, unlisted, totals, archived, gaps } = await readStatus(job, { account: only });
  return {
    accounts: accounts.map(({ threads, ...account }) => ({ ...account, listed: threads.length })),
    ...{ unlisted: unlisted.length, totals, archived, gaps, warnings },
  };
});
