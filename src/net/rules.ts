/** The numbers of the traffic rules (docs/pacing.md). They are requirements, not tuning knobs. */
import { DAY, HOUR, MINUTE, SECOND } from '../base/time.ts';

/** P1: the range of the pause between threads. */
export interface DelayRange {
  min: number;
  max: number;
}

export const DEFAULT_DELAY: DelayRange = { min: 10 * SECOND, max: 20 * SECOND };
/** P2, P4, P9, and the floor of P11. */
export const REQUEST_GAP = 3 * SECOND;
/** P3 */
export const BLOCKS_GAP = 4 * SECOND;
/** P5 */
export const DOWNLOAD_GAP = 0.5 * SECOND;

export const MAX_ATTEMPTS = 3;
export const SILENCE_TIMEOUT = 60 * SECOND;
/** For a reply of the API that keeps arriving. An answer stream and a download may take longer. */
export const LONGEST_REPLY = 10 * MINUTE;

/** B1, and the longest `Retry-After` that B4 waits out. */
export const MAX_BACKOFF = 300 * SECOND;
/** B3 */
export const FAILURES_FORGOTTEN_AFTER = HOUR;
/** B4 */
export const MAX_STAY_AWAY = DAY;

/** B1. `random` is in [0, 1). */
export function backoffDuration(delay: DelayRange, failures: number, random: number): number {
  const jitter = 0.8 + 0.4 * random;
  return Math.min(delay.max * 3 ** Math.min(failures, 8) * jitter, MAX_BACKOFF);
}

/** E5 */
export const LONGEST_REST = 30 * DAY;

/**
 * E5: when a thread or file is due again after failing in this many runs in a row. A failure that is dated
 * in the future shows a wrong clock, and earns no rest.
 */
export function dueAgainAt(failures: number, failedAt: number, now: number): number {
  if (failedAt > now) return now;
  return failedAt + (failures < 3 ? 0 : Math.min(2 ** (failures - 3) * DAY, LONGEST_REST));
}

/** B4: the header is a number of seconds or a date. */
export function parseRetryAfter(header: string | null, now: number): number | undefined {
  if (!header) return undefined;
  const duration = /^\d+(\.\d+)?$/.test(header) ? Number(header) * SECOND : Date.parse(header) - now;
  return duration > 0 ? duration : undefined;
}
