/** The one loop of every online job. It saves all that can be had: no failing item stops the rest (G1). */

import { lastAskedAt } from '../../archive/account/sync-record.ts';
import { graverError } from '../../base/errors.ts';
import { SECOND } from '../../base/time.ts';
import type { JobResult, OnlineJob } from '../job.ts';
import type { Task, Work } from './task.ts';
import { hasFailed, Triage } from './triage.ts';

const ASSUMED_REPLY_TIME = 0.5 * SECOND;

export interface QueueResult extends JobResult {
  /** For each work that the run got to: how many tasks are still due, beyond its limit or not reached. */
  remaining: Map<Work, number>;
  /** The tasks that were tried and are now given up on. */
  unavailable: Task[];
  isIdle: boolean;
}

/** Does the works in their order. Whatever failed in an earlier run comes after all else. */
export function runQueue(job: OnlineJob, works: Work[]): Promise<QueueResult> {
  return new Queue(job, works).run();
}

/** The same for one work whose tasks are known beforehand. */
export async function runTasks(job: OnlineJob, about: Omit<Work, 'plan'>, tasks: Task[]) {
  const work = { ...about, plan: () => tasks };
  const { failures, stoppedBy, remaining } = await runQueue(job, [work]);
  return { failures, stoppedBy, remaining: remaining.get(work) ?? tasks.length };
}

/** A work, and how far the run is with it. */
interface Lane {
  work: Work;
  /** As last planned. */
  due: Task[] | undefined;
  /** The ids of the tasks that were tried, and of those that were passed over because their kind is down. */
  tried: Set<string>;
  skipped: Set<string>;
}

interface Turn {
  task: Task;
  lane: Lane;
}

class Queue {
  readonly #lanes: Lane[];
  readonly #triage: Triage;

  constructor(
    private readonly job: OnlineJob,
    works: Work[],
  ) {
    this.#lanes = works.map((work) => ({ work, due: undefined, tried: new Set(), skipped: new Set() }));
    this.#triage = new Triage(job);
  }

  async run(): Promise<QueueResult> {
    let stoppedBy: unknown;
    const stop = (error: unknown) => {
      stoppedBy = graverError(stoppedBy, error);
    };
    try {
      while ((await this.#runNewTasks()) || (await this.#runRetries()));
      await this.#triage.finish();
    } catch (error) {
      stop(error);
    }
    await this.job.catalog.save().catch(stop);
    return {
      ...this.#triage.outcome(),
      stoppedBy,
      remaining: new Map(
        this.#lanes.filter(({ due }) => due).map((lane) => [lane.work, countRemaining(lane)]),
      ),
      isIdle: this.#lanes.every(({ tried }) => tried.size === 0),
    };
  }

  /** Returns whether there were any. */
  async #runNewTasks(): Promise<boolean> {
    let hasRun = false;
    for (const lane of this.#lanes) {
      this.job.signal.throwIfAborted();
      lane.due = await lane.work.plan();
      const turns = nextTurns(lane, (task) => !hasFailed(task));
      await this.#take(turns, lane.work.noun);
      hasRun ||= turns.length > 0;
    }
    return hasRun;
  }

  async #runRetries(): Promise<boolean> {
    const turns = this.#lanes.flatMap((lane) => nextTurns(lane, hasFailed));
    await this.#take(
      turns.sort((left, right) => byLastAttempt(left.task, right.task)),
      'earlier failure',
    );
    return turns.length > 0;
  }

  async #take(turns: Turn[], noun: string | undefined): Promise<void> {
    const { report, signal, catalog, clock } = this.job;
    const costOf = ({ task }: Turn) => clock.scaled(task.pauses + ASSUMED_REPLY_TIME);
    let timeLeft = turns.reduce((sum, turn) => sum + costOf(turn), 0);
    if (noun && turns.length > 1) report({ type: 'plan', total: turns.length, noun, duration: timeLeft });
    for (const [index, turn] of turns.entries()) {
      const { task, lane } = turn;
      signal.throwIfAborted();
      if (this.#triage.isDown(task.kind)) lane.skipped.add(task.id);
      else {
        if (noun)
          report({ type: 'item', position: index + 1, total: turns.length, title: task.title, timeLeft });
        const lostToOutage = await this.#triage.run(task, () => lane.tried.add(task.id));
        turns.push(...turns.filter((each) => lostToOutage.includes(each.task)));
        await catalog.checkpoint();
      }
      timeLeft = Math.max(0, timeLeft - costOf(turn));
    }
  }
}

/** The one that was asked for longest ago leads, so that runs with a limit advance. */
function nextTurns(lane: Lane, isWanted: (task: Task) => boolean): Turn[] {
  const { work, due = [], tried, skipped } = lane;
  return due
    .filter((task) => isWanted(task) && !tried.has(task.id) && !skipped.has(task.id))
    .sort(byLastAttempt)
    .slice(0, work.limit ? work.limit - tried.size : undefined)
    .map((task) => ({ task, lane }));
}

/** A task that was passed over and has a failure on record is known to be failing, and holds up no full sync. */
function countRemaining({ due = [], tried, skipped }: Lane): number {
  return due.filter((task) => !tried.has(task.id) && !(skipped.has(task.id) && hasFailed(task))).length;
}

function byLastAttempt(left: Task, right: Task): number {
  return lastAskedAt(left.attempt) - lastAskedAt(right.attempt);
}
