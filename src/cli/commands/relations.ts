import { count } from '../../base/text.ts';
import { writeRelations } from '../../jobs/relations/relations.ts';
import { EDGE_KINDS } from '../../render/graph.ts';
import type { Context } from '../context.ts';
import { DAMAGE_REMEDY, failureLines, figures, keptEditLines } from '../summary.ts';

export async function run(context: Context): Promise<void> {
  const result = await context.archive.write(writeRelations);
  const { page, threads, keptEdits, failures } = result;
  const edges = Object.fromEntries(
    EDGE_KINDS.map((kind) => [kind, result.edges.filter((edge) => edge.kind === kind).length]),
  );
  context.print({ threads, edges, page, kept_edits: keptEdits, failures }, () => [
    `Edges from ${count(threads, 'thread')}: ${figures(edges)}.`,
    ...keptEditLines(keptEdits),
    ...failureLines(failures, DAMAGE_REMEDY),
    `Graph: ${page}`,
  ]);
  context.conclude(result);
}
