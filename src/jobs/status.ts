/** What the archive holds and what the next batch would do. It goes by the files in `index/`. */
import { statSync } from 'node:fs';
import { type Action, retryTime } from '../archive/freshness.ts';
import {
  type Library,
  libraryPath,
  listedAccounts,
  noLibraryError,
  readLibrary,
} from '../archive/library.ts';
import { readSyncRecord, type SyncRecord } from '../archive/sync-record.ts';
import type { ThreadState } from '../archive/thread-state.ts';
import { isRunning } from '../base/lock.ts';
import { DAY, parseInstant } from '../base/time.ts';
import { type OfflineJob, openCatalog } from './job.ts';
import { assessRows, type PlannedThread } from './plan.ts';

/** C4: only a full listing shows what was deleted, moved or renamed far down the library. */
const SWEEP_INTERVAL = 30 * DAY;
const RUNS_BETWEEN_SWEEPS = 10;

export interface LastSync {
  at: number;
  result: 'running' | 'ok' | 'failed';
  error: string | undefined;
}

export interface SweepStatus {
  lastAt: number | undefined;
  runsSince: number;
  /** At the latest: enough incremental runs bring it forward. */
  dueAt: number | undefined;
  isDue: boolean;
}

export type StateCounts = Record<'ok' | 'expired' | 'deleted' | 'error', number>;

export interface Trouble {
  uuid: string;
  title: string;
  error: string;
  retryAt: number;
}

export interface AccountStatus {
  account: string;
  listedAt: number;
  sync: SyncRecord;
  lastSync: LastSync | undefined;
  sweep: SweepStatus;
  threads: PlannedThread[];
  actions: Record<Action, number>;
  /** Threads and files that failed. */
  troubles: Trouble[];
}

export interface ArchiveStatus {
  accounts: AccountStatus[];
  /** Archived or failed threads that are in none of the reported libraries. */
  unlisted: { uuid: string; title: string }[];
  totals: StateCounts;
}

export function readStatus(job: Pick<OfflineJob, 'archive' | 'report'>, only?: string): ArchiveStatus {
  const { archive } = job;
  const libraries = (only ? [only] : listedAccounts(archive)).flatMap(
    (account) => readLibrary(archive, account) ?? [],
  );
  const { states } = openCatalog(job);
  if (libraries.length === 0 && (only || states.size === 0)) throw noLibraryError(archive, only, 'sync');

  const accounts = libraries.map((library) => accountStatus(job, library, states));
  const listed = new Set(accounts.flatMap(({ threads }) => threads.map(({ state }) => state)));
  const totals: StateCounts = { ok: 0, expired: 0, deleted: 0, error: 0 };
  const unlisted: ArchiveStatus['unlisted'] = [];
  for (const [uuid, state] of states) {
    const { status, copy, title = '' } = state;
    if (status === 'pending' || (status === 'ok' && !copy) || !(status in totals)) continue;
    totals[status]++;
    if ((status === 'ok' || status === 'error') && !listed.has(state)) unlisted.push({ uuid, title });
  }
  return { accounts, unlisted, totals };
}

function accountStatus(
  { archive }: Pick<OfflineJob, 'archive'>,
  library: Library,
  states: ReadonlyMap<string, ThreadState>,
): AccountStatus {
  const { account } = library;
  const threads = assessRows(library.threads, states);
  const actions = { new: 0, updated: 0, done: 0, resting: 0, expired: 0, deleted: 0 };
  for (const { action } of threads) actions[action]++;
  const sync = readSyncRecord(archive, account);
  const listedAt = parseInstant(sync.extracted_at) ?? statSync(libraryPath(archive, account)).mtimeMs;
  return {
    account,
    listedAt,
    sync,
    lastSync: lastSyncOf(sync),
    sweep: sweepOf(sync),
    threads,
    actions,
    troubles: threads.flatMap((thread) => troubleOf(thread) ?? []),
  };
}

function lastSyncOf({ last_run: run }: SyncRecord): LastSync | undefined {
  const at = parseInstant(run?.at);
  if (!run || at === undefined) return undefined;
  const wasKilled = run.result === 'running' && !(run.pid && isRunning(run.pid));
  return wasKilled
    ? { at, result: 'failed', error: 'it did not finish' }
    : { at, result: run.result, error: run.error };
}

function sweepOf({
  last_full_index_at,
  incremental_runs_since_full: runsSince = 0,
}: SyncRecord): SweepStatus {
  const lastAt = parseInstant(last_full_index_at);
  const dueAt = lastAt === undefined ? undefined : lastAt + SWEEP_INTERVAL;
  return { lastAt, runsSince, dueAt, isDue: (dueAt ?? 0) <= Date.now() || runsSince >= RUNS_BETWEEN_SWEEPS };
}

function troubleOf({ row, state }: PlannedThread): Trouble | undefined {
  const filesDue = state?.status === 'ok' ? state.copy?.retry_files_at : undefined;
  if (state?.status !== 'error' && !filesDue) return undefined;
  const thread = { uuid: row.entryUUID, title: row.title ?? '' };
  if (state?.status === 'error')
    return { ...thread, error: state.error ?? 'failed', retryAt: retryTime(state, Date.now()) };
  return { ...thread, error: 'a file could not be downloaded', retryAt: parseInstant(filesDue) ?? 0 };
}
