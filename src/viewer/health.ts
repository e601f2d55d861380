import type { RunEvent } from '../base/events.ts';
import { runInWorker, type Task } from '../base/worker-pool.ts';
import { OpenArchive } from '../core/open-archive.ts';
import type { AccountStatus, ArchiveStatus } from '../jobs/gaps/status.ts';

export type AccountHealth = Omit<AccountStatus, 'threads'> & { listed: number };

/** The archive's status, with counts in place of its lists of threads. */
export interface Health extends Pick<ArchiveStatus, 'totals' | 'archived' | 'gaps'> {
  accounts: AccountHealth[];
  unlisted: number;
  warnings: string[];
}

const totals = { ok: 0, expired: 0, deleted: 0, error: 0 };
const NOTHING_ARCHIVED: Health = { accounts: [], unlisted: 0, totals, archived: 0, gaps: [], warnings: [] };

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
    const onEvent = (event: RunEvent) => event.type === 'notice' && warnings.push(event.text);
    const status = await new OpenArchive({ out, command: 'the reader' }).status({ account: only, onEvent });
    const accounts = status.accounts.map(({ threads, ...rest }) => ({ ...rest, listed: threads.length }));
    return { ...status, accounts, unlisted: status.unlisted.length, warnings };
  },
};
