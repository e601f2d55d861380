/** Puts plain text into Markdown so that it stays text. Only what could be misread is touched. */
import { withoutSignatures } from '../base/signatures.ts';
import { isWebUrl } from '../thread/files/urls.ts';
import { isTooLongToTypeset } from './limits.ts';

const MAYBE_MARKUP = /[\\`*_[\]<&$~]|==|%%/;
const MARKUP =
  /\\(?![^!-/:-@[-`{-~])|[`$]|\*+|~+|_+|\[(?=[[^!])|\](?=[(:])|<(?=[a-z/!?]|[^\s<>]{1,64}@)|&(?=#?\w{1,32};)|=(?==\S)|%(?=%)/gi;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
/** A second dollar sign closes maths only if it follows a character and precedes no digit: prices never do. */
const MAYBE_MATHS = /\$(?:\$|[^$]*[^\s$]\$(?!\d))/;
const BLOCK_START =
  /^(?:#{1,6}(?=\s|$)|[>|]|[-+*](?=\s|$)|[-=:_*](?=[-=:_*|\s]*$)|~(?=~~)|\[(?=[ xX]\])|\d{1,9}[.)](?=\s|$))/;
const UNTIDY_SPACE = /[^ -~\xa0-\u2027\u202a-\uffff]| {2}/;

/** One line with single spaces. */
function singleLine(text: string): string {
  return (UNTIDY_SPACE.test(text) ? text.replace(/[\s\p{Cc}]+/gu, ' ') : text).trim();
}

/** Escapes the markup that works anywhere in a line. */
function escapeInline(plain: string): string {
  if (!MAYBE_MARKUP.test(plain)) return plain;
  // For the texts of a space, which no `Thread` has redacted: once escaped, a signature is not recognised.
  const text = withoutSignatures(plain);
  const hasMaths = MAYBE_MATHS.test(text);
  return text.replace(MARKUP, (markup: string, offset: number) => {
    const [before = '', after = ''] = [text[offset - 1], text[offset + markup.length]];
    switch (markup[0]) {
      case '<':
        return '&lt;';
      case '&':
        return '&amp;';
      case '$':
        return hasMaths ? '\\$' : markup;
      case '_':
        return WORD_CHARACTER.test(before) && WORD_CHARACTER.test(after) ? markup : escapeEach(markup);
      case '*':
        return before === ' ' && after === ' ' ? markup : escapeEach(markup);
      case '~':
        return markup === '~' && before.trim() === '' ? markup : escapeEach(markup);
      default:
        return `\\${markup}`;
    }
  });
}

function escapeEach(run: string): string {
  return `\\${run[0]}`.repeat(run.length);
}

/** Escapes what would turn a line into a heading, list, quote, rule or table. */
function escapeLineStart(line: string): string {
  if (!BLOCK_START.test(line)) return line;
  return line.replace(BLOCK_START, (start) =>
    /^\d/.test(start) ? `${start.slice(0, -1)}\\${start.at(-1)}` : `\\${start}`,
  );
}

/** Plain text as one line of Markdown, fit for a paragraph or a list item. */
export function escapeText(text: string): string {
  return escapeLineStart(escapeInline(singleLine(text)));
}

export function heading(level: number, text: string): string {
  // A heading drops the number signs that end it.
  return `${'#'.repeat(Math.min(level, 6))} ${escapeInline(singleLine(text)).replace(/ #(?=#*$)/, ' \\#')}`;
}

export function tableCell(text: string): string {
  const lines = text.split(/\r\n?|\n/).map((line) => escapeInline(singleLine(line)));
  return lines.join('<br>').replaceAll('|', '\\|');
}

function escapeLabel(text: string): string {
  const label = escapeInline(singleLine(text));
  if (!label.includes('[') && !label.includes(']')) return label;
  return label.replace(/\\.|[[\]]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

const UNSAFE_IN_URL = /[\0- ()<>"`\\|$\x7f]/g;
const UNSAFE_IN_PATH = /[\0- ()<>"`\\|$\x7f%#?&[\]^]/g;

function percentEncode(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
}

/** A URL as a link's target. */
export function urlTarget(url: string): string {
  return url.search(UNSAFE_IN_URL) < 0 ? url : url.replace(UNSAFE_IN_URL, percentEncode);
}

/** A relative file path as a link's target. Letters of every script stay readable. */
export function pathTarget(path: string): string {
  return path.replace(UNSAFE_IN_PATH, percentEncode);
}

/** `target` comes from `urlTarget` or `pathTarget`. */
export function link(label: string, target: string): string {
  return `[${escapeLabel(label)}](${target})`;
}

/** A link if the address is on the web. Any other kind works only in the service's app, or is a trap. */
export function webLink(label: string, url: string): string {
  return isWebUrl(url) ? link(label.trim() || url, urlTarget(url)) : escapeText(label.trim() || url);
}

function longestBacktickRun(text: string): number {
  let longest = 0;
  if (text.includes('`')) for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return longest;
}

export function codeSpan(text: string): string {
  const line = singleLine(text);
  const ticks = '`'.repeat(longestBacktickRun(line) + 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``;
}

export function codeBlock(text: string, language = ''): string {
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(text) + 1));
  const body = text.replace(/\r\n?/g, '\n').trimEnd();
  return `${fence}${/^[\w+#-]+$/.test(language) ? language : ''}\n${body}\n${fence}`;
}

export function quote(markdown: string): string {
  return markdown
    .split('\n')
    .map((line) => (line ? `> ${line}` : '>'))
    .join('\n');
}

/** The user's own words as a quotation. Text that looks like markup is fenced, so no character of it changes. */
export function quoteVerbatim(text: string): string {
  if (isTooLongToTypeset(text)) return codeBlock(text, 'text');
  const lines = text.trimEnd().split(/\r\n?|\n/);
  const isProse = escapeInline(text) === text && !lines.some((line) => /^(?:\t| {2})/.test(line));
  if (!isProse) return quote(codeBlock(text, 'text'));
  const broken = lines.map(
    (line, index) => escapeLineStart(line.trim()) + (line.trim() && lines[index + 1]?.trim() ? '  ' : ''),
  );
  return quote(broken.join('\n').trim());
}

/** The blocks that are not empty, with a blank line between them. */
export function paragraphs(blocks: (string | false | undefined)[]): string {
  let text = '';
  for (const block of blocks) if (block) text = text ? `${text}\n\n${block}` : block;
  return text;
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join('\n');
}

/** A bold label above its content; nothing when there is no content. */
export function labelled(label: string, content: string): string {
  return content && `**${label}**\n\n${content}`;
}

/** Short facts on one line. */
export function facts(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}
