import { oneLine } from '../../base/text.ts';
import { openCatalog } from '../../jobs/job.ts';
import { runFinalStep } from '../../jobs/loops/steps.ts';
import { applyMoves } from '../../jobs/spaces/moves.ts';
import { writeSpacePages } from '../../jobs/spaces/pages.ts';
import type { Context } from '../context.ts';
import { spacesJson, spacesLines } from '../space-summary.ts';
import { finish } from '../summary.ts';

export async function run(context: Context): Promise<void> {
  const job = context.offlineJob;
  job.archive.checkExists();
  job.archive.prepareForWriting();
  const catalog = openCatalog(job);
  const moves = await applyMoves(job, catalog);
  const pages = await runFinalStep(moves, () => writeSpacePages(job, () => catalog));
  const name = (slug: string | null) => oneLine(slug ?? 'no space');
  finish(context, moves, spacesJson({ moves, pages }), () => [
    ...moves.moved.map(({ title, from, to }) => `${oneLine(title)}: ${name(from)} → ${name(to)}`),
    ...spacesLines({ moves, pages }),
  ]);
}
