/** Decides from a listing's row and the state alone whether a thread must be fetched. */
import { asObject } from '../../base/json.ts';
import { MINUTE, parseInstant, SECOND } from '../../base/time.ts';
import { LONGEST_REST } from '../../net/rules.ts';
import type { Thread } from '../../thread/model.ts';
import { type LibraryRow, rowTime } from '../account/library.ts';
import type { RowStamp, ThreadRecord } from '../folder/thread-record.ts';
import { isRetryDue } from './attempts.ts';
import { type Copy, goneReason, type ThreadState, verdictTime } from './thread-state.ts';

/** How far apart a row and a reply may be stamped for the same change. 27 seconds have been seen. */
const STAMPS_APART = MINUTE;

/** `resting` keeps failing and is not due yet (E5). */
export type Action = 'new' | 'updated' | 'done' | 'resting' | 'expired' | 'deleted';

export interface FetchRules {
  /** Fetch what is current too. Threads that are gone stay untouched. */
  force?: boolean | undefined;
  /** Set in a full sync, which tries what keeps failing without waiting for its day. */
  fullSyncStart?: number | undefined;
}

/** When a thread that is otherwise current is worth fetching for something that its folder lacks. */
export type WantedAt = (uuid: string) => number | undefined;

export function actionFor(
  row: LibraryRow,
  state: ThreadState | undefined,
  now: number,
  { force, fullSyncStart }: FetchRules = {},
  wantedAt?: WantedAt,
): Action {
  if (!state) return 'new';
  const gone = goneReason(state);
  if (gone) return changedSinceVerdict(row, state) ? 'updated' : gone;
  if (force) return 'updated';
  if (state.status === 'error') {
    return isRetryDue(state, fullSyncStart) || changedSinceVerdict(row, state) ? 'updated' : 'resting';
  }
  const { copy } = state;
  if (!copy) return 'new';
  const wanted = wantedAt?.(row.entryUUID);
  const isWanted = wanted !== undefined && (fullSyncStart !== undefined || isDue(wanted, now));
  return copy.pending || isWanted || !isCurrent(copy, row, state.lastUpdated) ? 'updated' : 'done';
}

export function needsFetch(action: Action): boolean {
  return action === 'new' || action === 'updated';
}

export function rowStamp(row: LibraryRow): RowStamp {
  return { time: row.lastUpdated, query_count: row.query_count ?? null, status: row.status ?? null };
}

/** A time beyond the longest rest was set by a wrong clock. */
function isDue(time: number, now: number): boolean {
  const wait = time - now;
  return wait <= 0 || wait > LONGEST_REST;
}

/** A row is compared with the row that the copy was fetched for, and only without one with the copy's own time. */
export function isCurrent(copy: Copy, row: LibraryRow, ownTime: unknown): boolean {
  if (!copy.row) return copy.turns >= (row.query_count ?? 0) && wasReadAfter(rowTime(row), copy, ownTime);
  // Another member's thread is listed only by full syncs, and its own account may have fetched it since.
  if (row.author && (parseInstant(copy.row.time) ?? 0) > rowTime(row)) return true;
  const { time, query_count, status } = rowStamp(row);
  const sameTime = time === copy.row.time || parseInstant(time) === parseInstant(copy.row.time);
  return (
    sameTime &&
    query_count === copy.row.query_count &&
    status?.toLowerCase() === copy.row.status?.toLowerCase()
  );
}

/** This machine's clock may be wrong, so the time of reading vouches only for a row that is close to the copy's own time. */
function wasReadAfter(listedAt: number, { as_of }: Copy, ownTime: unknown): boolean {
  // Without a fraction, the time is the Python tool's and was cut to the second.
  const precision = /\.\d/.test(String(ownTime)) ? 1 : SECOND;
  const lead = listedAt - (parseInstant(ownTime) ?? 0);
  return lead < precision || (lead <= STAMPS_APART && listedAt + STAMPS_APART <= (parseInstant(as_of) ?? 0));
}

function changedSinceVerdict(row: LibraryRow, state: ThreadState): boolean {
  return rowTime(row) > (parseInstant(state.listed_at ?? state.lastUpdated) ?? verdictTime(state) ?? 0);
}

/** For a thread that no listing tells about: whether the archive is as new as this reply of it. */
export function wasArchivedAsOf(record: ThreadRecord | undefined, { turns, updatedAt = 0 }: Thread): boolean {
  // `lastUpdated` is a row's time where there was one, and a row may be stamped earlier or later than its reply.
  const archivedAt = parseInstant(asObject(record?.metadata).updated_at ?? record?.lastUpdated) ?? 0;
  return record?.n_turns === turns.length && archivedAt + 1 > updatedAt;
}
