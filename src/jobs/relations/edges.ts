import { compareText } from '../../base/text.ts';
import type { Edge } from '../../render/graph.ts';
import type { ThreadNode } from './nodes.ts';

/** By kind, and within a kind in the threads' time order. */
export function findEdges(unordered: ThreadNode[]): Edge[] {
  const nodes = unordered.toSorted(
    (left, right) => left.time - right.time || compareText(left.uuid, right.uuid),
  );
  const archived = new Set(nodes.map(({ uuid }) => uuid));
  return [
    ...nodes.flatMap(spaceEdges),
    ...promptEdges(nodes),
    ...nodes.flatMap(runEdges),
    ...nodes.flatMap((node) => referenceEdges(node, archived)),
  ];
}

function spaceEdges({ uuid, space }: ThreadNode): Edge[] {
  if (!space?.slug) return [];
  return [{ src: uuid, dst: `space:${space.slug}`, kind: 'same_space', evidence: `member of ${space.slug}` }];
}

/** A chain from older to newer, so a question asked n times gives n - 1 edges. */
function promptEdges(oldestFirst: ThreadNode[]): Edge[] {
  const latest = new Map<string, ThreadNode>();
  const edges: Edge[] = [];
  for (const node of oldestFirst) {
    if (!node.signals?.promptKey) continue;
    const { promptKey, promptExcerpt, isScheduled } = node.signals;
    const previous = latest.get(promptKey);
    latest.set(promptKey, node);
    if (!previous) continue;
    const how = isScheduled && previous.signals?.isScheduled ? 'perplexity_tasks' : 'manual_resend';
    const evidence = `same first query (${how}): ${promptExcerpt}`;
    edges.push({ src: previous.uuid, dst: node.uuid, kind: 'same_prompt', evidence });
  }
  return edges;
}

function runEdges({ uuid, signals }: ThreadNode): Edge[] {
  return (signals?.runs ?? []).map(({ id, headline }) => ({
    src: uuid,
    dst: id,
    kind: 'subagent_of',
    evidence: headline,
  }));
}

function referenceEdges({ uuid, signals }: ThreadNode, archived: Set<string>): Edge[] {
  const [linked, mentioned] = [new Set(signals?.linked), new Set(signals?.mentioned)];
  const targets = [...new Set([...linked, ...mentioned])].filter((id) => id !== uuid && archived.has(id));
  return targets.map((dst) => {
    const reasons = [
      linked.has(dst) && 'thread link in answer/citation',
      mentioned.has(dst) && 'uuid mentioned in content',
    ];
    return { src: uuid, dst, kind: 'references', evidence: reasons.filter(Boolean).join('; ') };
  });
}
