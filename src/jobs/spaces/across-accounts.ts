import { spacesIn } from '../../archive/account/library.ts';
import type { OfflineJob } from '../job.ts';
import { runStepAs } from '../loops/steps.ts';
import { readLibraries } from '../records.ts';
import { type FetchedSpaces, refreshSpaces, saveSpaces } from './fetch.ts';

/** A space that the signed-in account may not open is tried as each other account that lists it. */
export async function refreshAcrossAccounts(job: OfflineJob): Promise<FetchedSpaces> {
  const libraries = readLibraries(job);
  const { own, result } = await job.signIn(async (signedIn) => {
    const own = libraries.find(({ account }) => account === signedIn.session.account.key);
    return { own, result: await refreshSpaces(signedIn, own) };
  });

  for (const library of libraries) {
    const spaces = spacesIn(library).filter(({ slug }) =>
      result.refused.some((refused) => refused.slug === slug),
    );
    if (library === own || spaces.length === 0 || !job.config().accounts.has(library.account)) continue;
    await runStepAs(job, library.account, result, async (signedIn) => {
      const again = await saveSpaces(signedIn, spaces);
      for (const slug of again.saved) result.saved.add(slug);
      result.refused = result.refused.filter(({ slug }) => !again.saved.has(slug));
      return again;
    });
  }
  return result;
}
