/** Writes maths with dollar signs, the one notation that GitHub and Obsidian share. */
import { CONTAINER, marginOf } from './fences.ts';

/** The text before and after a formula on its first and last line. */
export interface TextAround {
  before: string;
  after: string;
  /** Whether the line above, and the line below, has text. */
  isUnderText: boolean;
  isAboveText: boolean;
}

/** Chinese, Japanese and Korean, which put no space where Markdown expects one. */
export const UNSPACED_SCRIPT = /[\u2e80-\ud7af\uff00-\uffef]/;

const LINE_CONTAINER = new RegExp(`^${CONTAINER}`);
const TAG_START = /<(?=[!?]|\/?[a-z][a-z\d-]*(?:[\s>/]|$))/gi;
/** A line that Markdown would take for a list item, a heading or its underline, or a quote. */
const BLOCK_LIKE_LINE = /\n(?=[-+*=#>]|\d+[.)] )/g;

export function inlineMaths(tex: string, { before, after }: TextAround): string {
  const line = tex.replace(/\s+/g, ' ');
  const formula = escapedTex(isTableRow(before) ? withoutBars(line) : line).trim();
  // Viewers miss a dollar sign that touches a digit, or a script that is written without spaces.
  const gap = (neighbour: string) => (/\d/.test(neighbour) || UNSPACED_SCRIPT.test(neighbour) ? ' ' : '');
  return formula && `${gap(before.slice(-1))}$${formula}$${gap(after.charAt(0))}`;
}

/** A bar would end the table's cell. */
function withoutBars(tex: string): string {
  return tex.replace(/\\?\|/g, (bar) => (bar === '|' ? '\\vert ' : '\\Vert '));
}

/** A block inside the list item or quote that it stands in. GitHub typesets it only between blank lines. */
export function displayMaths(tex: string, around: TextAround): string {
  const { before, after, isUnderText, isAboveText } = around;
  if (isTableRow(before) || /^\s*#/.test(before) || tex.trim() === '') return inlineMaths(tex, around);
  const container = LINE_CONTAINER.exec(before)?.[0] ?? '';
  const margin = marginOf(container);
  const lines = tex
    .split('\n')
    .map((line) => (margin.includes('>') ? line.replace(/^[\s>]+/, '') : line).trim());
  const formula = escapedTex(lines.filter(Boolean).join('\n').replace(BLOCK_LIKE_LINE, ' '));
  const gap = `\n${margin.trimEnd()}\n${margin}`;
  const block = `$$\n${formula}\n$$`.replaceAll('\n', `\n${margin}`);
  const lead = before !== container ? gap : isUnderText && before === margin ? `\n${margin}` : '';
  const trail = after.trim() ? gap : isAboveText ? `\n${margin.trimEnd()}` : '';
  return lead + block + trail;
}

/** Older answers write all maths between double dollars, even a symbol in a sentence. */
export function standsAlone({ before, after }: TextAround): boolean {
  return before === LINE_CONTAINER.exec(before)?.[0] && /^[\s.,]*(?:\[\d+\])*\s*$/.test(after);
}

function isTableRow(lineStart: string): boolean {
  return /^[\s>]*\|/.test(lineStart) || lineStart.includes(' | ');
}

/** The same formula, with nothing in it that ends the maths or that a viewer without maths takes for HTML. */
function escapedTex(tex: string): string {
  return tex.replace(TAG_START, '< ').replace(/(?<!\\)\$/g, '\\$&');
}
