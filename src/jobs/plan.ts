/** Which threads a batch fetches, and in which order. Offline, so `status` can show the same plan. */
import { type Action, actionFor, type Insistence, needsFetch } from '../archive/freshness.ts';
import { type LibraryRow, modeOfRow, rowTime } from '../archive/library.ts';
import type { ThreadState } from '../archive/thread-state.ts';
import type { Mode, Space } from '../thread/model.ts';

export interface PlanOptions extends Insistence {
  mode?: Mode | undefined;
  /** A space's slug, UUID or title. */
  space?: string | undefined;
  since?: number | undefined;
  oldestFirst?: boolean | undefined;
  /** Counts threads that need fetching, so that repeated runs advance. 0 is no limit. */
  limit?: number | undefined;
}

export interface PlannedThread {
  row: LibraryRow;
  /** False for a pending thread that the library does not hold. */
  listed: boolean;
  mode: Mode;
  action: Action;
  state: ThreadState | undefined;
}

type States = ReadonlyMap<string, ThreadState>;

/** Every row with what a batch would do about it, in the library's order. */
export function assessRows(rows: LibraryRow[], states: States, insistence: Insistence = {}): PlannedThread[] {
  const now = Date.now();
  return rows.map((row) => {
    const state = states.get(row.entryUUID);
    const action = actionFor(row, state, now, insistence);
    return { row, listed: true, mode: state?.copy?.mode ?? modeOfRow(row), action, state };
  });
}

export interface Plan {
  work: PlannedThread[];
  /** Matching threads that need no request. */
  skipped: PlannedThread[];
  /** Threads that need fetching but are beyond the limit. */
  deferred: number;
}

export function planBatch(account: string, rows: LibraryRow[], states: States, options: PlanOptions): Plan {
  const candidates = [
    ...assessRows(rows, states, options),
    ...unlistedPending(account, rows, states, options),
  ];
  const matching = candidates.filter((thread) => matches(thread, options));
  const due = matching.filter(({ action }) => needsFetch(action));
  if (options.oldestFirst) due.reverse();
  const work = due
    .sort((left, right) => lateness(left) - lateness(right))
    .slice(0, options.limit || undefined);
  return {
    work,
    skipped: matching.filter(({ action }) => !needsFetch(action)),
    deferred: due.length - work.length,
  };
}

export function isSpace(space: Space | null | undefined, name: string): boolean {
  const wanted = name.toLowerCase();
  return [space?.slug, space?.uuid, space?.title].some((known) => known?.toLowerCase() === wanted);
}

/** A3: what an earlier run could not finish goes last, so it never uses up a limit that new threads need. */
function lateness({ state }: PlannedThread): number {
  if (state?.status === 'error') return 2;
  return Number(state?.copy?.pending === 'answering' || state?.copy?.retry_files_at !== undefined);
}

function matches({ row, mode }: PlannedThread, options: PlanOptions): boolean {
  return (
    (!options.mode || mode === options.mode) &&
    (!options.space || isSpace(row.space, options.space)) &&
    (options.since === undefined || rowTime(row) >= options.since)
  );
}

/** A thread whose write was cut short must be finished even if it has left the listing since. */
function unlistedPending(
  account: string,
  rows: LibraryRow[],
  states: States,
  { full }: Insistence,
): PlannedThread[] {
  const unfinished = [...states].filter(
    ([, { copy }]) => copy?.via === account && (copy.pending || copy.retry_files_at),
  );
  if (unfinished.length === 0) return [];
  const listed = new Set(rows.map((row) => row.entryUUID));
  const standIns = unfinished
    .filter(([uuid]) => !listed.has(uuid))
    .map(([uuid, { title = '', copy }]) => {
      const { time = null, query_count, status } = copy?.row ?? {};
      return {
        entryUUID: uuid,
        title,
        lastUpdated: time,
        query_count: query_count ?? undefined,
        status,
        space: null,
      };
    });
  return assessRows(standIns, states, { full }).map((thread) => ({ ...thread, listed: false }));
}
