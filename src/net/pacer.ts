import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { TryLaterError } from '../base/errors.ts';
import { Lock } from '../base/lock.ts';
import { formatLocal, MINUTE } from '../base/time.ts';
import type { WaitContext } from './clock.ts';
import {
  CHECK_IN_INTERVAL,
  nextInLine,
  type PaceState,
  PaceStore,
  type Visit,
  visitAllowedAt,
  type Waiter,
} from './pace-state.ts';
import {
  backoffDuration,
  type DelayRange,
  FAILURES_FORGOTTEN_AFTER,
  MAX_BACKOFF,
  MAX_STAY_AWAY,
  REQUEST_GAP,
} from './rules.ts';
import { type Wait, WaitReporter } from './wait-reporter.ts';

const QUEUE_POLL_INTERVAL = 100;
const SHORTEST_POLL_INTERVAL = 4;

/** What a request asks of the pacer. */
export interface Pace {
  /** The least pause since the last reply. Default: `REQUEST_GAP`. */
  gap?: number;
  /** From `Pacer.newVisit()`, on each request that reads a thread. */
  visit?: Visit | undefined;
  /** The login probe, which the next request may follow at once. */
  probe?: boolean;
}

interface Failure {
  kind: 'failure';
  cause: Error;
  /** Whether the next request must wait for a backoff (B1). */
  backOff: boolean;
  retryAfter: number | undefined;
}

export type Outcome =
  | { kind: 'success' }
  /** A reply that neither clears nor adds to the failures in a row, or an interruption. */
  | { kind: 'other' }
  | Failure;

export interface PacerOptions extends WaitContext {
  /** Holds the state that all of this user's processes share. */
  folder: string;
  /** How this process is named to those that wait for it. */
  command: string;
  delay: DelayRange;
  random: () => number;
}

/** Hands out turns, so that all processes together send one request at a time with the required pauses. */
export class Pacer {
  readonly #id = randomUUID();
  readonly #store: PaceStore;
  /** Held while a request is in flight. If it is free while `inFlight` is set, the sender was killed. */
  readonly #turn: Lock;
  readonly #waitReporter: WaitReporter;

  constructor(private readonly options: PacerOptions) {
    this.#store = new PaceStore(options.folder, options.clock);
    this.#turn = new Lock(join(options.folder, 'turn.lock'));
    this.#waitReporter = new WaitReporter(options.clock, options.report);
  }

  get delay(): DelayRange {
    return this.options.delay;
  }

  newVisit(): Visit {
    const { clock, delay, random } = this.options;
    const pauseAfter = clock.scaled(delay.min + random() * (delay.max - delay.min));
    return { id: randomUUID(), pauseAfter, pauseBefore: clock.scaled(delay.min) };
  }

  /** Resolves when the request may be sent. `endTurn` must follow. */
  async takeTurn(pace: Pace): Promise<void> {
    const { clock, command, signal } = this.options;
    const me: Waiter = { id: randomUUID(), pid: process.pid, command, visit: pace.visit, seenAt: 0 };
    const pollInterval = Math.max(clock.scaled(QUEUE_POLL_INTERVAL), SHORTEST_POLL_INTERVAL);
    this.#waitReporter.begin();
    try {
      for (;;) {
        signal.throwIfAborted();
        const wait = await this.#store.update((state, now) => this.#claim(state, now, me, pace));
        if (!wait) return;
        const untilNextReport = this.#waitReporter.tell(wait);
        const left = wait.for === 'command' ? pollInterval : wait.until - clock.monotonic();
        await clock.sleep(Math.min(left, untilNextReport, CHECK_IN_INTERVAL), signal);
      }
    } catch (error) {
      await this.#store.update((state) => leaveQueue(state, me));
      throw error;
    }
  }

  /** Records the end of the reply. Throws when the service asks for a longer rest than a run waits out. */
  async endTurn(pace: Pace, outcome: Outcome): Promise<void> {
    try {
      const comeBackDate = await this.#store.update((state, now) => {
        this.#recordReply(state, now, pace.probe && outcome.kind === 'success' ? this.#id : undefined);
        if (outcome.kind === 'success') state.failures = 0;
        return outcome.kind === 'failure' ? this.#recordFailure(state, now, outcome) : undefined;
      });
      if (comeBackDate && outcome.kind === 'failure') throw comeBackError(comeBackDate, outcome.cause);
    } finally {
      this.#turn.release();
    }
  }

  /** After an outage, makes the next request of any process wait out the longest backoff (B5). */
  backOffFully(cause: string): Promise<void> {
    return this.#store.update((state, now) => this.#backOff(state, now, cause, MAX_BACKOFF));
  }

  /** Takes the turn if it is ours and due; otherwise keeps our place in line and says what to wait for. */
  #claim(state: PaceState, now: number, me: Waiter, pace: Pace): Wait | undefined {
    if (this.options.clock.now() < state.comeBackDate) throw comeBackError(state.comeBackDate);
    keepPlace(state, me, now);

    if (state.inFlight) {
      if (!this.#turn.tryAcquire()) return waitFor(state.inFlight);
      // Its sender was killed. For all we know, the reply ended just now.
      this.#turn.release();
      this.#recordReply(state, now, undefined);
    }
    const next = nextInLine(state, now);
    if (next && next.id !== me.id) return waitFor(next);

    const pauseEnd = Math.max(visitAllowedAt(state, me), this.#gapEnd(state, pace));
    if (state.backoff && state.backoff.until > Math.max(now, pauseEnd))
      return { for: 'backoff', ...state.backoff };
    if (pauseEnd > now) return { for: 'pause', until: pauseEnd };
    if (!this.#turn.tryAcquire()) return { for: 'pause', until: now + SHORTEST_POLL_INTERVAL };

    leaveQueue(state, me);
    state.inFlight = me;
    state.backoff = undefined;
    return undefined;
  }

  #gapEnd({ lastReply }: PaceState, { gap, probe }: Pace): number {
    if (!lastReply) return 0;
    const followsOurProbe = lastReply.probeOf === this.#id && !probe;
    return lastReply.at + this.options.clock.scaled(gap ?? (followsOurProbe ? 0 : REQUEST_GAP));
  }

  #recordReply(state: PaceState, now: number, probeOf: string | undefined): void {
    const date = this.options.clock.now();
    if (date - state.lastReplyDate >= FAILURES_FORGOTTEN_AFTER) state.failures = 0;
    if (state.inFlight?.visit) state.lastVisit = { ...state.inFlight.visit, endedAt: now };
    state.inFlight = undefined;
    state.lastReply = { at: now, probeOf };
    state.lastReplyDate = date;
  }

  /** Returns when to come back, if that is too far off to wait (B4). */
  #recordFailure(state: PaceState, now: number, failure: Failure): number | undefined {
    const { clock, delay, random } = this.options;
    const { cause, backOff, retryAfter = 0 } = failure;
    state.failures += 1;
    if (retryAfter > MAX_BACKOFF) {
      state.comeBackDate = clock.now() + clock.scaled(Math.min(retryAfter, MAX_STAY_AWAY));
    }
    const own = backOff ? backoffDuration(delay, state.failures, random()) : 0;
    // Also when the run stops for a long Retry-After, so that setting the date forward cannot skip every wait.
    const duration = Math.max(own, Math.min(retryAfter, MAX_BACKOFF));
    if (duration > 0) this.#backOff(state, now, cause.message, duration);
    return retryAfter > MAX_BACKOFF ? state.comeBackDate : undefined;
  }

  #backOff(state: PaceState, now: number, cause: string, duration: number): void {
    state.backoff = { until: now + this.options.clock.scaled(duration), cause };
    this.#waitReporter.expectBackoff({ ...state.backoff, duration });
  }
}

function keepPlace(state: PaceState, me: Waiter, now: number): void {
  const place = state.queue.find(({ id }) => id === me.id);
  if (!place) state.queue.push({ ...me, seenAt: now });
  else if (now - place.seenAt >= CHECK_IN_INTERVAL) place.seenAt = now;
}

function leaveQueue(state: PaceState, me: Waiter): void {
  state.queue = state.queue.filter(({ id }) => id !== me.id);
}

function waitFor({ command, pid }: Waiter): Wait {
  return { for: 'command', command: `${command} (process ${pid})` };
}

function comeBackError(date: number, cause?: Error): TryLaterError {
  const time = formatLocal(Math.ceil(date / MINUTE) * MINUTE);
  return new TryLaterError(
    `Perplexity asked for a longer rest (Retry-After). Progress is saved; come back after ${time}.`,
    { cause },
  );
}
