import { formatLocal, HOUR, MINUTE } from '../base/time.ts';
import type { WaitContext } from './clock.ts';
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
import { WaitReporter } from './wait-reporter.ts';

const REST_AFTER_LAST_ATTEMPT = HOUR;

export interface FileHostOptions extends WaitContext {
  stateFolder: string;
  delay: DelayRange;
}

/** A reply whose connection stays open until `stop`. */
export interface Transfer extends HttpReply {
  stop(): void;
}

/** Obeys one file host's rate limit, for all downloads from it together (P5). */
export class FileHost {
  readonly #waitReporter: WaitReporter;
  /** Refusals in a row. Those of requests that were in flight together count as one. */
  #refusals = 0;
  #round = 0;
  #queue: Promise<unknown> = Promise.resolve();
  /** `until` is monotonic. */
  #backoff = { until: 0, cause: '' };
  #activeNote: HostNote | undefined;

  constructor(
    private readonly name: string,
    private readonly options: FileHostOptions,
  ) {
    this.#waitReporter = new WaitReporter(options.clock, options.report);
  }

  /** The first reply that is no rate limit. Throws a `resting` error when the host is to be left alone. */
  async request(send: () => Promise<Transfer>): Promise<Transfer> {
    for (let attempt = 1; ; attempt++) {
      const tryIt = () => this.#attempt(send, attempt);
      const transfer = await (this.#refusals > 0 ? this.#enqueue(tryIt) : tryIt());
      if (transfer) return transfer;
    }
  }

  /** After a refusal, requests go one at a time until one gets through. */
  #enqueue<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = Promise.allSettled([result]);
    return result;
  }

  async #attempt(send: () => Promise<Transfer>, attempt: number): Promise<Transfer | undefined> {
    const { clock, delay } = this.options;
    await this.#waitUntilAllowed();
    const round = this.#round;
    const transfer = await send();
    const isCurrentRound = round === this.#round;
    const { status, headers } = transfer;
    const retryAfter = headers.get('retry-after');
    if (status !== 429 && !(status === 503 && retryAfter)) {
      if (isCurrentRound) this.#refusals = 0;
      return transfer;
    }

    transfer.stop();
    if (isCurrentRound) {
      this.#round++;
      this.#refusals++;
    }
    const asked = parseRetryAfter(retryAfter, clock.now()) ?? 0;
    const own = isCurrentRound ? backoffDuration(delay, this.#refusals, Math.random()) : 0;
    const cause = `HTTP ${status} from ${this.name}`;
    if (asked > MAX_BACKOFF) this.#record(cause, Math.min(asked, MAX_STAY_AWAY));
    else if (Math.max(attempt, this.#refusals) >= MAX_ATTEMPTS) this.#record(cause, REST_AFTER_LAST_ATTEMPT);
    else this.#record(cause, Math.max(own, asked));
    return undefined;
  }

  #record(cause: string, duration: number): void {
    const { clock, stateFolder } = this.options;
    const from = clock.now();
    const note = { from, until: from + clock.scaled(duration), cause, isRest: duration > MAX_BACKOFF };
    this.#applyNote(note, from);
    writeHostNote(stateFolder, this.name, note);
  }

  #applyNote(note: HostNote, now: number): void {
    const active = this.#activeNote;
    // A shorter wait never replaces a longer one, and a rest stays in force until the run ends.
    if (active && (note.isRest === active.isRest ? note.until <= active.until : active.isRest)) return;
    this.#activeNote = note;
    this.#backoff = { until: this.options.clock.monotonic() + note.until - now, cause: note.cause };
  }

  /** Waits as after a refusal by the service, with a countdown (B1, B4, H1). */
  async #waitUntilAllowed(): Promise<void> {
    const { clock, signal, stateFolder } = this.options;
    for (;;) {
      const now = clock.now();
      const note = readHostNote(stateFolder, this.name, now);
      if (note) this.#applyNote(note, now);
      if (this.#activeNote?.isRest) throw restingError(this.#activeNote);
      const left = this.#backoff.until - clock.monotonic();
      if (left <= 0) return;
      await clock.sleep(
        Math.min(left, this.#waitReporter.tell({ for: 'backoff', ...this.#backoff })),
        signal,
      );
    }
  }
}

function restingError({ cause, until }: HostNote): DownloadError {
  const time = formatLocal(Math.ceil(until / MINUTE) * MINUTE);
  return new DownloadError('resting', `the file host is left alone until ${time} (${cause})`, { until });
}
