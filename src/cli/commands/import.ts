import { AppError } from '../../base/errors.ts';
import { count } from '../../base/text.ts';
import { importThreads } from '../../jobs/import/import.ts';
import { ownerNamer } from '../../jobs/owners.ts';
import type { Context } from '../context.ts';
import { failureLines, figures, tallyJson, tallyLines } from '../summary.ts';

export async function run(context: Context, _flags: unknown, paths: string[]): Promise<void> {
  const ownerOf = ownerNamer(context.config, context.flags.account ?? 'imported');
  const result = await importThreads({ ...context.offlineJob, ownerOf }, paths);
  const { tally, skipped, linkedFiles, failures } = result;
  const { updated, unchanged } = tally;
  const out = context.archive.root;

  context.print({ out, ...tallyJson(tally), linked_files: linkedFiles, skipped, failures }, () => [
    `Threads: ${figures({ imported: tally.new, updated, 'already archived': unchanged })}.`,
    ...tallyLines(tally),
    linkedFiles > 0 &&
      `Not downloaded: ${count(linkedFiles, 'linked file')}. \`pplx-export assets-backfill --online\` tries to get them.`,
    skipped.length > 0 && `Skipped ${count(skipped.length, 'file')} with no thread.`,
    ...failureLines(failures, 'Mend these files, or export them again, and import them.'),
    `Archive: ${out}`,
  ]);
  context.conclude(result);
  if (tally.new + updated + unchanged + failures.length === 0)
    throw new AppError(`Found no thread in ${paths.join(', ')}.`);
}
