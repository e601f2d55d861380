import { reRender } from '../../jobs/re-render/re-render.ts';
import type { RenderOptions } from '../../jobs/re-render/render-folder.ts';
import type { Context } from '../context.ts';
import { failureLines, figures, tallyLines } from '../summary.ts';

export async function run(context: Context, flags: RenderOptions & { limit?: number }): Promise<void> {
  const result = await context.archive.write((job) => reRender(job, flags), flags);
  const { tally, changed, failures } = result;
  const { updated, unchanged, keptEdits, surprises } = tally;
  const { dryRun = false } = flags;
  context.print(
    { dry_run: dryRun, updated, unchanged, changed, kept_edits: keptEdits, surprises, failures },
    () => [
      ...(dryRun || context.flags.verbose ? changed : []),
      `Threads: ${figures({ [dryRun ? 'would change' : 'rendered anew']: updated, unchanged })}.`,
      ...tallyLines(tally),
      ...failureLines(failures, 'Their Markdown is left as it was. `pplx-export status` has the remedy.'),
    ],
  );
  context.conclude(result);
}
