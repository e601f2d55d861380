import type { Superseded, Thread, ThreadFile } from '../model.ts';
import { allSteps, filesIn, itemsIn } from '../work/walk.ts';

/** The files that no turn or run lists, now or in an earlier copy. */
export function unplacedFiles(
  { files, turns, unplacedRuns }: Thread,
  superseded: Superseded[],
): ThreadFile[] {
  if (files.length === 0) return [];
  const inRuns = itemsIn(allSteps(unplacedRuns.flatMap(({ steps }) => steps)), 'files');
  const shown = [
    ...[...turns, ...inRuns].flatMap((holder) => holder.files),
    ...turns.flatMap((turn) => [turn, ...turn.replies]).flatMap(({ uploads }) => uploads),
    ...superseded.flatMap(({ turn }) => filesIn(turn)),
  ];
  const ids = new Set(shown.map(({ id }) => id));
  return files.filter(({ id }) => !ids.has(id));
}
