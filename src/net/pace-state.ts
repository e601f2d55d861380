/** What all processes of one user know about their traffic together (P10), and who may go next. */
import { join } from 'node:path';
import { readText, writeAtomically } from '../base/files.ts';
import { asObject, tryParseJson } from '../base/json.ts';
import { isRunning, Lock } from '../base/lock.ts';
import { SECOND } from '../base/time.ts';
import type { Clock } from './clock.ts';

/** A waiter shows itself this often. One that does not (Ctrl-Z) loses its place and blocks nobody. */
export const CHECK_IN_INTERVAL = SECOND;
const ABSENT_AFTER = 5 * CHECK_IN_INTERVAL;

/** The requests that together open one thread. P1 separates one visit from the next. */
export interface Visit {
  id: string;
  /** The pause that is drawn for after this visit. */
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
  /** Failures in a row (B1, B3). */
  failures: number;
  lastReplyDate: number;
  /** B4: no request before this. */
  comeBackDate: number;
  queue: Waiter[];
}

/** When P1 lets this waiter go: at once, unless it opens another thread than the last one. */
export function visitAllowedAt({ lastVisit }: PaceState, { visit }: Waiter): number {
  if (!visit || !lastVisit || lastVisit.id === visit.id) return 0;
  return lastVisit.endedAt + Math.max(lastVisit.pauseAfter, visit.pauseBefore);
}

/**
 * First come, first served, except that a waiter who sits out P1 lets those pass who open no thread.
 * That keeps a thread's requests together and lets a short command through during a batch, and since
 * they do not restart P1, nobody starves.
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
  readonly #clock: Clock;

  constructor(folder: string, clock: Clock) {
    this.#path = join(folder, 'pace.json');
    this.#lock = Lock.at(join(folder, 'pace.lock'));
    this.#clock = clock;
  }

  update<T>(change: (state: PaceState, now: number) => T): Promise<T> {
    return this.#lock.hold(() => {
      const now = this.#clock.monotonic();
      const { savedAt, ...stored } = asObject(tryParseJson(readText(this.#path) ?? ''));
      const state: PaceState = { failures: 0, lastReplyDate: 0, comeBackDate: 0, queue: [], ...stored };
      const before = JSON.stringify(state);
      if (typeof savedAt === 'number' && savedAt > now) rebaseAfterReboot(state, savedAt);
      followDateSetBack(state, this.#clock.now());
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

/** A rest (B4) must not grow by as much as the date was set back. At worst it begins again. */
function followDateSetBack(state: PaceState, date: number): void {
  const setBack = state.lastReplyDate - date;
  if (setBack <= 0) return;
  state.comeBackDate -= setBack;
  state.lastReplyDate = date;
}
