import { type JobResult, openCatalog } from '../../jobs/job.ts';
import { readLibraries } from '../../jobs/libraries.ts';
import { type FetchedSpaces, refreshSpaces, saveSpaces, spacesIn } from '../../jobs/spaces/fetch.ts';
import { writeSpacePages } from '../../jobs/spaces/pages.ts';
import { runFinalStep, runStep } from '../../jobs/steps.ts';
import type { Context } from '../context.ts';
import { spacesJson, spacesLines } from '../space-summary.ts';
import { finish } from '../summary.ts';
import { asOtherAccount, online } from '../upkeep.ts';

export async function run(context: Context, flags: { fetchMeta?: boolean }): Promise<void> {
  const job = context.offlineJob;
  if (!flags.fetchMeta) job.archive.checkExists();
  const spaces = flags.fetchMeta ? await fetchSpaces(context) : undefined;
  job.archive.prepareForWriting();
  const result: JobResult = spaces ?? { failures: [] };
  const pages = await runFinalStep(result, () => writeSpacePages(job, () => openCatalog(job)));
  finish(context, result, spacesJson({ spaces, pages }), () => spacesLines({ spaces, pages }));
}

/** A space that the signed-in account may not open is tried as each other account that lists it. */
async function fetchSpaces(context: Context): Promise<FetchedSpaces> {
  const libraries = readLibraries(context.offlineJob);
  const [first, result] = await online(context, async (job) => {
    const { key } = job.session.account;
    return [
      key,
      await refreshSpaces(
        job,
        libraries.find(({ account }) => account === key),
      ),
    ] as const;
  });
  for (const library of libraries) {
    const spaces = spacesIn(library).filter(({ slug }) =>
      result.refused.some((refused) => refused.slug === slug),
    );
    if (library.account === first || spaces.length === 0 || !context.config.accounts.has(library.account))
      continue;
    await runStep(result, () =>
      asOtherAccount(context, library.account, async (job) => {
        const again = await saveSpaces(job, spaces);
        for (const slug of again.saved) result.saved.add(slug);
        result.refused = result.refused.filter(({ slug }) => !again.saved.has(slug));
        return again;
      }),
    );
  }
  return result;
}
