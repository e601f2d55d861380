/** Decides from a listing's row and the state alone whether a thread must be fetched. */
import { parseInstant } from '../base/time.ts';
import { dueAgainAt, LONGEST_REST } from '../net/rules.ts';
import { type LibraryRow, rowTime } from './library.ts';
import type { RowStamp } from './thread-record.ts';
import { type Copy, goneReason, type ThreadState, verdictTime } from './thread-state.ts';

/** `resting` keeps failing and is not due yet (E5). */
export type Action = 'new' | 'updated' | 'done' | 'resting' | 'expired' | 'deleted';

export interface Insistence {
  /** Fetch what is current too. Threads that are gone stay untouched. */
  force?: boolean | undefined;
  /** Try what keeps failing without waiting for its day. */
  full?: boolean | undefined;
}

export function actionFor(
  row: LibraryRow,
  state: ThreadState | undefined,
  now: number,
  { force, full }: Insistence = {},
): Action {
  if (!state) return 'new';
  const gone = goneReason(state);
  if (gone) return changedSinceVerdict(row, state) ? 'updated' : gone;
  if (force) return 'updated';
  if (state.status === 'error') {
    return full || retryTime(state, now) <= now || changedSinceVerdict(row, state) ? 'updated' : 'resting';
  }
  const { copy } = state;
  if (!copy) return 'new';
  const filesAreDue = copy.retry_files_at !== undefined && (full || isDue(copy.retry_files_at, now));
  return copy.pending || filesAreDue || !isCurrent(copy, row, now) ? 'updated' : 'done';
}

export function needsFetch(action: Action): boolean {
  return action === 'new' || action === 'updated';
}

/** When a thread that failed is next due. */
export function retryTime(state: ThreadState, now: number): number {
  return dueAgainAt(state.failures ?? 1, parseInstant(state.failed_at) ?? 0, now);
}

export function stampOf(row: LibraryRow): RowStamp {
  return { time: row.lastUpdated, query_count: row.query_count ?? null, status: row.status ?? null };
}

/** A time beyond the longest rest was set by a wrong clock. */
function isDue(time: string, now: number): boolean {
  const wait = (parseInstant(time) ?? 0) - now;
  return wait <= 0 || wait > LONGEST_REST;
}

function isCurrent(copy: Copy, row: LibraryRow, now: number): boolean {
  if (!copy.row) {
    const asOf = parseInstant(copy.as_of) ?? 0;
    // A fetch that a wrong clock dated in the future would hide every edit until then.
    if (copy.via && asOf > now) return false;
    return copy.turns >= (row.query_count ?? 0) && Math.floor(asOf) >= Math.floor(rowTime(row));
  }
  const { time, query_count, status } = stampOf(row);
  const sameTime = time === copy.row.time || parseInstant(time) === parseInstant(copy.row.time);
  return (
    sameTime &&
    query_count === copy.row.query_count &&
    status?.toLowerCase() === copy.row.status?.toLowerCase()
  );
}

function changedSinceVerdict(row: LibraryRow, state: ThreadState): boolean {
  return rowTime(row) > (parseInstant(state.listed_at) ?? verdictTime(state) ?? 0);
}
