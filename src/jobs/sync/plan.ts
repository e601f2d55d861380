/** Which threads a batch fetches, and in which order. Offline, so `status` can show the same plan. */
import {
  type Library,
  type LibraryRow,
  modeOfRow,
  rowTime,
  wantedRows,
} from '../../archive/account/library.ts';
import {
  type Action,
  actionFor,
  type FetchRules,
  isCurrent,
  needsFetch,
} from '../../archive/state/freshness.ts';
import type { ThreadState } from '../../archive/state/thread-state.ts';
import { parseInstant } from '../../base/time.ts';
import { isSpaceNamed } from '../../perplexity/space-names.ts';
import type { Mode, Space } from '../../thread/model.ts';
import { type Survey, wantedAt } from '../report/survey.ts';

export interface PlanOptions extends FetchRules {
  mode?: Mode | undefined;
  /** A space's title, slug, UUID or URL. */
  space?: string | undefined;
  since?: number | undefined;
  oldestFirst?: boolean | undefined;
  /** List the whole account, read every folder, and try all that keeps failing. */
  full?: boolean | undefined;
  /** Counts threads that need fetching, so that repeated runs advance. 0 is no limit. */
  limit?: number | undefined;
}

export interface PlannedThread {
  row: LibraryRow;
  /** False for a thread of the account that its library does not hold. */
  listed: boolean;
  mode: Mode;
  action: Action;
  state: ThreadState | undefined;
}

/** Every thread of an account with what a batch would do about it: the library's rows in their order, then the rest. */
export function assessAccount(library: Library, survey: Survey, rules: FetchRules = {}): PlannedThread[] {
  const now = Date.now();
  const { states } = survey.catalog;
  const wanted = (uuid: string) => wantedAt(survey, uuid);
  const assess = (row: LibraryRow, listed: boolean): PlannedThread => {
    const state = states.get(row.entryUUID);
    const action = actionFor(
      row,
      state,
      now,
      listed ? rules : { fullSyncStart: rules.fullSyncStart },
      wanted,
    );
    return { row, listed, mode: state?.copy?.mode ?? modeOfRow(row), action, state };
  };
  const listed = wantedRows(library).map((row) => assess(row, true));
  return listed.concat(unlistedRows(library, states, listed).map((row) => assess(row, false)));
}

export interface Plan {
  /** Most urgent first. */
  due: PlannedThread[];
  /** Matching threads of the library that need no request. */
  skipped: PlannedThread[];
}

export function planThreads(library: Library, survey: Survey, options: PlanOptions): Plan {
  const matching = assessAccount(library, survey, options).filter((thread) => matches(thread, options));
  const due = matching.filter(({ action }) => needsFetch(action));
  if (options.oldestFirst) due.reverse();
  due.sort((left, right) => priority(left, survey) - priority(right, survey) || expiry(left) - expiry(right));
  return { due, skipped: matching.filter(({ action, listed }) => listed && !needsFetch(action)) };
}

export function isSpace(space: Space | null | undefined, name: string): boolean {
  return Boolean(space && isSpaceNamed(space, name));
}

/**
 * New and changed threads go first, then those that only lack something.
 * So what never gets better cannot use up a limit that new threads need. Within each group, what expires soonest leads.
 */
function priority({ row, state }: PlannedThread, survey: Survey): number {
  if (!state?.copy || !isCurrent(state.copy, row, state.lastUpdated)) return 0;
  return Number(state.copy.pending !== undefined || wantedAt(survey, row.entryUUID) !== undefined);
}

function expiry({ row }: PlannedThread): number {
  return parseInstant(row.expires_at) ?? Number.MAX_SAFE_INTEGER;
}

function matches({ row, mode }: PlannedThread, options: PlanOptions): boolean {
  return (
    (!options.mode || mode === options.mode) &&
    (!options.space || isSpace(row.space, options.space)) &&
    (options.since === undefined || rowTime(row) >= options.since)
  );
}

/** The Pages, the threads that have left the list, and those that the account fetched singly, each under its last known row. */
function unlistedRows(
  { account, departed = [], pages = [] }: Library,
  states: ReadonlyMap<string, ThreadState>,
  listed: PlannedThread[],
): LibraryRow[] {
  const known = new Set(listed.map(({ state }) => state));
  const rows = [...departed, ...pages];
  for (const row of rows) known.add(states.get(row.entryUUID));
  for (const [entryUUID, state] of states) {
    if (known.has(state) || (state.copy?.via ?? state.account) !== account) continue;
    const { time = state.lastUpdated ?? null, query_count, status } = state.copy?.row ?? {};
    const facts = { title: state.title ?? '', lastUpdated: time, query_count: query_count ?? undefined };
    rows.push({ entryUUID, ...facts, status, space: null });
  }
  return rows;
}
