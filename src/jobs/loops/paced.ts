/** The one loop of every paced job: go on after a failed item, stop for a dead login or an outage. */
import { graverError, PplxError, SignInError, TryLaterError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { SECOND } from '../../base/time.ts';
import {
  explainProbeFailure,
  ItemRefusedError,
  PortalError,
  RefusedError,
  RequestError,
  TransientError,
} from '../../net/errors.ts';
import { type Failure, type JobResult, type OnlineJob, warn } from '../job.ts';

/** So many failures in a row are no longer about the items, but about the login (A2) or the service (B5). */
const STRIKES = 3;
const SERVER_FAULT = 500;
const ASSUMED_REPLY_TIME = 0.5 * SECOND;

/** Something went wrong with one item on this machine, which is no reason to leave the others undone. */
export class ItemError extends PplxError {}

export type ItemFailure = RequestError | ItemError;

export interface PacedWork<Item> {
  items: Item[];
  /** What an item is called: `thread`, `space`. */
  noun: string;
  describe(item: Item): { id: string; title: string };
  /** The pauses that the item is expected to need, for the estimate. */
  pauses(item: Item): number;
  /** A `RequestError` or an `ItemError` fails the item; any other error ends the job. */
  run(item: Item): Promise<unknown>;
  /** `counts` is false when the failure may say nothing about the item, as in an outage. */
  onFailure?(item: Item, error: ItemFailure, counts: boolean): unknown;
  /** Called after each item, and with `final` once at the end, however the job ends. */
  checkpoint?(final: boolean): Promise<void>;
}

export interface LoopResult extends JobResult {
  /** Items that were not reached, because the job ended early. */
  remaining: number;
}

export async function runPaced<Item>(job: OnlineJob, work: PacedWork<Item>): Promise<LoopResult> {
  const queue = [...work.items];
  const failures = new Map<Item, Failure>();
  const estimate = new Estimate(job, work);
  const refusals = new RefusalWatch(job);
  const outage = new OutageWatch<Item>(job, work);
  let position = 0;
  let stoppedBy: unknown;

  if (queue.length > 1)
    job.report({ type: 'plan', total: queue.length, noun: work.noun, duration: estimate.left });
  try {
    for (const item of queue) {
      job.signal.throwIfAborted();
      const { id, title } = work.describe(item);
      const total = queue.length;
      job.report({ type: 'item', position: position + 1, total, title, timeLeft: estimate.left });
      const error = await attempt(() => work.run(item));
      position++;
      estimate.done(item);
      failures.delete(item);
      if (error) {
        failures.set(item, { id, title, reason: error.message });
        warn(job, `Failed: ${oneLine(title)} (${id}): ${error.message}`);
      }
      const isDown = await outage.note(item, error);
      await work.checkpoint?.(false);
      await job.catalog.checkpoint();
      await refusals.note(error);
      if (isDown) queue.push(...(await outage.waitOut()));
    }
    await outage.settle();
    refusals.finish();
  } catch (error) {
    stoppedBy = error;
  }
  const noteError = (error: unknown) => (stoppedBy = graverError(stoppedBy, error));
  await work.checkpoint?.(true).catch(noteError);
  await job.catalog.save().catch(noteError);
  return { failures: [...failures.values()], remaining: queue.length - position, stoppedBy };
}

/** The mean pause between two threads, for estimates. */
export function meanThreadPause({ session }: OnlineJob): number {
  const { min, max } = session.service.client.pacer.delay;
  return (min + max) / 2;
}

async function attempt(run: () => Promise<unknown>): Promise<ItemFailure | undefined> {
  try {
    await run();
    return undefined;
  } catch (error) {
    if (error instanceof RequestError || error instanceof ItemError) return error;
    throw error;
  }
}

class Estimate<Item> {
  readonly #costOf: (item: Item) => number;
  #left: number;

  constructor({ clock }: OnlineJob, work: PacedWork<Item>) {
    this.#costOf = (item) => clock.scaled(work.pauses(item) + ASSUMED_REPLY_TIME);
    this.#left = work.items.reduce((sum, item) => sum + this.#costOf(item), 0);
  }

  get left(): number {
    return Math.max(0, this.#left);
  }

  done(item: Item): void {
    this.#left -= this.#costOf(item);
  }
}

/** Tells a dead login, which ends the run (A2), from items that this account may not see (A3). */
class RefusalWatch {
  #inARow: RefusedError[] = [];
  #otherReplies: number;
  #probedSinceSuccess = false;

  constructor(private readonly job: OnlineJob) {
    this.#otherReplies = job.session.service.client.repliesNotRefused;
  }

  async note(error: ItemFailure | undefined): Promise<void> {
    const { session } = this.job;
    const { client } = session.service;
    if (client.repliesNotRefused !== this.#otherReplies) {
      this.#inARow = [];
      if (!error || error instanceof RefusedError) this.#probedSinceSuccess = false;
    }
    if (error instanceof RefusedError) this.#inARow.push(error);

    if (this.#inARow.length >= STRIKES) {
      const mayBeTheItems = this.#inARow.every((refusal) => refusal instanceof ItemRefusedError);
      if (!mayBeTheItems || this.#probedSinceSuccess) throw this.#signInError();
      await session.checkLogin().catch(explainProbeFailure);
      this.#probedSinceSuccess = true;
      this.#inARow = [];
    }
    this.#otherReplies = client.repliesNotRefused;
  }

  /** A login that died on the last items needs the same remedy as one that died earlier. */
  finish(): void {
    if (this.#inARow.some((refusal) => !(refusal instanceof ItemRefusedError))) throw this.#signInError();
  }

  #signInError(): SignInError {
    return new SignInError(
      `Perplexity refuses the login (${this.#inARow.at(-1)?.message}). Progress is saved.`,
    );
  }
}

/** Three items in a row that cannot be reached mean that the service or the network is down (B5). */
class OutageWatch<Item> {
  readonly #triedAgain = new Set<Item>();
  /** Failures that are held back until it shows whether they are the start of an outage. */
  #inARow: { item: Item; error: RequestError }[] = [];
  #lostToOutage: { item: Item; error: RequestError }[] = [];

  constructor(
    private readonly job: OnlineJob,
    private readonly work: PacedWork<Item>,
  ) {}

  /** Passes each failure on to the work, and returns whether this one shows an outage. */
  async note(item: Item, error: ItemFailure | undefined): Promise<boolean> {
    if (!(error instanceof TransientError || error instanceof PortalError)) {
      await this.settle();
      if (error) await this.work.onFailure?.(item, error, true);
      return false;
    }
    this.#inARow.push({ item, error });
    if (this.#inARow.length < STRIKES) return false;
    this.#lostToOutage = this.#inARow.splice(0);
    for (const lost of this.#lostToOutage) await this.work.onFailure?.(lost.item, lost.error, false);
    return true;
  }

  /** There was no outage. Even so, of these failures only a plain server fault can be about the item itself. */
  async settle(): Promise<void> {
    for (const { item, error } of this.#inARow.splice(0))
      await this.work.onFailure?.(item, error, error.status === SERVER_FAULT);
  }

  /** Returns the items that the outage cost, once it is over. Each gets one more chance. */
  async waitOut(): Promise<Item[]> {
    const cause = this.#lostToOutage.at(-1)?.error;
    if (!this.job.keepGoing) {
      throw new TryLaterError(
        `Perplexity or the network seems to be down (${cause?.message}). Progress is saved; run again later.`,
      );
    }
    warn(
      this.job,
      'Perplexity or the network seems to be down. Waiting for it to come back; Ctrl-C stops safely.',
    );
    await this.#awaitService(cause);
    const again = this.#lostToOutage.map(({ item }) => item).filter((item) => !this.#triedAgain.has(item));
    for (const item of again) this.#triedAgain.add(item);
    return again;
  }

  async #awaitService(cause: ItemFailure | undefined): Promise<void> {
    const { session } = this.job;
    for (let error = cause; error; error = await attempt(() => session.checkLogin())) {
      await session.service.client.pacer.backOffFully(error.message);
    }
  }
}
