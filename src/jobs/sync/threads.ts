/** The threads and Pages that a run fetches. */

import type { Library } from '../../archive/account/library.ts';
import { spacesIn } from '../../archive/account/library.ts';
import { isReadingDue } from '../../archive/account/sync-record.ts';
import { cachedConclusion } from '../../archive/inspection/inspections.ts';
import { actionFor, needsFetch } from '../../archive/state/freshness.ts';
import { warn } from '../../base/events.ts';
import { suggestSpace } from '../../perplexity/space-names.ts';
import type { Task, Work } from '../queue/task.ts';
import type { Settled } from '../report/find-gaps.ts';
import { surveyArchive, wantedAt } from '../report/survey.ts';
import type { PlannedThread } from './plan.ts';
import { isSpace, planThreads } from './plan.ts';
import type { SyncRun } from './sync-run.ts';

export class ThreadWork implements Work {
  readonly noun = 'thread';
  readonly limit: number | undefined;
  /** Set when it was known without looking that there is nothing to do. */
  settled: Settled | undefined;
  /** The threads that any plan of this run had as due. */
  readonly #asked = new Set<string>();
  #planned: { library: Library; tasks: Task[]; skipped: PlannedThread[] } | undefined;

  constructor(private readonly run: SyncRun) {
    this.limit = run.options.limit;
  }

  /** Only a change to the library can bring further threads to light. */
  async plan(): Promise<Task[]> {
    const { library } = this.run.listing;
    if (this.#planned?.library !== library) this.#planned = { library, ...(await this.#planAnew(library)) };
    return this.#planned.tasks;
  }

  /** How many threads of the library the run left alone, for this reason. */
  skipped(action: 'done' | 'resting'): number {
    if (this.settled) return action === 'done' ? this.settled.threads : 0;
    const isLeft = (thread: PlannedThread) =>
      thread.action === action && !this.#asked.has(thread.row.entryUUID);
    return this.#planned?.skipped.filter(isLeft).length ?? 0;
  }

  async #planAnew(library: Library) {
    const { job, options, tally, fullSyncStart } = this.run;
    const { force, mode, space, since } = options;
    const isFirst = !this.#planned;
    const isFullSync = fullSyncStart !== undefined;
    const isPlain = !(isFullSync || force || mode || space || since !== undefined);
    this.settled = isFirst && isPlain ? cachedConclusion<Settled>(job.archive, library.account) : undefined;
    if (this.settled) return { tasks: [], skipped: [] };

    if (isFirst && space && !library.threads.some((row) => isSpace(row.space, space)))
      warn(job, `No listed thread is in a space called "${space}".${suggestSpace(spacesIn(library), space)}`);
    const [{ mendFolders }, { threadTask }] = await Promise.all([
      import('../verify/repair.ts'),
      import('./thread-task.ts'),
    ]);
    const thorough = isFirst && isFullSync;
    let survey = await surveyArchive(job, { thorough, onOneCore: !isFirst });
    // Mending comes first, so that nothing is fetched which the folders can give.
    if (isFirst && (await mendFolders(job, survey, tally))) survey = await surveyArchive(job);
    survey.isFullSync = isFullSync;

    const rules = { ...options, fullSyncStart };
    const { due, skipped } = planThreads(library, survey, rules);
    for (const { row } of due) this.#asked.add(row.entryUUID);
    // The plan may be hours old, and another command may have fetched the thread since.
    const isStillDue = ({ row }: PlannedThread) =>
      needsFetch(
        actionFor(row, job.catalog.recheck(row.entryUUID), Date.now(), rules, (uuid) =>
          wantedAt(survey, uuid),
        ),
      );
    return { tasks: due.map((thread) => threadTask(this.run, thread, () => isStillDue(thread))), skipped };
  }
}

/** No list says when a Page was edited, so a full sync reads again each one that the account has fetched or lists. */
export function pageWork(run: SyncRun): Work {
  const { job, options, tally, fullSyncStart } = run;
  const plan = async () => {
    if (fullSyncStart === undefined || job.config().leaveOut.includes('pages')) return [];
    const { pageTask } = await import('./thread-task.ts');
    const account = job.session.account.key;
    const listed = new Set(run.listing.library.pages?.map((row) => row.entryUUID));
    // One that failed or is pending is among the threads.
    const pages = [...job.catalog.states].filter(
      ([id, { copy, status }]) =>
        copy?.mode === 'page' &&
        (copy.via ? copy.via === account : listed.has(id)) &&
        status === 'ok' &&
        !tally.fetched.has(id),
    );
    return pages
      .map(([id, { title }]) => pageTask(run, id, title || id))
      .filter(({ attempt }) => isReadingDue(attempt, fullSyncStart));
  };
  return { noun: 'Page', limit: options.limit, plan };
}

/** A row without a time cannot show a follow-up, so a full sync reads its thread again. */
export function undatedWork(run: SyncRun): Work {
  const { job, options, listing, tally, fullSyncStart } = run;
  const plan = async () => {
    // While the main list is gone, every row lacks a time and the listing is a gap.
    if (fullSyncStart === undefined || listing.failures.length > 0) return [];
    const { undatedTask } = await import('./thread-task.ts');
    const isArchived = (uuid: string) => job.catalog.states.get(uuid)?.status === 'ok';
    return listing.library.threads
      .filter(
        ({ entryUUID: uuid, lastUpdated }) => !lastUpdated && isArchived(uuid) && !tally.fetched.has(uuid),
      )
      .map((row) => undatedTask(run, row))
      .filter(({ attempt }) => isReadingDue(attempt, fullSyncStart));
  };
  return { noun: 'thread', limit: options.limit, plan };
}
