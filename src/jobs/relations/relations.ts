/** `relations`: writes how the archived threads hang together. Offline. */
import { CONVERSATION, RELATIONS } from '../../archive/layout.ts';
import { plainView, reconcile } from '../../archive/store/item.ts';
import { withoutSignatures } from '../../base/signatures.ts';
import { type Edge, renderGraph } from '../../render/graph.ts';
import type { Failure, JobResult, OfflineJob } from '../job.ts';
import { runOnEveryCore } from '../loops/offline.ts';
import { announceKeptEdits } from '../tally.ts';
import { findEdges } from './edges.ts';
import { relateTask, type ThreadNode } from './nodes.ts';

const GRAPH = 'graph.md';

export interface Relations extends JobResult {
  /** The absolute path of the page. */
  page: string;
  threads: number;
  edges: Edge[];
  keptEdits: string[];
}

/** An interrupted run writes nothing: half a graph would pass for a whole one. */
export async function writeRelations(job: OfflineJob): Promise<Relations> {
  const { archive, catalog } = job;
  const nodes: ThreadNode[] = [];
  const work = {
    label: 'Reading',
    folders: catalog.folders(),
    task: relateTask,
    shared: { root: archive.root },
  };
  await runOnEveryCore(job, { ...work, onOutcome: (node) => node && nodes.push(node) });

  const edges = findEdges(nodes);
  const threads = new Map(
    nodes.map(({ uuid, title, folder }) => [uuid, { title, path: `../${folder}/${CONVERSATION}` }]),
  );
  const files = new Map([
    ['edges.jsonl', `${edges.map(toLine).join('\n')}\n`],
    [GRAPH, renderGraph(edges, threads)],
  ]);
  const folder = archive.path(RELATIONS);
  const view = () => ({ ...plainView(files), isForeign: true });
  const changes = await archive.withIndexLock(() =>
    reconcile({ folder, name: RELATIONS, sources: [], view, whenUnbacked: 'leave' }),
  );
  const failures = nodes.flatMap(({ uuid, title, damage }): Failure[] =>
    damage ? [{ id: uuid, title, reason: damage }] : [],
  );
  return {
    page: archive.path(RELATIONS, GRAPH),
    threads: nodes.length,
    edges,
    keptEdits: announceKeptEdits(job, folder, changes.keptEdits),
    failures,
  };
}

/** With the Python tool's separators, so that taking over its archive makes small diffs. */
function toLine(edge: Edge): string {
  const pairs = Object.entries(edge).map(
    ([key, value]) => `"${key}": ${JSON.stringify(withoutSignatures(value))}`,
  );
  return `{${pairs.join(', ')}}`;
}
