import { expiryWarning } from '../../accounts/saved-logins.ts';
import { needsFetch } from '../../archive/freshness.ts';
import { count, oneLine } from '../../base/text.ts';
import { formatInstant, formatLocal } from '../../base/time.ts';
import type { PlannedThread } from '../../jobs/plan.ts';
import {
  type AccountStatus,
  type ArchiveStatus,
  type LastSync,
  readStatus,
  type SweepStatus,
  type Trouble,
} from '../../jobs/status.ts';
import { stateFolderFor, targetFrom } from '../../perplexity/target.ts';
import type { Context } from '../context.ts';
import { figures } from '../summary.ts';

export function run(context: Context): void {
  const { account, verbose, json } = context.flags;
  const status = readStatus(context.offlineJob, account);
  const stateFolder = stateFolderFor(targetFrom(process.env), context.folders.state);
  for (const each of status.accounts) {
    const warning = expiryWarning(stateFolder, each.account, Date.now());
    if (warning) context.progress.say(warning, 'WARNING');
  }
  context.print(json && statusJson(status), () => [
    `Archive: ${context.archive.root}`,
    ...status.accounts.flatMap((each) => accountLines(each, verbose)),
    ...unlistedLines(status, verbose),
  ]);
}

function statusJson({ accounts, unlisted, totals }: ArchiveStatus) {
  return { accounts: accounts.map(accountJson), state_only: unlisted, totals };
}

function accountJson({ account, listedAt, lastSync, sweep, threads, actions, troubles }: AccountStatus) {
  const error = threads.filter(({ state }) => state?.status === 'error').length;
  const skippedAtEnd = threads.length - 1 - threads.findLastIndex(({ action }) => needsFetch(action));
  return {
    username: account,
    index_mtime: formatLocal(listedAt),
    index_count: threads.length,
    state: { ok: actions.done, expired: actions.expired, deleted: actions.deleted, error },
    changes: { new: actions.new, updated: actions.updated, n_stopped: skippedAtEnd },
    last_sync: lastSync
      ? { at: formatInstant(lastSync.at), result: lastSync.result, error: lastSync.error ?? null }
      : null,
    full_sweep: {
      due: sweep.isDue,
      due_at: sweep.dueAt === undefined ? null : formatInstant(sweep.dueAt),
      last_at: sweep.lastAt === undefined ? null : formatInstant(sweep.lastAt),
      runs_since: sweep.runsSince,
    },
    failing: troubles.map(({ retryAt, ...trouble }) => ({
      ...trouble,
      retry_at: new Date(retryAt).toISOString(),
    })),
    threads: threads.map(({ row, action }) => ({
      uuid: row.entryUUID,
      action,
      title: row.title,
      lastUpdated: row.lastUpdated,
    })),
  };
}

function accountLines(
  { account, listedAt, lastSync, sweep, threads, actions, troubles }: AccountStatus,
  verbosity: number,
): string[] {
  const shown = verbosity === 0 ? [] : threads.filter(({ action }) => verbosity > 1 || needsFetch(action));
  const { done, expired, deleted, resting } = actions;
  return [
    '',
    `${account}: ${count(threads.length, 'thread')}, listed ${formatLocal(listedAt)}`,
    `  Settled:    ${figures({ archived: done, expired, deleted, failing: resting })}`,
    `  To fetch:   ${figures({ new: actions.new, updated: actions.updated })}`,
    `  Last sync:  ${lastSyncText(lastSync)}`,
    `  Full sweep: ${sweepText(sweep)}`,
    ...troubles.map(troubleLine),
    ...shown.map((thread) => threadLine(thread, verbosity)),
  ];
}

function lastSyncText(sync: LastSync | undefined): string {
  if (!sync) return 'none yet';
  const time = formatLocal(sync.at);
  if (sync.result === 'running') return `running since ${time}`;
  return sync.result === 'ok' ? `${time}, ok` : `${time}, failed: ${oneLine(sync.error ?? '', 200)}`;
}

function sweepText({ lastAt, runsSince, dueAt, isDue }: SweepStatus): string {
  const last =
    lastAt === undefined ? 'none yet' : `${formatLocal(lastAt)}, ${count(runsSince, 'quick listing')} since`;
  return isDue
    ? `${last}; due now: run \`pplx-export sync --full\``
    : `${last}; next by ${formatLocal(dueAt ?? 0).slice(0, 10)}`;
}

function troubleLine({ uuid, title, error, retryAt }: Trouble): string {
  const when =
    retryAt <= Date.now() ? 'by the next sync' : `after ${formatLocal(retryAt)}, or by sync --full`;
  return `  Failed:     ${oneLine(title, 50)} (${uuid}): ${oneLine(error, 120)}; tried again ${when}`;
}

function threadLine({ row, action, state }: PlannedThread, verbosity: number): string {
  const line = `    ${action.padEnd(7)} ${row.entryUUID} ${row.lastUpdated?.slice(0, 10) ?? ''} ${oneLine(row.title ?? '')}`;
  return verbosity > 2 ? `${line} ${JSON.stringify({ row, state })}` : line;
}

function unlistedLines({ unlisted }: ArchiveStatus, verbosity: number): string[] {
  if (unlisted.length === 0) return [];
  return [
    '',
    `In no listing shown here (imported, exported singly, or gone from the library): ${count(unlisted.length, 'thread')}`,
    ...(verbosity > 1 ? unlisted.map(({ uuid, title }) => `    ${uuid} ${oneLine(title)}`) : []),
  ];
}
