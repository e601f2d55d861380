import { type JobResult, openCatalog } from '../../jobs/job.ts';
import { runFinalStep } from '../../jobs/loops/steps.ts';
import { refreshAcrossAccounts } from '../../jobs/spaces/across-accounts.ts';
import { writeSpacePages } from '../../jobs/spaces/pages.ts';
import type { Context } from '../context.ts';
import { signInOnDemand } from '../sign-in.ts';
import { spacesJson, spacesLines } from '../space-summary.ts';
import { finish } from '../summary.ts';

export async function run(context: Context, flags: { fetchMeta?: boolean }): Promise<void> {
  const job = context.offlineJob;
  if (!flags.fetchMeta) job.archive.checkExists();
  const spaces = flags.fetchMeta ? await refreshAcrossAccounts(job, signInOnDemand(context)) : undefined;
  job.archive.prepareForWriting();
  const result: JobResult = spaces ?? { failures: [] };
  const pages = await runFinalStep(result, () => writeSpacePages(job, () => openCatalog(job)));
  finish(context, result, spacesJson({ spaces, pages }), () => spacesLines({ spaces, pages }));
}
