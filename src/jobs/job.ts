/** What every job is given, and what it reports while it runs. Jobs never print. */
import type { Config } from '../accounts/config.ts';
import type { Session } from '../accounts/session.ts';
import type { Archive } from '../archive/archive.ts';
import type { ThreadWriter } from '../archive/folder/thread-writer.ts';
import type { Catalog } from '../archive/state/catalog.ts';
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

/** One run, as the open archive makes it. The loops save its catalog. */
export interface OfflineJob {
  archive: Archive;
  catalog: Catalog;
  writer: ThreadWriter;
  report: (event: JobEvent) => void;
  /** Aborted when the user interrupts. */
  signal: AbortSignal;
  /** Read when it is first asked for, so that a run that needs none does not fail on a bad one. */
  config: () => Config;
  /** The config's accounts, unless the user has named an archive other than the config's. */
  configuredAccounts: () => string[];
  /** Whom requests go to. */
  target: () => Target;
  /** The only way to the service. `account` is by default the one that the user named, or else the usual one. */
  signIn<T>(work: (job: OnlineJob) => Promise<T>, account?: string): Promise<T>;
}

export interface OnlineJob extends OfflineJob {
  session: Session;
  clock: Clock;
  /** Wait for an outage to end, instead of stopping (B5). */
  keepGoing: boolean;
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

/** The top folder for an author's threads. A display name in the config takes the place of theirs. */
export function topFolderOf({ config }: OfflineJob, author: string): string {
  return config().accounts.get(author)?.displayName ?? author;
}
