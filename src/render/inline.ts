/** Rewrites the maths, citations, links and HTML in a model's prose. Code spans pass untouched. */
import { displayMaths, inlineMaths, standsAlone, type TextAround, UNSPACED_SCRIPT } from './maths.ts';

export interface InlineOptions {
  /** What the mark `[n]` becomes; undefined leaves it as it is. */
  cite?: ((number: number) => string | undefined) | undefined;
  /** The target to use in place of a link's own, such as the path of a saved copy. */
  retarget?: ((url: string) => string | undefined) | undefined;
}

interface Rule {
  /** Matched where the construct begins. Every repetition is bounded, or stops at the next such beginning. */
  pattern: RegExp;
  /** Undefined hands the text to the next rule. */
  rewrite(match: RegExpExecArray, options: InlineOptions): string | undefined;
}

const kept = (pattern: RegExp): Rule => ({ pattern, rewrite: (match) => match[0] });
const replaced = (pattern: RegExp, text: string): Rule => ({ pattern, rewrite: () => text });
const maths = (pattern: RegExp, write: typeof inlineMaths): Rule => ({
  pattern,
  rewrite: (match) => write(match[1] ?? '', textAround(match)),
});

/** By first character, in order of precedence. */
const RULES: Record<string, Rule[]> = {
  '`': [
    kept(/(`+)(?!`).{0,2000}?[^`\n]\1(?!`)/y),
    { pattern: /`+/y, rewrite: ([run]) => '\\`'.repeat(run.length) },
  ],
  '\\': [
    // Left over from a citation, and would pair up with a real bracket.
    replaced(/\\\[\\\]/y, ''),
    kept(/\\\[\d+\\\]/y),
    maths(/\\\[((?:[^\\`]|\\[^[\]]){1,8000})\\\]/y, displayMaths),
    maths(/\\\(((?:[^\\`$\n]|\\[^()）]|\$(?=\d)|\n(?!\n)){1,2000})\\\)/y, inlineMaths),
    maths(/\\\(((?:[^\\`$\n]|\\[^()）\n]){1,2000})(?:\\）|\$(?!\d))/y, inlineMaths),
    kept(/\\[!-/:-@[-`{-~]/y),
  ],
  $: [
    { pattern: /\$\$((?:[^\\`$]|\\.){1,8000})\$\$(?!\$)/sy, rewrite: rewriteDoubleDollars },
    // Left open at the start of a line, it would turn the rest of the file into maths.
    replaced(/(?<=^|\n)\$\$/y, '\\$\\$'),
    kept(/\${2,}/y),
    // Maths that has its dollars already, or code such as `$a=$b`: unchanged, unless it could hide a tag.
    kept(/(?<!\d)\$(?![\s\d])(?:[^\\`$<\n]|\\[^()\n]|<(?![a-zA-Z/!?])){1,500}(?<!\s)\$(?!\d)/y),
    maths(/(?<!\d)\$(?![\s\d])((?:[^\\`$\n]|\\[^()\n]){1,500})(?<!\s)\$(?!\w)/y, inlineMaths),
    maths(/\$(?![\d.,]+\s+\p{L}{2})((?:[^\\`$\n]|\\[^()）\n]){1,500})\\[)）]/uy, inlineMaths),
  ],
  '[': [
    {
      pattern: /\[((?:[^[\]\n]|\[[^[\]\n]*\]){0,2000})\]\(((?:[^\s()<]|\([^\s()<]*\)){1,8000})\)/y,
      rewrite: rewriteLink,
    },
    { pattern: /\[(\d{1,4})\]/y, rewrite: rewriteCitation },
    // An answer's own footnotes would collide with those of another answer.
    replaced(/\[(?=\^)/y, '\\['),
  ],
  '<': [
    kept(/<br ?\/?>|<https?:\/\/[^\s<>]*>|<(sub|sup|kbd|mark|b|i|u)>[^<>\n`$\\[]*<\/\1>/iy),
    replaced(/<(?=[a-z/!?])/iy, '&lt;'),
  ],
  '*': [{ pattern: /\*{2,}/y, rewrite: rewriteBoldMark }],
  // Obsidian hides everything after `%%`.
  '%': [replaced(/%%/y, '%\\%')],
};

export function rewriteInline(text: string, options: InlineOptions): string {
  const beginning = UNSPACED_SCRIPT.test(text) ? /[`\\$[<%*]/g : /[`\\$[<%]/g;
  let result = '';
  let copied = 0;
  while (beginning.test(text)) {
    const start = beginning.lastIndex - 1;
    for (const { pattern, rewrite } of RULES[text.charAt(start)] ?? []) {
      pattern.lastIndex = start;
      const match = pattern.exec(text);
      const rewritten = match ? rewrite(match, options) : undefined;
      if (!match || rewritten === undefined) continue;
      result += text.slice(copied, start) + rewritten;
      copied = start + match[0].length;
      beginning.lastIndex = copied;
      break;
    }
  }
  return result + text.slice(copied);
}

/** How far a formula's line is looked at, so that one huge line of formulas takes linear time. */
const LINE_REACH = 1000;
const TEXT = /[^\s>]/;

function textAround({ input, index, 0: found }: RegExpExecArray): TextAround {
  const end = index + found.length;
  const preceding = input.slice(Math.max(0, index - LINE_REACH), index);
  const [after = '', below = ''] = input.slice(end, end + LINE_REACH).split('\n', 2);
  const lineStart = preceding.lastIndexOf('\n') + 1;
  const above = preceding.slice(preceding.lastIndexOf('\n', lineStart - 2) + 1, lineStart);
  return {
    before: preceding.slice(lineStart),
    after,
    isUnderText: TEXT.test(above),
    isAboveText: TEXT.test(below),
  };
}

function rewriteDoubleDollars(match: RegExpExecArray): string | undefined {
  const tex = match[1] ?? '';
  const around = textAround(match);
  if (standsAlone(around)) return displayMaths(tex, around);
  if (!looksLikeMaths(tex) || tex.includes('\n\n')) return undefined;
  return tex.includes('\n') ? displayMaths(tex, around) : inlineMaths(tex, around);
}

/** Restaurants are rated `$$` too, and what stands between two ratings is prose or table cells. */
function looksLikeMaths(tex: string): boolean {
  if (/[\\^_=]/.test(tex)) return true;
  const isPadded = /^\s.*\s$/s.test(tex);
  if (!isPadded) return /^[^\s),.;:*"”](?:.*[^\s(*])?$/.test(tex);
  return /^\s+\w+\s+$/.test(tex) || (/\w/.test(tex) && !/\p{L}{3}(?![\p{L}(])|\s\|\s/u.test(tex));
}

/** A mark with punctuation on its inner side and a letter on its outer one is shown as asterisks. */
function rewriteBoldMark(match: RegExpExecArray): string {
  const [mark] = match;
  const { before, after } = textAround(match);
  const earlierMarks = before.replace(/`[^`]*`/g, '').match(/\*{2,}/g) ?? [];
  const needsSpace = (inner: string, outer: string) =>
    /[\p{P}\p{S}]/u.test(inner) && /[\p{L}\p{N}]/u.test(outer);
  const [left, right] = [before.slice(-1), after.charAt(0)];
  if (earlierMarks.length % 2 === 1) return needsSpace(left, right) ? `${mark} ` : mark;
  return after.includes(mark) && needsSpace(right, left) ? ` ${mark}` : mark;
}

function rewriteLink([, label = '', url = '']: RegExpExecArray, options: InlineOptions): string | undefined {
  const isCitationBeforeBrackets = /^\d+$/.test(label) && !url.includes('/');
  if (isCitationBeforeBrackets) return undefined;
  const text = rewriteInline(label, {});
  const worksOnlyInAppOrIsTrap = /^(?:pplx|javascript|vbscript):/i.test(url);
  return worksOnlyInAppOrIsTrap ? text : `[${text}](${options.retarget?.(url) ?? url})`;
}

/** Right after an exclamation mark a link is an image, and right after a bare address it is part of that. */
const SWALLOWS_LINK = /(?<=!|(?:\/\/|\bwww\.)[\w.~:/?#@&=+,;%*-]{1,500})/y;

function rewriteCitation(match: RegExpExecArray, options: InlineOptions): string | undefined {
  const citation = options.cite?.(Number(match[1]));
  if (!citation || citation === match[0]) return citation;
  SWALLOWS_LINK.lastIndex = match.index;
  return SWALLOWS_LINK.test(match.input) ? ` ${citation}` : citation;
}
