/** What all processes of one user know about their traffic together (P10), and who may go next. */
import { join } from 'node:path';
import { readText, writeAtomically } from '../base/files.ts';
import { asObject, tryParseJson } from '../base/json.ts';
import { isRunning, Lock } from '../base/lock.ts';
import { SECOND } from '../base/time.ts';
import type { Clock } from './clock.ts';

/** A waiter renews its place this often. One that is suspended (Ctrl-Z) loses it and blocks nobody. */
export const CHECK_IN_INTERVAL = SECOND;
const ABSENT_AFTER = 5 * CHECK_IN_INTERVAL;

/** The requests that together fetch one thread. The long pause comes between visits (P1). */
export interface Visit {
  id: string;
  /** The random pause that must follow this visit. */
  pauseAfter: number;
  /** The least pause before it that its own command allows. */
  pauseBefore: number;
}

export interface Waiter {
  id: string;
  pid: number;
  command: string;
  visit: Visit | undefined;
  seenAt: number;
}

/** Times are monotonic, except those that end in `Date`. Durations are already scaled. */
export interface PaceState {
  inFlight?: Waiter | undefined;
  lastReply?: { at: number; probeOf: string | undefined };
  lastVisit?: Visit & { endedAt: number };
  backoff?: { until: number; cause: string } | undefined;
  /** Failures in a row, which set the length of the backoff (B1, B3). */
  failures: number;
  lastReplyDate: number;
  /** A long `Retry-After` forbids any request before this date (B4). */
  comeBackDate: number;
  queue: Waiter[];
}

/** When the pause between threads (P1) ends for this waiter; 0 unless it starts on another thread. */
export function visitAllowedAt({ lastVisit }: PaceState, { visit }: Waiter): number {
  if (!visit || !lastVisit || lastVisit.id === visit.id) return 0;
  return lastVisit.endedAt + Math.max(lastVisit.pauseAfter, visit.pauseBefore);
}

/**
 * First come, first served, with one exception: while a request waits for the pause between threads (P1),
 * requests that start no new thread go ahead of it. That keeps a thread's requests together and lets a short
 * command through during a batch. They do not restart that pause, so nobody waits forever.
 */
export function nextInLine(state: PaceState, now: number): Waiter | undefined {
  const firstOpener = state.queue.find((waiter) => visitAllowedAt(state, waiter) > 0);
  const ready = state.queue.find((waiter) => {
    const allowedAt = visitAllowedAt(state, waiter);
    return allowedAt === 0 || (waiter === firstOpener && allowedAt <= now);
  });
  return ready ?? firstOpener;
}

export class PaceStore {
  readonly #path: string;
  readonly #lock: Lock;

  constructor(
    folder: string,
    private readonly clock: Clock,
  ) {
    this.#path = join(folder, 'pace.json');
    this.#lock = new Lock(join(folder, 'pace.lock'));
  }

  update<T>(change: (state: PaceState, now: number) => T): Promise<T> {
    return this.#lock.hold(() => {
      const now = this.clock.monotonic();
      const { savedAt, ...stored } = asObject(tryParseJson(readText(this.#path) ?? ''));
      const state: PaceState = { failures: 0, lastReplyDate: 0, comeBackDate: 0, queue: [], ...stored };
      const before = JSON.stringify(state);
      if (typeof savedAt === 'number' && savedAt > now) rebaseAfterReboot(state, savedAt);
      followDateSetBack(state, this.clock.now());
      state.queue = state.queue.filter(({ pid, seenAt }) => now - seenAt < ABSENT_AFTER && isRunning(pid));

      const result = change(state, now);
      if (JSON.stringify(state) !== before)
        writeAtomically(this.#path, JSON.stringify({ ...state, savedAt: now }));
      return result;
    });
  }
}

/** Monotonic time began anew. Counting only the time since then can lengthen a wait, never shorten it. */
function rebaseAfterReboot(state: PaceState, savedAt: number): void {
  if (state.lastReply) state.lastReply.at -= savedAt;
  if (state.lastVisit) state.lastVisit.endedAt -= savedAt;
  if (state.backoff) state.backoff.until -= savedAt;
  state.queue = [];
}

/** Setting the date back must not lengthen a `Retry-After` (B4) by as much. At worst it starts again. */
function followDateSetBack(state: PaceState, date: number): void {
  const setBack = state.lastReplyDate - date;
  if (setBack <= 0) return;
  state.comeBackDate -= setBack;
  state.lastReplyDate = date;
}
