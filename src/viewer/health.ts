import { runInWorker, type Task } from '../base/worker-pool.ts';
import { OpenArchive } from '../core/open-archive.ts';
import type { Gap } from '../jobs/gaps/gap.ts';
import type { AccountStatus, StateCounts } from '../jobs/gaps/status.ts';

export type AccountHealth = Omit<AccountStatus, 'threads'> & { listed: number };

/** The archive's status, with counts in place of its lists of threads. */
export interface Health {
  accounts: AccountHealth[];
  unlisted: number;
  totals: StateCounts;
  archived: number;
  gaps: Gap[];
  warnings: string[];
}

const NOTHING_ARCHIVED: Health = {
  accounts: [],
  unlisted: 0,
  totals: { ok: 0, expired: 0, deleted: 0, error: 0 },
  archived: 0,
  gaps: [],
  warnings: [],
};

/** In a worker: on a large archive it takes as long as dozens of searches, and must hold up none. */
export async function readHealth(archive: OpenArchive): Promise<Health> {
  const { threads, account } = await archive.query((index) => ({
    threads: index.count(),
    account: index.account,
  }));
  return threads === 0 ? NOTHING_ARCHIVED : runInWorker(healthTask, archive.root, { account });
}

export const healthTask: Task<{ account: string | undefined }, Health> = {
  name: 'health',
  async run(out, { account: only }) {
    const warnings: string[] = [];
    const { accounts, unlisted, totals, archived, gaps } = await new OpenArchive({
      out,
      command: 'the reader',
    }).status({
      account: only,
      onEvent: (event) => event.type === 'notice' && warnings.push(event.text),
    });
    return {
      accounts: accounts.map(({ threads, ...account }) => ({ ...account, listed: threads.length })),
      ...{ unlisted: unlisted.length, totals, archived, gaps, warnings },
    };
  },
};
