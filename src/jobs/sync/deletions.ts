/** Finds archived threads that have left the library, and marks those that the service says are gone. */

import { listedAccounts } from '../../archive/account/library.ts';
import { accountFinder } from '../../archive/account/owners.ts';
import { wasArchivedAsOf } from '../../archive/state/freshness.ts';
import { isGone } from '../../archive/state/thread-state.ts';
import { compareText } from '../../base/text.ts';
import { GoneError, ItemRefusedError, isNotFound } from '../../net/errors.ts';
import { isMadeId } from '../../thread/imports/formats.ts';
import type { Thread } from '../../thread/model.ts';
import { glanceAtThread } from '../fetch/visit.ts';
import { type Survey, surveyArchive, wantedAt } from '../gaps/survey.ts';
import type { OfflineJob, OnlineJob } from '../job.ts';
import { type LoopResult, meanThreadPause } from '../loops/paced.ts';
import { runInRotation } from '../loops/rotation.ts';
import { runStepAs } from '../loops/steps.ts';
import { listedThreads, readLibraries } from '../records.ts';
import type { Tally } from '../tally.ts';
import { fetchAndCount } from './fetch-changes.ts';
import { refreshLibrary } from './refresh-library.ts';

export interface Candidate {
  uuid: string;
  title: string;
  account: string;
  folder: string;
}

export interface CheckedCandidate extends Candidate {
  verdict: 'deleted' | 'expired' | 'present';
}

export interface DeletionCheck extends LoopResult {
  checked: CheckedCandidate[];
  /** The UUIDs of those that the service turned down without saying that they are gone. */
  refused: string[];
  /** How many could not be asked about, for a reason that passes. */
  unreached: number;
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
): Promise<DeletionCheck & { notListed: string[] }> {
  const result: DeletionCheck = { checked: [], refused: [], unreached: 0, remaining: 0, failures: [] };
  const attempts = () => result.checked.length + result.failures.length;
  const notListed = new Set(only ? [] : listedAccounts(job.archive));
  const checkAccount = async (signedIn: OnlineJob) => {
    await refreshLibrary(signedIn, { full: true });
    notListed.delete(signedIn.session.account.key);
    const own = await checkCandidates(signedIn, limit && limit - attempts());
    result.checked.push(...own.checked);
    result.remaining += own.remaining;
    return own;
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

/**
 * Asks about each candidate of the signed-in account, whose library must be complete and fresh. `keep` is
 * shown each thread that is still there.
 */
async function checkCandidates(
  job: OnlineJob,
  limit?: number,
  keep?: (uuid: string, thread: Thread) => Promise<void>,
): Promise<DeletionCheck> {
  const checked: CheckedCandidate[] = [];
  const refused: string[] = [];
  const loop = await runInRotation<Candidate>(job, {
    name: 'sync-deleted',
    items: findCandidates(job, job.session.account.key),
    limit,
    noun: 'unlisted thread',
    describe: ({ uuid, title }) => ({ id: uuid, title: title || uuid }),
    pauses: () => meanThreadPause(job),
    run: async (candidate) => {
      const answer = await askAbout(job, candidate.uuid);
      const verdict = typeof answer === 'string' ? answer : 'present';
      if (typeof answer === 'string') await job.writer.markGone(candidate.uuid, answer);
      else await keep?.(candidate.uuid, answer);
      checked.push({ ...candidate, verdict });
      return verdict === 'present' ? 'unsettled' : undefined;
    },
    onFailure: ({ uuid }, error) =>
      (isNotFound(error) || error instanceof ItemRefusedError) && refused.push(uuid),
  });
  return { ...loop, checked, refused, unreached: loop.failures.length - refused.length };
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

/** A thread that has left the list is marked if it is gone, and else kept current. */
export async function checkUnlisted(
  job: OnlineJob,
  tally: Tally,
  { limit, wasAsked }: { limit: number | undefined; wasAsked: boolean },
): Promise<DeletionCheck> {
  const failedBefore = tally.failures.length;
  let survey: Survey | undefined;
  const keep = async (uuid: string, thread: Thread) => {
    survey ??= await surveyArchive(job);
    const record = await job.writer.exclusively(uuid, async (locked) => locked.read()?.record);
    const isWhole = wasArchivedAsOf(record, thread) && wantedAt(survey, uuid) === undefined;
    if (!isWhole) await fetchAndCount(job, { uuid, effort: 'due' }, tally);
  };
  const check = await checkCandidates(job, limit, keep);
  // Unless the user asked, a thread that the service neither lists nor gives out is no failure: its copy is safe.
  // Nor is an import ever one, which may well be another account's.
  const matters = (id: string) =>
    !check.refused.includes(id) || (wasAsked && job.catalog.states.get(id)?.copy?.via);
  const failures = check.failures.filter(({ id }) => matters(id));
  return { ...check, failures: [...failures, ...tally.failures.slice(failedBefore)] };
}
