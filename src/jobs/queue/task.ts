/** What the queue works on. Threads, Pages, lists, spaces, parts and the backfills are all tasks. */

import type { Reading } from '../../archive/account/sync-record.ts';
import { readSyncRecord, saveReading } from '../../archive/account/sync-record.ts';
import type { Attempt } from '../../archive/state/attempts.ts';
import { PplxError } from '../../base/errors.ts';
import { timestamp } from '../../base/time.ts';
import type { ChallengeError, RequestError } from '../../net/errors.ts';
import { DownloadError, isFailedRequest } from '../../net/errors.ts';
import type { OnlineJob } from '../job.ts';

/** Something went wrong with one item on this machine, which is no reason to leave the others undone. */
export class ItemError extends PplxError {}

/** The item must wait for a later run, through no fault of its own. */
export class PostponedError extends ItemError {}

export type TaskError = RequestError | ChallengeError | DownloadError | ItemError;

export function isTaskError(error: unknown): error is TaskError {
  return isFailedRequest(error) || error instanceof DownloadError || error instanceof ItemError;
}

/** Items that are read in the same way, so that the success of one says something about the failure of another. */
export interface Kind {
  name: string;
  /** In how many runs the same refusal must come before we give up on an item (G4). */
  refusalsToGiveUp: number;
  /**
   * How to learn whether the service still gives out such items (G3): by reading one that is archived, which
   * resolves to false when there is none. A list or part has no such peer, and a good login must do.
   */
  control?: (() => Promise<boolean>) | 'login';
}

export interface Task {
  kind: Kind;
  /** Unique within its `Work`. */
  id: string;
  title: string;
  /** The pauses that it is expected to need, for the estimate. */
  pauses: number;
  /** How it went before this run. */
  attempt: Reading | undefined;
  /** A `TaskError` fails the task; any other error ends the run. */
  run(): Promise<unknown>;
  saveFailure(attempt: Attempt): unknown;
  /** Whether the run is good in spite of this failure. */
  tolerates?: ((error: TaskError) => boolean) | undefined;
}

/** One sort of work in a run, such as the threads that have changed. */
export interface Work {
  /** What a task is called in progress messages. Without it, the tasks are not counted off one by one. */
  noun?: string;
  /** The most tasks in one run. 0 is no limit. */
  limit?: number | undefined;
  /** The tasks that are due, most urgent first. It is asked again when other tasks may have brought more to light. */
  plan(): Task[] | Promise<Task[]>;
}

interface TrackedTask extends Pick<Task, 'kind' | 'id' | 'title' | 'pauses' | 'tolerates'> {
  /** Among the account's `attempts`. */
  key: string;
  /** Resolves to what is to be remembered of its success, if anything. */
  run(): Promise<Reading | undefined>;
}

/** Makes tasks of items that have no record of their own. The account's record keeps their attempts. */
export function tracker({ archive, session }: OnlineJob): (task: TrackedTask) => Task {
  const account = session.account.key;
  const { attempts = {} } = readSyncRecord(archive, account);
  return ({ key, run, ...task }) => ({
    ...task,
    attempt: attempts[key],
    run: async () => saveReading(archive, account, key, await run()),
    saveFailure: (attempt) =>
      saveReading(archive, account, key, { read_at: attempts[key]?.read_at, ...attempt }),
  });
}

/** For a task that has just read its item to the end. */
export function readNow(): Reading {
  return { read_at: timestamp() };
}

/** Lists of threads and spaces. More can hide behind one than behind a part, so a refusal must come twice. */
export function listKind(name: string): Kind {
  return { name, refusalsToGiveUp: 2, control: 'login' };
}

/** The mean pause between two threads, for estimates. */
export function meanThreadPause({ session }: OnlineJob): number {
  const { min, max } = session.service.client.pacer.delay;
  return (min + max) / 2;
}
