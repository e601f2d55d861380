/** Separates code from prose in a model's Markdown, and mends the fences that would swallow what follows. */

export interface Chunk {
  isCode: boolean;
  text: string;
}

/** The pattern for the indentation, quote marks and list markers that a line may begin with. */
export const CONTAINER = String.raw`(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t]){0,200}`;
const OPENING = new RegExp(`^(${CONTAINER})(\`{3,}(?=[^\`]*$)|~{3,})`);
const OPENING_AFTER_TEXT = /(?<![`\\])`{3,}[\w+#-]*$/;
/** The citations for a block of code can follow its closing fence. */
const CLOSING = /^([ \t>]*)(`{3,}|~{3,})\s*((?:\[\d+\]\s*)*)$/;
const LIST_ITEM = /^ *(?:[-*+]|\d{1,9}[.)])\s+\S/;
const INDENTED = /^(?: {4}|\t)/;
const SIGNS_OF_CODE = ['```', '~~~', '\n\n    ', '\n\n\t'];
/** How far a closing fence may be indented beyond its container. */
const CLOSING_SLACK = 3;

/** Joined with line breaks, the chunks are the text again, with every fence on its own line and closed. */
export function splitCode(markdown: string): Chunk[] {
  const mayHoldCode = INDENTED.test(markdown) || SIGNS_OF_CODE.some((sign) => markdown.includes(sign));
  if (!mayHoldCode) return [{ isCode: false, text: markdown }];
  const lines = markdown.split('\n');
  const chunks: Chunk[] = [];
  const add = (isCode: boolean, text: string) => {
    const last = chunks.at(-1);
    if (last?.isCode === isCode) last.text += `\n${text}`;
    else chunks.push({ isCode, text });
  };
  let inList = false;
  let mayIndentCode = true;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (line.trim() === '') {
      add(false, line);
      mayIndentCode = true;
      continue;
    }
    if (mayIndentCode && !inList && INDENTED.test(line) && !OPENING.test(line)) {
      add(true, line);
      continue;
    }
    inList = LIST_ITEM.test(line) || (inList && (!mayIndentCode || /^\s/.test(line)));
    mayIndentCode = false;
    const [prose, opening] = splitOpening(line);
    if (prose) add(false, prose);
    if (!opening) continue;
    const block = readFenced(opening, lines, index + 1, inList);
    add(true, block.text);
    if (block.citations) add(false, block.citations);
    index = block.lastLine;
  }
  return chunks;
}

/** What a further line must begin with to stay inside the same list items and quotes. */
export function marginOf(container: string): string {
  return container.replace(/[^\t>]/g, ' ');
}

/** The prose in a line and the fence that it opens. Either may be empty. */
function splitOpening(line: string): [prose: string, opening: string] {
  if (OPENING.test(line)) return ['', line];
  const start = line.includes('```') ? line.trimEnd().search(OPENING_AFTER_TEXT) : -1;
  const opensFence = start > 0 && line.indexOf('```') === start;
  return opensFence ? [line.slice(0, start).trimEnd(), line.slice(start)] : [line, ''];
}

function readFenced(
  opening: string,
  lines: string[],
  firstLine: number,
  inList: boolean,
): { text: string; citations: string; lastLine: number } {
  const [, prefix = '', fence = ''] = OPENING.exec(opening) ?? [];
  // Outside a list, an indented fence would be no fence, and its content would be read as Markdown.
  const isIndentedOutsideList = !inList && INDENTED.test(prefix);
  const margin = isIndentedOutsideList ? '' : marginOf(prefix);
  const closes = (line: string) => {
    const [, indent = '', run = ''] = CLOSING.exec(line) ?? [];
    const isInReach =
      indent.length <= prefix.length + CLOSING_SLACK && (prefix.includes('>') || !indent.includes('>'));
    return run.startsWith(fence) && isInReach;
  };
  let lastLine = firstLine;
  while (lastLine < lines.length && !closes(lines[lastLine] ?? '')) lastLine++;
  const body = lines.slice(firstLine, lastLine);
  // A line outside the margin would end the list or quote, and turn the closing fence into an opening one.
  const isInside = body.every((line) => line.startsWith(margin) || line.trimEnd() === margin.trimEnd());
  // With a bar in it, some viewers take the opening line for the head of a table.
  const opener = opening.slice(isIndentedOutsideList ? prefix.length : 0).replaceAll('|', ' ');
  const contained = isInside ? body : body.map((line) => margin + line);
  const citations = CLOSING.exec(lines[lastLine] ?? '')?.[3] ?? '';
  return {
    citations: citations && margin + citations,
    text: [opener, ...contained, margin + fence].join('\n'),
    lastLine,
  };
}
