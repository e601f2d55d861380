import type { Archive } from '../archive/archive.ts';
import { runInWorker } from '../base/worker-pool.ts';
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

export type HealthTask = Pick<Archive, 'root' | 'stateFolder'> & { account: string | undefined };

export const NOTHING_ARCHIVED: Health = {
  accounts: [],
  unlisted: 0,
  totals: { ok: 0, expired: 0, deleted: 0, error: 0 },
  archived: 0,
  gaps: [],
  warnings: [],
};

/** In a worker: on a large archive it takes as long as dozens of searches, and must hold up none. */
export function readHealth({ root, stateFolder }: Archive, account: string | undefined): Promise<Health> {
  return runInWorker<HealthTask, Health>('health-worker', { root, stateFolder, account });
}
