/** `relations/graph.md`: every edge with its evidence. */
import { withoutSignatures } from '../base/signatures.ts';
import { count } from '../base/text.ts';
import { bullets, codeSpan, escapeText, link, paragraphs, pathTarget } from './escape.ts';

const HEADINGS = {
  same_space: 'In a space',
  same_prompt: 'The same first question',
  subagent_of: 'Sub-agents and council members',
  references: 'References to other threads',
};

export const EDGE_KINDS = Object.keys(HEADINGS) as (keyof typeof HEADINGS)[];

export interface Edge {
  src: string;
  dst: string;
  kind: keyof typeof HEADINGS;
  evidence: string;
}

/** `threads` gives each archived thread's title, and the path of its conversation from the page. */
export function renderGraph(edges: Edge[], threads: Map<string, { title: string; path: string }>): string {
  const end = (id: string) => {
    const thread = threads.get(id);
    return thread ? link(thread.title || id, pathTarget(thread.path)) : codeSpan(id);
  };
  const line = ({ src, dst, evidence }: Edge) =>
    `${end(src)} → ${end(dst)}${evidence && `: ${escapeText(evidence)}`}`;
  const kinds = EDGE_KINDS.map((kind) => ({ kind, found: edges.filter((edge) => edge.kind === kind) }));
  const text = paragraphs([
    '# Relations',
    `${count(edges.length, 'edge')} from ${count(threads.size, 'thread')}.`,
    [
      '| Kind | Edges |',
      '|---|---|',
      ...kinds.map(({ kind, found }) => `| ${kind} | ${found.length} |`),
    ].join('\n'),
    ...kinds.map(
      ({ kind, found }) =>
        found.length > 0 && `## ${HEADINGS[kind]} (${kind})\n\n${bullets(found.map(line))}`,
    ),
  ]);
  return withoutSignatures(text);
}
