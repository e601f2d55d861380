/** Finds archived threads that have left the library, and marks those that the service says are gone. */

import { listedAccounts } from '../../archive/account/library.ts';
import { accountFinder } from '../../archive/account/owners.ts';
import type { Reading } from '../../archive/account/sync-record.ts';
import { isReadingDue } from '../../archive/account/sync-record.ts';
import { wasArchivedAsOf } from '../../archive/state/freshness.ts';
import { isGone } from '../../archive/state/thread-state.ts';
import { compareText } from '../../base/text.ts';
import { GoneError, isRefusal } from '../../net/errors.ts';
import { isMadeId } from '../../thread/imports/formats.ts';
import type { Thread } from '../../thread/model.ts';
import { glanceAtThread } from '../fetch/visit.ts';
import type { JobResult, OfflineJob, OnlineJob } from '../job.ts';
import { runStepAs } from '../loops/steps.ts';
import { runQueue } from '../queue/queue.ts';
import type { Task, Work } from '../queue/task.ts';
import { meanThreadPause, readNow, tracker } from '../queue/task.ts';
import { listedThreads, readLibraries } from '../records.ts';
import { type Survey, surveyArchive, wantedAt } from '../report/survey.ts';
import type { Tally } from '../tally.ts';
import { refreshLibrary } from './list.ts';
import { fetchAndCount, threadKind } from './thread-task.ts';

export interface Candidate {
  uuid: string;
  title: string;
  account: string;
  folder: string;
}

export interface CheckedCandidate extends Candidate {
  verdict: 'deleted' | 'expired' | 'present';
}

export interface DeletionCheck {
  checked: CheckedCandidate[];
  /** How many are still to be asked about. */
  remaining: number;
}

/** Archived threads that are in no library, as Pages never are. Nothing is known about those of an account without one. */
export function findCandidates(job: OfflineJob, only?: string): Candidate[] {
  const { states } = job.catalog;
  const libraries = readLibraries(job);
  const accountOf = accountFinder(libraries, states);
  const listed = listedThreads(libraries);
  const candidates: Candidate[] = [];
  for (const [uuid, state] of states) {
    if (!state.copy || state.copy.mode === 'page' || listed.has(uuid) || isGone(state) || isMadeId(uuid))
      continue;
    const account = libraries.find((library) => library.account === accountOf(uuid))?.account;
    if (account && account === (only ?? account))
      candidates.push({ uuid, title: state.title ?? '', account, folder: state.copy.folder });
  }
  return candidates.sort((left, right) => compareText(left.folder, right.folder));
}

/** The signed-in account first; then, unless `only` names one, each other that has candidates. */
export async function checkAccounts(
  job: OfflineJob,
  { only, limit }: { only: string | undefined; limit: number },
): Promise<DeletionCheck & JobResult & { notListed: string[] }> {
  const result: DeletionCheck & JobResult = { checked: [], remaining: 0, failures: [] };
  const attempts = () => result.checked.length + result.failures.length;
  const notListed = new Set(only ? [] : listedAccounts(job.archive));
  const checkAccount = async (signedIn: OnlineJob): Promise<JobResult> => {
    const since = Date.now();
    const listing = await refreshLibrary(signedIn, { full: true });
    if (!listing.complete) return listing;
    notListed.delete(signedIn.session.account.key);
    const work = new DeletionWork(signedIn, { since, limit: limit && limit - attempts(), wasAsked: true });
    const { failures, stoppedBy, remaining } = await runQueue(signedIn, [work]);
    result.checked.push(...work.checked);
    result.remaining += remaining.get(work) ?? 0;
    return { failures, stoppedBy };
  };

  const first = await job.signIn(async (signedIn) => {
    const { failures, stoppedBy } = await checkAccount(signedIn);
    Object.assign(result, { failures, stoppedBy });
    return signedIn.session.account.key;
  });
  const others = findCandidates(job, only)
    .map(({ account }) => account)
    .filter((account) => account !== first);
  for (const account of new Set(others)) {
    const hasRoom = !result.stoppedBy && (!limit || attempts() < limit);
    if (hasRoom && job.config().accounts.has(account)) await runStepAs(job, account, result, checkAccount);
    else result.remaining += others.filter((other) => other === account).length;
  }
  return { ...result, notListed: [...notListed] };
}

interface DeletionOptions {
  /** Those that were asked about since then are not asked about again. */
  since: number;
  limit: number | undefined;
  /** The user has ordered the check, and so wants to hear when it settles nothing. */
  wasAsked: boolean;
  /** Set in a sync, which also keeps current the threads that are still there. */
  tally?: Tally;
}

/** Asks about each candidate of the signed-in account, whose library must be complete and fresh. */
export class DeletionWork implements Work {
  readonly noun = 'unlisted thread';
  readonly limit: number | undefined;
  readonly checked: CheckedCandidate[] = [];
  #survey: Survey | undefined;

  constructor(
    private readonly job: OnlineJob,
    private readonly options: DeletionOptions,
  ) {
    this.limit = options.limit;
  }

  plan(): Task[] {
    return this.#tasks().filter(({ attempt }) => isReadingDue(attempt, this.options.since));
  }

  /** Whether the service has had its say about each candidate. */
  get isDone(): boolean {
    return this.#tasks().every(({ attempt }) =>
      attempt?.error ? attempt.refusals || attempt.unavailable : !isReadingDue(attempt, this.options.since),
    );
  }

  #tasks(): Task[] {
    const { job, options } = this;
    const track = tracker(job);
    return findCandidates(job, job.session.account.key).map((candidate) => {
      const { uuid, title } = candidate;
      // A thread that the service neither lists nor gives out is safe here. An import may well be another account's.
      const needsNoAnswer = !options.wasAsked || (options.tally && !job.catalog.states.get(uuid)?.copy?.via);
      return track({
        kind: threadKind(job),
        id: uuid,
        key: `unlisted ${uuid}`,
        title: title || uuid,
        pauses: meanThreadPause(job),
        run: () => this.#check(candidate),
        tolerates: needsNoAnswer ? isRefusal : undefined,
      });
    });
  }

  async #check(candidate: Candidate): Promise<Reading | undefined> {
    const answer = await askAbout(this.job, candidate.uuid);
    const isGone = typeof answer === 'string';
    if (isGone) await this.job.writer.markGone(candidate.uuid, answer);
    else await this.#keepCurrent(candidate.uuid, answer);
    this.checked.push({ ...candidate, verdict: isGone ? answer : 'present' });
    return isGone ? undefined : readNow();
  }

  async #keepCurrent(uuid: string, thread: Thread): Promise<void> {
    const { job, options } = this;
    if (!options.tally) return;
    this.#survey ??= await surveyArchive(job);
    const record = await job.writer.exclusively(uuid, (locked) => locked.read()?.record);
    const isWhole = wasArchivedAsOf(record, thread) && wantedAt(this.#survey, uuid) === undefined;
    if (!isWhole) await fetchAndCount(job, { uuid, effort: 'due' }, options.tally);
  }
}

/** Only the service's own word confirms that a thread is gone (E4). A 404 or a refusal changes nothing (E5). */
async function askAbout(
  { session: { service } }: OnlineJob,
  uuid: string,
): Promise<Thread | GoneError['reason']> {
  try {
    return (await glanceAtThread(service, uuid)).thread;
  } catch (error) {
    if (error instanceof GoneError) return error.reason;
    throw error;
  }
}
