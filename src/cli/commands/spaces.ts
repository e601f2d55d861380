import { spacesJson } from '../../core/json.ts';
import type { JobResult, OfflineJob } from '../../jobs/job.ts';
import { runFinalStep } from '../../jobs/loops/steps.ts';
import { reconcilePages } from '../../jobs/pages.ts';
import { refreshAcrossAccounts } from '../../jobs/spaces/across-accounts.ts';
import type { Context } from '../context.ts';
import { spacesLines } from '../space-summary.ts';
import { finish } from '../summary.ts';

export async function run(context: Context, flags: { fetchMeta?: boolean }): Promise<void> {
  const work = async (job: OfflineJob) => {
    const spaces = flags.fetchMeta ? await refreshAcrossAccounts(job) : undefined;
    const result: JobResult = spaces ?? { failures: [] };
    const pages = await runFinalStep(result, () => reconcilePages(job));
    finish(context, result, spacesJson({ spaces, pages }), () => spacesLines({ spaces, pages }));
  };
  // Signing in makes the archive, if there is none yet.
  await (flags.fetchMeta ? context.archive.run(work) : context.archive.write(work));
}
