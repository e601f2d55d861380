/** How a failure is remembered, for every kind of item: when it is tried again (E5), and when we give up on it (G4). */
import { DAY, parseInstant, timestamp } from '../../base/time.ts';
import { dueAgainAt } from '../../net/rules.ts';

/** In how many runs a thread or file must get the same refusal before it is called unavailable. */
export const REFUSALS_TO_GIVE_UP = 3;
/** Any other failure must last this long. An unavailable item is asked for again as often. */
const WEEK = 7 * DAY;

/** These keys are stored in the item's own record. All are absent while it does not fail. */
export interface Attempt {
  error?: string | undefined;
  /** The last failure, also one that was not the item's fault. */
  tried_at?: string | undefined;
  /** The runs in a row in which the item was at fault, and the times of the first and the last. */
  failures?: number | undefined;
  failing_since?: string | undefined;
  failed_at?: string | undefined;
  /** How many of those runs, counted back from the last, got this very refusal. */
  refusals?: number | undefined;
  /** No run is expected to get it. */
  unavailable?: true | undefined;
}

export const NO_FAILURE = {
  error: undefined,
  tried_at: undefined,
  failures: undefined,
  failing_since: undefined,
  failed_at: undefined,
  refusals: undefined,
  unavailable: undefined,
} satisfies Record<keyof Attempt, undefined>;

export interface FailedTry {
  message: string;
  /** The item is `proven` to be at fault when others of its kind work. In an outage it has `none` of the blame. */
  blame: 'none' | 'likely' | 'proven';
  /** Set for a definite refusal: in how many runs it must come before we give up. */
  refusalsToGiveUp?: number | undefined;
}

/** `before` is the item's record from before this run, so that a run counts once however often it tries. */
export function afterFailure(before: Attempt, { message, blame, refusalsToGiveUp }: FailedTry): Attempt {
  const now = timestamp();
  const { error, failures = 0, failed_at = now, failing_since, refusals, unavailable } = before;
  const isSameError = error === message;
  if (blame === 'none') {
    const kept = { failures, failing_since, failed_at, refusals: isSameError ? refusals : undefined };
    return { ...kept, error: unavailable ? error : message, tried_at: now, unavailable };
  }
  const next = {
    error: message,
    tried_at: now,
    failures: failures + 1,
    failing_since: failing_since ?? now,
    failed_at: now,
    refusals: refusalsToGiveUp && ((isSameError && refusals) || 0) + 1,
  };
  const isRefusedEnough = (next.refusals ?? 0) >= (refusalsToGiveUp ?? REFUSALS_TO_GIVE_UP);
  const hasLasted = next.failures >= REFUSALS_TO_GIVE_UP && Date.now() - timeOf(next.failing_since) >= WEEK;
  const givesUp = blame === 'proven' && (isRefusedEnough || hasLasted);
  return { ...next, unavailable: givesUp || unavailable };
}

/** When an ordinary run next asks for an item that failed. */
export function retryAt({ failures = 0, failed_at, unavailable }: Attempt, now = Date.now()): number {
  const failedAt = timeOf(failed_at);
  return unavailable && failedAt <= now ? failedAt + WEEK : dueAgainAt(failures, failedAt, now);
}

/** 0 when it has never failed. */
export function lastFailureAt({ tried_at, failed_at }: Attempt): number {
  return timeOf(tried_at ?? failed_at);
}

/** A full sync asks for everything once, however often it is resumed. A time in the future is a wrong clock's. */
export function isBefore(time: number, fullSyncStart: number | undefined): boolean {
  return fullSyncStart !== undefined && (time < fullSyncStart || time > Date.now());
}

/** Whether this run asks again for an item that failed. */
export function isRetryDue(attempt: Attempt, fullSyncStart?: number): boolean {
  const now = Date.now();
  return retryAt(attempt, now) <= now || isBefore(lastFailureAt(attempt), fullSyncStart);
}

function timeOf(text: string | undefined): number {
  return parseInstant(text) ?? 0;
}
