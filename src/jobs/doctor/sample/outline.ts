/** What a sample keeps of an answer's lines: which are headings or list items, and what each cites. */
import { cleanMarkdown } from '../../../render/markdown.ts';
import { readBlocks } from '../../../render/text/blocks.ts';
import { readInline } from '../../../render/text/inline.ts';
import type { Thread } from '../../../thread/model.ts';
import { allSteps, itemsIn, runsIn } from '../../../thread/work/walk.ts';

export interface LineOutline {
  /** Such as `## `. */
  marker: string;
  /** Such as `[1][3]`. */
  citations: string;
}

const MARKER = /^(?:#{1,6}|[-*+]|(\d+)\.|\[\^(\d+)\]:) /;

/** By the trimmed line, so that every copy of an answer in the replies gets the same replacement. */
export function outlineAnswers(thread: Thread): Map<string, LineOutline> {
  const lists = thread.turns.map(({ sources }) => sources.length);
  const mostSources = Math.max(thread.sources.length, ...lists);
  const outlines = new Map<string, LineOutline>();
  for (const text of markdownIn(thread)) {
    const cited = citationsIn(text, mostSources);
    for (const line of linesOutsideCode(text)) {
      const citations = marksIn(line).filter((mark) => cited.has(mark));
      if (!outlines.get(line)?.citations)
        outlines.set(line, { marker: markerOf(line, cited), citations: citations.join('') });
    }
  }
  return outlines;
}

function markdownIn({ turns, unplacedRuns, files }: Thread): string[] {
  const steps = allSteps([...turns, ...unplacedRuns].flatMap((work) => work.steps));
  return [
    ...[...turns, ...unplacedRuns, ...runsIn(steps)].flatMap(({ answer }) => answer?.text ?? []),
    ...itemsIn(steps, 'text').map(({ text }) => text),
    ...files.flatMap(({ content }) => (content.kind === 'inline' ? content.text : [])),
  ];
}

function linesOutsideCode(markdown: string): string[] {
  const linesOf = (text: string) => text.split('\n').map((line) => line.trim());
  const code = new Set(
    readBlocks(markdown).flatMap(({ content }) =>
      content.kind === 'code' ? linesOf(content.fence.code) : [],
    ),
  );
  return linesOf(markdown).filter((line) => !code.has(line));
}

/** The marks that the renderer links. A number in code, or one that no source has, is content. */
function citationsIn(markdown: string, mostSources: number): Set<string> {
  const marks = new Set<string>();
  const cite = (number: number) => {
    if (number <= mostSources) marks.add(`[${number}]`);
    return undefined;
  };
  // The renderer links a footnote to the text's own list of references, without asking `cite`.
  const links = cleanMarkdown(markdown, { cite }).matchAll(/\[\\\[(\d+)\\\]\]\(/g);
  for (const [, number] of links) marks.add(`[^${number}]`);
  return marks;
}

function marksIn(line: string): string[] {
  const marks: string[] = [];
  const collect = (sign: string) => (number: number) => {
    marks.push(`[${sign}${number}]`);
    return undefined;
  };
  readInline(line.replace(MARKER, ''), { cite: collect(''), citeReference: collect('^') });
  return marks;
}

/** An item keeps its number only when a footnote refers to it. */
function markerOf(line: string, cited: Set<string>): string {
  const [marker = '', item, footnote] = MARKER.exec(line) ?? [];
  const number = item ?? footnote;
  return number === undefined || cited.has(`[^${number}]`) ? marker : '- ';
}
