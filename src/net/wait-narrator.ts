import { type Clock, HEARTBEAT_INTERVAL } from './clock.ts';
import type { NetReporter } from './events.ts';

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

/** Turns the pacer's many looks at one wait into a few events: one at its start, then a countdown (H1). */
export class WaitNarrator {
  readonly #clock: Clock;
  readonly #report: NetReporter;
  #expected: Backoff | undefined;
  #told: number | string | undefined;
  #nextCountdown = 0;

  constructor(clock: Clock, report: NetReporter) {
    this.#clock = clock;
    this.#report = report;
  }

  /** A backoff is announced only if a request follows it, since nothing waits after a run's last one. */
  expectBackoff(backoff: Backoff): void {
    this.#expected = backoff;
  }

  begin(): void {
    this.#told = undefined;
    if (this.#expected) this.#announce(this.#expected);
    this.#expected = undefined;
  }

  /** Returns the time until there is more to say. */
  tell(wait: Wait): number {
    if (wait.for === 'command') {
      if (this.#isNews(wait.command)) this.#report({ type: 'queued', behind: wait.command });
      return Number.POSITIVE_INFINITY;
    }
    const now = this.#clock.monotonic();
    const left = (wait.until - now) * this.#clock.scale;
    if (wait.for === 'pause') {
      if (this.#isNews(wait.until)) this.#report({ type: 'pause', duration: left });
      return Number.POSITIVE_INFINITY;
    }
    if (this.#told !== wait.until) this.#announce({ ...wait, duration: left });
    if (now >= this.#nextCountdown) {
      this.#report({ type: 'countdown', left });
      this.#nextCountdown = now + this.#clock.scaled(HEARTBEAT_INTERVAL);
    }
    return this.#nextCountdown - now;
  }

  #isNews(subject: number | string): boolean {
    const isNews = this.#told !== subject;
    this.#told = subject;
    return isNews;
  }

  #announce({ until, cause, duration }: Backoff): void {
    this.#told = until;
    this.#nextCountdown = this.#clock.monotonic() + this.#clock.scaled(HEARTBEAT_INTERVAL);
    this.#report({ type: 'backoff', cause, duration });
  }
}
