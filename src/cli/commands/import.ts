import { count } from '../../base/text.ts';
import { importJson } from '../../core/json.ts';
import type { Context } from '../context.ts';
import { failureLines, figures, tallyLines } from '../summary.ts';

export async function run(context: Context, _flags: unknown, paths: string[]): Promise<void> {
  const result = await context.archive.import(paths);
  const { tally, skipped, linkedFiles, failures } = result;
  const { updated, unchanged } = tally;
  const out = context.archive.root;

  context.print(importJson(out, result), () => [
    `Threads: ${figures({ imported: tally.new, updated, 'already archived': unchanged })}.`,
    ...tallyLines(tally),
    linkedFiles > 0 &&
      `Not downloaded: ${count(linkedFiles, 'linked file')}. \`pplx-export sync\` tries to get them.`,
    skipped.length > 0 && `Skipped ${count(skipped.length, 'file')} with no thread.`,
    ...failureLines(failures, 'Mend these files, or export them again, and import them.'),
    `Archive: ${out}`,
  ]);
  context.conclude(result);
}
