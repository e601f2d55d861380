import { oneLine } from '../../base/text.ts';
import { spacesJson } from '../../core/json.ts';
import { runFinalStep } from '../../jobs/loops/steps.ts';
import { reconcilePages } from '../../jobs/pages.ts';
import { applyMoves } from '../../jobs/spaces/moves.ts';
import type { Context } from '../context.ts';
import { spacesLines } from '../space-summary.ts';
import { finish } from '../summary.ts';

export async function run(context: Context): Promise<void> {
  const { moves, pages } = await context.archive.write(async (job) => {
    const moves = await applyMoves(job);
    return { moves, pages: await runFinalStep(moves, () => reconcilePages(job)) };
  });
  const name = (slug: string | null) => oneLine(slug ?? 'no space');
  finish(context, moves, spacesJson({ moves, pages }), () => [
    ...moves.moved.map(({ title, from, to }) => `${oneLine(title)}: ${name(from)} → ${name(to)}`),
    ...spacesLines({ moves, pages }),
  ]);
}
