import { PplxError } from '../base/errors.ts';
import { formatDuration } from '../base/time.ts';
import type { WaitContext } from './clock.ts';
import { HEARTBEAT_INTERVAL } from './clock.ts';
import { networkError, SilenceError } from './errors.ts';
import { SILENCE_TIMEOUT } from './rules.ts';

export interface Timeouts {
  /** How long to wait for the next byte. Default: 60 s. */
  timeout?: number | undefined;
  /** What the heartbeat names after "still waiting for". Default: "a response". */
  waitingFor?: string | undefined;
}

/** Watches one transfer: heartbeats while no byte comes (H2, H3), and an end to it when that lasts too long. */
export class Watchdog {
  readonly #controller = new AbortController();
  readonly #interruption: AbortSignal;
  readonly #heartbeat: NodeJS.Timeout;
  readonly #deadline: NodeJS.Timeout;
  readonly #onInterruption = () => this.#controller.abort(this.#interruption.reason);
  #silence = 0;

  constructor({ clock, report, signal }: WaitContext, timeouts: Timeouts = {}) {
    const { timeout = SILENCE_TIMEOUT, waitingFor = 'a response' } = timeouts;
    this.#interruption = signal;
    signal.addEventListener('abort', this.#onInterruption);
    if (signal.aborted) this.#onInterruption();
    this.#heartbeat = setInterval(() => {
      this.#silence += HEARTBEAT_INTERVAL;
      report({ type: 'silence', waitingFor, duration: this.#silence });
    }, clock.scaled(HEARTBEAT_INTERVAL));
    this.#deadline = setTimeout(() => {
      this.#controller.abort(new SilenceError(`timed out after ${formatDuration(timeout)} of silence`));
    }, clock.scaledTimeout(timeout));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Awaits a step of the transfer, and names its failure as an interruption, a time-out or a network error. */
  async await<T>(step: Promise<T>): Promise<T> {
    try {
      const result = await step;
      this.#silence = 0;
      this.#heartbeat.refresh();
      this.#deadline.refresh();
      return result;
    } catch (error) {
      this.signal.throwIfAborted();
      throw error instanceof PplxError ? error : networkError(error);
    }
  }

  async *watch<T>(body: AsyncIterable<T>): AsyncGenerator<T> {
    const chunks = body[Symbol.asyncIterator]();
    for (;;) {
      const next = await this.await(chunks.next());
      if (next.done) return;
      yield next.value;
    }
  }

  /** Also drops the connection, if a reader left before the end of the body. */
  stop(): void {
    clearInterval(this.#heartbeat);
    clearTimeout(this.#deadline);
    this.#interruption.removeEventListener('abort', this.#onInterruption);
    this.#controller.abort();
  }
}
