/** Turns a model's Markdown into Markdown that renders everywhere and cannot break the document around it. */
import { isWebUrl } from '../thread/files/urls.ts';
import type { Answer, Image, Source } from '../thread/model.ts';
import { codeBlock, paragraphs, urlTarget, webLink } from './escape.ts';
import { type Chunk, CONTAINER, splitCode } from './fences.ts';
import { type InlineOptions, rewriteInline } from './inline.ts';
import { citationAllowance, isTooLongToTypeset } from './limits.ts';

export interface MarkdownOptions extends InlineOptions {
  /** The level that the text's highest heading gets. Without it, headings keep theirs. */
  headingLevel?: number | undefined;
  /** The Markdown for a picture of the answer. By default, a link. */
  image?: ((image: Image) => string) | undefined;
}

const PLAIN_TEXT_NOTE = '*This text is too long to typeset. It is kept whole, as plain text.*';
const DEEPEST_HEADING = 6;
const HEADING = new RegExp(`^(${CONTAINER})(#{1,6})(?=[ \\t]|$)`, 'gm');
/** A line of `=` or `-` right under text makes a heading of it. */
const UNDERLINE = /\n(?=[ \t>=-])(?<=[^\n]\n)([ \t>]*)(=+|-+)[ \t]*(?=\n|$)/g;
/** A link definition would capture the brackets of other answers; a fence here was bared by a rewrite. */
const STRAY_BLOCK = new RegExp(String.raw`^(${CONTAINER})(?=\[[^[\]\n]+\]:|~~~)`, 'gm');

/**
 * Makes each mark a link to its source. Unlike footnotes, which viewers renumber and move to the end of
 * the file, links keep the numbers of the list under the answer.
 */
export function linkedCitations(
  sources: Source[],
  retarget?: InlineOptions['retarget'],
): InlineOptions['cite'] {
  const links: string[] = [];
  return (number) => {
    const url = sources[number - 1]?.url ?? '';
    links[number] ??= isWebUrl(url) ? `[\\[${number}\\]](${retarget?.(url) ?? urlTarget(url)})` : '';
    return links[number] || undefined;
  };
}

/** With no options, marks stay `[n]` and headings keep their levels. */
export function cleanMarkdown(markdown: string, options: MarkdownOptions = {}): string {
  return isTooLongToTypeset(markdown) ? plainText(markdown) : paragraphs(cleanParts([markdown], options));
}

/** The answer's clean Markdown, with its pictures in place. */
export function answerMarkdown({ text, images }: Answer, options: MarkdownOptions = {}): string {
  const showImage = options.image ?? ((image) => webLink(image.caption || 'Picture', image.url));
  if (isTooLongToTypeset(text))
    return paragraphs([plainText(text), ...images.map(({ image }) => showImage(image))]);
  const starts = [0, ...images.map(({ offset }) => offset)];
  const parts = cleanParts(
    starts.map((start, index) => text.slice(start, starts[index + 1])),
    options,
  );
  return paragraphs(
    parts.map((part, index) => {
      const image = images[index]?.image;
      return paragraphs([part, image && showImage(image)]);
    }),
  );
}

function plainText(text: string): string {
  return paragraphs([PLAIN_TEXT_NOTE, codeBlock(text, 'text')]);
}

/** A mark of three characters becomes a link of any length, so their sum needs a bound. */
function withinAllowance(cite: InlineOptions['cite'], textLength: number): InlineOptions['cite'] {
  let left = citationAllowance(textLength);
  return (number) => {
    const citation = cite?.(number);
    left -= citation?.length ?? 0;
    return left >= 0 ? citation : undefined;
  };
}

/** The parts of one text share one shift of their headings. */
function cleanParts(parts: string[], options: MarkdownOptions): string[] {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const inline = { retarget: options.retarget, cite: withinAllowance(options.cite, length) };
  const split = parts.map((part) => splitCode(tidy(part)));
  let highest = DEEPEST_HEADING;
  const withHeadings: Chunk[] = [];
  for (const chunk of split.flat()) {
    if (chunk.isCode) continue;
    chunk.text = cleanProse(chunk.text, inline);
    if (!chunk.text.includes('#')) continue;
    withHeadings.push(chunk);
    for (const [, , marks = ''] of chunk.text.matchAll(HEADING)) highest = Math.min(highest, marks.length);
  }
  const shift = (options.headingLevel ?? highest) - highest;
  const shifted = (_: string, prefix: string, marks: string) =>
    prefix + '#'.repeat(Math.min(marks.length + shift, DEEPEST_HEADING));
  if (shift !== 0) for (const chunk of withHeadings) chunk.text = chunk.text.replace(HEADING, shifted);
  return split.map((chunks) =>
    chunks
      .map(({ text }) => text)
      .join('\n')
      .trimEnd(),
  );
}

function tidy(markdown: string): string {
  const text = markdown.includes('\r') ? markdown.replace(/\r\n?/g, '\n') : markdown;
  return text.replace(/^\s*\n|^ {1,3}(?=\S)/, '').trimEnd();
}

function cleanProse(prose: string, options: InlineOptions): string {
  const text = rewriteInline(prose, options).replace(UNDERLINE, (_, margin: string, line: string) =>
    line.startsWith('=') ? `\n${margin}\\${line}` : `\n${margin.trimEnd()}\n${margin}${line}`,
  );
  return text.includes(']:') || text.includes('~~~') ? text.replace(STRAY_BLOCK, '$1\\') : text;
}
