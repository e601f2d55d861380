/** What every job is given, and what it reports while it runs. Jobs never print. */
import type { Session } from '../accounts/session.ts';
import type { Archive } from '../archive/archive.ts';
import { Catalog } from '../archive/state/catalog.ts';
import type { Clock } from '../net/clock.ts';
import type { NetEvent } from '../net/events.ts';
import type { Target } from '../perplexity/target.ts';

export type JobEvent =
  | NetEvent
  /** What is going on, for work that has no list of items. */
  | { type: 'activity'; text: string }
  /** Before a paced loop. Durations here are real time. */
  | { type: 'plan'; total: number; noun: string; duration: number }
  | { type: 'item'; position: number; total: number; title: string; timeLeft: number }
  /** For quick offline work, which reports often and is shown seldom. */
  | { type: 'progress'; label: string; done: number; total: number };

export interface OfflineJob {
  archive: Archive;
  report: (event: JobEvent) => void;
  /** Aborted, with an `InterruptedError`, when the user interrupts. */
  signal: AbortSignal;
  /** Whom requests go to. */
  target: () => Target;
}

export interface OnlineJob extends OfflineJob {
  session: Session;
  clock: Clock;
  /** The name of the top folder for a thread's author. */
  ownerOf: (author: string | undefined) => string;
  /** B5: sit out an outage instead of stopping. */
  keepGoing: boolean;
}

/** For a job that starts offline, and signs in only if it has to and as whom it has to. */
export interface SignIn {
  /** As the account that the user named, or else the usual one. */
  asUsual<T>(work: (job: OnlineJob) => Promise<T>): Promise<T>;
  isConfigured(account: string): boolean;
  /** As a further account of the config. That it has no login fails its share and not the run. */
  asOther(account: string, work: (job: OnlineJob) => Promise<JobResult>): Promise<JobResult>;
}

/** An item that could not be done. */
export interface Failure {
  /** A thread's UUID, a space's slug or a path. */
  id: string;
  title: string;
  reason: string;
}

/** How a job ended. Its own figures go beside these. */
export interface JobResult {
  failures: Failure[];
  /** The error that ended the job early, after it had saved what it could. */
  stoppedBy?: unknown;
}

export function warn({ report }: Pick<OfflineJob, 'report'>, text: string): void {
  report({ type: 'notice', level: 'warning', text });
}

export function inform({ report }: Pick<OfflineJob, 'report'>, text: string): void {
  report({ type: 'notice', level: 'info', text });
}

export function openCatalog(job: Pick<OfflineJob, 'archive' | 'report'>, { thorough = false } = {}): Catalog {
  return new Catalog(job.archive, { thorough, warn: (text) => warn(job, text) });
}

/** Lets a signal in between the steps of work that never waits, and ends that work if one came. */
export async function breathe(signal: AbortSignal): Promise<void> {
  await new Promise(setImmediate);
  signal.throwIfAborted();
}
