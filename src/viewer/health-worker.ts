import { Archive } from '../archive/archive.ts';
import { serveTasks } from '../base/worker-pool.ts';
import { readStatus } from '../jobs/status.ts';
import type { Health, HealthTask } from './health.ts';

serveTasks(({ root, stateFolder, account: only }: HealthTask): Health => {
  const warnings: string[] = [];
  const { accounts, unlisted, totals } = readStatus(
    {
      archive: new Archive(root, stateFolder),
      report: (event) => event.type === 'notice' && warnings.push(event.text),
    },
    only,
  );
  return {
    accounts: accounts.map(({ threads, ...account }) => ({ ...account, listed: threads.length })),
    unlisted: unlisted.length,
    totals,
    warnings,
  };
});
