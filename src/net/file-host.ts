import { formatLocal, HOUR, MINUTE } from '../base/time.ts';
import { DownloadError } from './errors.ts';
import { type HostNote, readHostNote, writeHostNote } from './host-notes.ts';
import type { HttpReply } from './route.ts';
import {
  backoffDuration,
  type DelayRange,
  MAX_ATTEMPTS,
  MAX_BACKOFF,
  MAX_STAY_AWAY,
  parseRetryAfter,
} from './rules.ts';
import type { Surroundings } from './surroundings.ts';
import { WaitNarrator } from './wait-narrator.ts';

const REST_AFTER_LAST_ATTEMPT = HOUR;

export interface FileHostOptions extends Surroundings {
  stateFolder: string;
  delay: DelayRange;
}

/** A reply whose connection stays open until `stop`. */
export interface Transfer extends HttpReply {
  stop(): void;
}

/** Obeys one file host's rate limit, for all downloads from it together (P5). */
export class FileHost {
  readonly #name: string;
  readonly #options: FileHostOptions;
  readonly #narrator: WaitNarrator;
  /** Refusals in a row. Those of requests that were in flight together count as one. */
  #refusals = 0;
  #round = 0;
  #line: Promise<unknown> = Promise.resolve();
  /** `until` is monotonic. */
  #backoff = { until: 0, cause: '' };
  #obeyed: HostNote | undefined;

  constructor(name: string, options: FileHostOptions) {
    this.#name = name;
    this.#options = options;
    this.#narrator = new WaitNarrator(options.clock, options.report);
  }

  /** The first reply that is no rate limit. Throws a `resting` error when the host is to be left alone. */
  async request(send: () => Promise<Transfer>): Promise<Transfer> {
    for (let attempt = 1; ; attempt++) {
      const tryIt = () => this.#attempt(send, attempt);
      const transfer = await (this.#refusals > 0 ? this.#inLine(tryIt) : tryIt());
      if (transfer) return transfer;
    }
  }

  /** After a refusal, requests go one at a time until one gets through. */
  #inLine<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#line.then(work);
    this.#line = Promise.allSettled([result]);
    return result;
  }

  async #attempt(send: () => Promise<Transfer>, attempt: number): Promise<Transfer | undefined> {
    const { clock, delay } = this.#options;
    await this.#waitUntilWelcome();
    const round = this.#round;
    const transfer = await send();
    const isNews = round === this.#round;
    const { status, headers } = transfer;
    const retryAfter = headers.get('retry-after');
    if (status !== 429 && !(status === 503 && retryAfter)) {
      if (isNews) this.#refusals = 0;
      return transfer;
    }

    transfer.stop();
    if (isNews) {
      this.#round++;
      this.#refusals++;
    }
    const asked = parseRetryAfter(retryAfter, clock.now()) ?? 0;
    const own = isNews ? backoffDuration(delay, this.#refusals, Math.random()) : 0;
    const cause = `HTTP ${status} from ${this.#name}`;
    if (asked > MAX_BACKOFF) this.#record(cause, Math.min(asked, MAX_STAY_AWAY));
    else if (Math.max(attempt, this.#refusals) >= MAX_ATTEMPTS) this.#record(cause, REST_AFTER_LAST_ATTEMPT);
    else this.#record(cause, Math.max(own, asked));
    return undefined;
  }

  #record(cause: string, duration: number): void {
    const { clock, stateFolder } = this.#options;
    const from = clock.now();
    const note = { from, until: from + clock.scaled(duration), cause, isRest: duration > MAX_BACKOFF };
    this.#obey(note, from);
    writeHostNote(stateFolder, this.#name, note);
  }

  #obey(note: HostNote, now: number): void {
    const obeyed = this.#obeyed;
    // A rest is never taken back, so it lasts for the rest of the run.
    if (obeyed && (note.isRest === obeyed.isRest ? note.until <= obeyed.until : obeyed.isRest)) return;
    this.#obeyed = note;
    this.#backoff = { until: this.#options.clock.monotonic() + note.until - now, cause: note.cause };
  }

  /** Waits as after a refusal by the service, with a countdown (B1, B4, H1). */
  async #waitUntilWelcome(): Promise<void> {
    const { clock, signal, stateFolder } = this.#options;
    for (;;) {
      const now = clock.now();
      const note = readHostNote(stateFolder, this.#name, now);
      if (note) this.#obey(note, now);
      if (this.#obeyed?.isRest) throw restingError(this.#obeyed);
      const left = this.#backoff.until - clock.monotonic();
      if (left <= 0) return;
      await clock.sleep(Math.min(left, this.#narrator.tell({ for: 'backoff', ...this.#backoff })), signal);
    }
  }
}

function restingError({ cause, until }: HostNote): DownloadError {
  const time = formatLocal(Math.ceil(until / MINUTE) * MINUTE);
  return new DownloadError('resting', `the file host is left alone until ${time} (${cause})`, until);
}
