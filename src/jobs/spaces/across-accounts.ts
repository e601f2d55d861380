/** `spaces --fetch-meta`: every space anew, with its members. */

import { spacesIn } from '../../archive/account/library.ts';
import type { JobResult, OfflineJob } from '../job.ts';
import { runStepAs } from '../loops/steps.ts';
import { runQueue } from '../queue/queue.ts';
import { readLibraries } from '../records.ts';
import type { FetchedSpaces } from './fetch.ts';
import { SpaceWorks } from './fetch.ts';

/** A space that the signed-in account may not open is tried as each other account that lists it. */
export async function refreshAcrossAccounts(job: OfflineJob): Promise<FetchedSpaces & JobResult> {
  const libraries = readLibraries(job);
  const { own, result } = await job.signIn(async (signedIn) => {
    const own = libraries.find(({ account }) => account === signedIn.session.account.key);
    const { list, each, fetched } = new SpaceWorks(signedIn, () => own, Date.now());
    const { failures, stoppedBy } = await runQueue(signedIn, [list, each]);
    return { own, result: { ...fetched, failures, stoppedBy } };
  });
  for (const library of libraries) {
    const spaces = spacesIn(library).filter(({ slug }) =>
      result.refused.some((refused) => refused.slug === slug),
    );
    if (library === own || spaces.length === 0 || !job.config().accounts.has(library.account)) continue;
    await runStepAs(job, library.account, result, async (signedIn) => {
      const again = new SpaceWorks(signedIn, () => library, undefined);
      const ended = await runQueue(signedIn, [{ noun: 'space', plan: () => again.tasksFor(spaces) }]);
      for (const slug of again.fetched.saved) result.saved.add(slug);
      result.refused = result.refused.filter(({ slug }) => !again.fetched.saved.has(slug));
      return ended;
    });
  }
  return result;
}
