import {
  isSweepDue,
  isWorthAsking,
  type ListName,
  lastFinishedAt,
  type RunRecord,
  type SyncRecord,
} from '../../archive/account/sync-record.ts';
import { isRunning } from '../../base/lock.ts';
import { oneLine } from '../../base/text.ts';
import { DAY, formatDuration, parseInstant } from '../../base/time.ts';
import { type Gap, gap, SIGN_IN_AND_SYNC } from './gap.ts';

const STALE_AFTER = 3 * DAY;
const ERROR_LENGTH = 200;

export interface PastRun extends Pick<RunRecord, 'result' | 'counts' | 'scheduled'> {
  at: number;
  error: string | undefined;
}

/** The account of someone who has signed out on purpose does not go stale, but what was left undone stays so. */
export function accountGaps(account: string, record: SyncRecord, { isSignedOut = false } = {}): Gap[] {
  const undone = [runGap(record, isSignedOut), sweepGap(record, isSignedOut)];
  const remedy = (each: Gap) => (isSignedOut && !each.final ? SIGN_IN_AND_SYNC : each.remedy);
  return [...listGaps(record), ...undone].flatMap((each) =>
    each ? { ...each, account, remedy: remedy(each) } : [],
  );
}

/** The last runs, newest first. One that is `running` while its process is not was killed. */
export function runsOf({ last_run, earlier_runs }: SyncRecord): PastRun[] {
  return [last_run, earlier_runs].flat().flatMap((run) => {
    const at = parseInstant(run?.at);
    if (!run || at === undefined) return [];
    const { result, error, counts, scheduled, pid } = run;
    const wasKilled = result === 'running' && !(run === last_run && pid && isRunning(pid));
    const end = wasKilled ? { result: 'failed' as const, error: 'it did not finish' } : { result, error };
    return { at, ...end, counts, scheduled };
  });
}

function listGaps(record: SyncRecord): Gap[] {
  return Object.entries(record.unread ?? {}).flatMap(([name, trouble]) => {
    if (!trouble) return [];
    const reason = `the list of ${name} could not be read (${trouble.error})`;
    if (isWorthAsking(record, name as ListName)) return gap({ kind: 'account-part', name, reason });
    const remedy = `Check by hand on Perplexity that your ${name} are in the archive. Each sweep asks again.`;
    return gap({ kind: 'account-part', name, reason, remedy, final: true });
  });
}

function runGap(record: SyncRecord, isSignedOut: boolean): Gap | undefined {
  const run = record.last_run;
  const [last] = runsOf(record);
  if (last?.result === 'running')
    return gap({ kind: 'sync', reason: 'a sync is still running', remedy: 'Let it finish.' });
  const remedy = run?.needs_user ? { remedy: SIGN_IN_AND_SYNC } : {};
  if (last && (run?.stopped || run?.result === 'running')) {
    const reason = `the last sync stopped before its end (${oneLine(last.error ?? 'it was interrupted', ERROR_LENGTH)})`;
    return gap({ kind: 'sync', reason, ...remedy });
  }
  const finishedAt = parseInstant(lastFinishedAt(record));
  if (finishedAt === undefined) return gap({ kind: 'sync', reason: 'no sync has finished yet' });
  const age = isSignedOut ? 0 : Date.now() - finishedAt;
  if (age < -DAY)
    return gap({ kind: 'sync', reason: 'the last sync is dated in the future, so its age is unknown' });
  const reason = `the last sync was ${formatDuration(age)} ago, so newer threads are missing`;
  return age > STALE_AFTER ? gap({ kind: 'sync', reason }) : undefined;
}

function sweepGap(record: SyncRecord, isSignedOut: boolean): Gap | undefined {
  const { last_full_index_at: listedAt, swept_at = listedAt } = record;
  if (!isSweepDue(record) || (isSignedOut && listedAt && swept_at === listedAt)) return undefined;
  const reason = isSweepDue({ ...record, swept_at: undefined })
    ? 'the whole account has not been listed in the last 7 days, so changes to older threads may be missing'
    : 'no sync has finished checking for deleted threads and saving the spaces';
  return gap({ kind: 'sweep', reason });
}
