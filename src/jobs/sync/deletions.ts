/** Finds archived threads that have left the library, and marks those that the service says are gone. */

import { listedAccounts } from '../../archive/account/library.ts';
import { ThreadWriter } from '../../archive/folder/thread-writer.ts';
import type { Catalog } from '../../archive/state/catalog.ts';
import { isGone } from '../../archive/state/thread-state.ts';
import { compareText } from '../../base/text.ts';
import { GoneError, ItemRefusedError, isNotFound } from '../../net/errors.ts';
import type { Thread } from '../../thread/model.ts';
import { glanceAtThread } from '../fetch/visit.ts';
import { type OfflineJob, type OnlineJob, openCatalog, type SignIn } from '../job.ts';
import { accountFinder, listedThreads, readLibraries } from '../libraries.ts';
import { type LoopResult, meanThreadPause } from '../loops/paced.ts';
import { runInRotation } from '../loops/rotation.ts';
import { runStep } from '../loops/steps.ts';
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

/** Archived threads that are in no library. Nothing is known about those of an account without one. */
export function findCandidates(job: OfflineJob, { states }: Catalog, only?: string): Candidate[] {
  const libraries = readLibraries(job);
  const accountOf = accountFinder(libraries, states);
  const listed = listedThreads(libraries);
  const candidates: Candidate[] = [];
  for (const [uuid, state] of states) {
    if (!state.copy || listed.has(uuid) || isGone(state)) continue;
    const account = libraries.find((library) => library.account === accountOf(uuid))?.account;
    if (account && account === (only ?? account))
      candidates.push({ uuid, title: state.title ?? '', account, folder: state.copy.folder });
  }
  return candidates.sort((left, right) => compareText(left.folder, right.folder));
}

/** The signed-in account first; then, unless `only` names one, each other that has candidates. */
export async function checkAccounts(
  job: OfflineJob,
  signIn: SignIn,
  { only, limit }: { only: string | undefined; limit: number },
): Promise<DeletionCheck & { notListed: string[] }> {
  const result: DeletionCheck = { checked: [], refused: [], unreached: 0, remaining: 0, failures: [] };
  const attempts = () => result.checked.length + result.failures.length;
  const notListed = new Set(only ? [] : listedAccounts(job.archive));
  const checkAccount = async (signedIn: OnlineJob) => {
    await refreshLibrary(signedIn, { full: true });
    notListed.delete(signedIn.session.account.key);
    const own = await checkCandidates(signedIn, openCatalog(signedIn), limit && limit - attempts());
    result.checked.push(...own.checked);
    result.remaining += own.remaining;
    return own;
  };

  const first = await signIn.asUsual(async (signedIn) => {
    const { failures, stoppedBy } = await checkAccount(signedIn);
    Object.assign(result, { failures, stoppedBy });
    return signedIn.session.account.key;
  });
  const others = findCandidates(job, openCatalog(job), only)
    .map(({ account }) => account)
    .filter((account) => account !== first);
  for (const account of new Set(others)) {
    const hasRoom = !result.stoppedBy && (!limit || attempts() < limit);
    if (hasRoom && signIn.isConfigured(account))
      await runStep(result, () => signIn.asOther(account, checkAccount));
    else result.remaining += others.filter((other) => other === account).length;
  }
  return { ...result, notListed: [...notListed] };
}

/**
 * Asks about each candidate of the signed-in account, whose library must be complete and fresh. `keep` is
 * shown each thread that is still there.
 */
export async function checkCandidates(
  job: OnlineJob,
  catalog: Catalog,
  limit?: number,
  keep?: (uuid: string, thread: Thread) => Promise<void>,
): Promise<DeletionCheck> {
  const writer = new ThreadWriter(catalog, job);
  const checked: CheckedCandidate[] = [];
  const refused: string[] = [];
  const loop = await runInRotation<Candidate>(job, {
    name: 'sync-deleted',
    items: findCandidates(job, catalog, job.session.account.key),
    limit,
    noun: 'unlisted thread',
    describe: ({ uuid, title }) => ({ id: uuid, title: title || uuid }),
    pauses: () => meanThreadPause(job),
    run: async (candidate) => {
      const answer = await askAbout(job, candidate.uuid);
      const verdict = typeof answer === 'string' ? answer : 'present';
      if (typeof answer === 'string') await writer.markGone(candidate.uuid, answer);
      else await keep?.(candidate.uuid, answer);
      checked.push({ ...candidate, verdict });
      return verdict === 'present' ? 'unsettled' : undefined;
    },
    onFailure: ({ uuid }, error) =>
      (isNotFound(error) || error instanceof ItemRefusedError) && refused.push(uuid),
    checkpoint: (final) => catalog.checkpoint(final),
  });
  return { ...loop, checked, refused, unreached: loop.failures.length - refused.length };
}

/** E4, E5: only the service's own word confirms. A 404 or a refusal is a failure and changes nothing. */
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
