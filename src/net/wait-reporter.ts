import type { Watcher } from '../base/events.ts';
import { type Clock, HEARTBEAT_INTERVAL } from './clock.ts';

/** Why a request cannot be sent yet. `until` is monotonic. */
export type Wait =
  | { for: 'pause'; until: number }
  | { for: 'backoff'; until: number; cause: string }
  | { for: 'command'; command: string };

interface Backoff {
  until: number;
  cause: string;
  duration: number;
}

/** The pacer polls while it waits. This reports each wait once, then counts a backoff down (H1). */
export class WaitReporter {
  #expected: Backoff | undefined;
  #lastSubject: number | string | undefined;
  #nextCountdown = 0;

  constructor(
    private readonly clock: Clock,
    private readonly report: Watcher['report'],
  ) {}

  /** A backoff is announced only if a request follows it, since nothing waits after a run's last one. */
  expectBackoff(backoff: Backoff): void {
    this.#expected = backoff;
  }

  begin(): void {
    this.#lastSubject = undefined;
    if (this.#expected) this.#announce(this.#expected);
    this.#expected = undefined;
  }

  /** Returns the time until there is more to say. */
  tell(wait: Wait): number {
    if (wait.for === 'command') {
      if (this.#isNewSubject(wait.command)) this.report({ type: 'queued', behind: wait.command });
      return Number.POSITIVE_INFINITY;
    }
    const now = this.clock.monotonic();
    const left = (wait.until - now) * this.clock.scale;
    if (wait.for === 'pause') {
      if (this.#isNewSubject(wait.until)) this.report({ type: 'pause', duration: left });
      return Number.POSITIVE_INFINITY;
    }
    if (this.#lastSubject !== wait.until) this.#announce({ ...wait, duration: left });
    if (now >= this.#nextCountdown) {
      this.report({ type: 'countdown', left });
      this.#nextCountdown = now + this.clock.scaled(HEARTBEAT_INTERVAL);
    }
    return this.#nextCountdown - now;
  }

  #isNewSubject(subject: number | string): boolean {
    const isNewSubject = this.#lastSubject !== subject;
    this.#lastSubject = subject;
    return isNewSubject;
  }

  #announce({ until, cause, duration }: Backoff): void {
    this.#lastSubject = until;
    this.#nextCountdown = this.clock.monotonic() + this.clock.scaled(HEARTBEAT_INTERVAL);
    this.report({ type: 'backoff', cause, duration });
  }
}
