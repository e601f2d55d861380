/** Finds the passage of a thread that matches best, and the part of it worth showing. */
import { fold, type Span, unfoldSpans } from './fold.ts';
import type { Hit, Passage } from './model.ts';
import type { Term } from './query.ts';

const LENGTH = 200;
const LEAD_IN = 50;
/** How far a cut may move to fall between two words. */
const LONGEST_WORD = 20;
/** Of each term in a passage. Later ones rarely make a better snippet. */
const MOST_MATCHES = 50;
/** A snippet has no room for more of a phrase. */
const MOST_WORDS = 100;
const WORD_CHARACTER = 'a-z0-9\\x80-\\uffff';

interface Match {
  span: Span;
  term: number;
}

export function patternOf({ words, isPrefix }: Term): RegExp {
  const end = isPrefix ? `[${WORD_CHARACTER}]*` : `(?![${WORD_CHARACTER}])`;
  return new RegExp(
    `(?<![${WORD_CHARACTER}])${words.slice(0, MOST_WORDS).join(`[^${WORD_CHARACTER}]+`)}${end}`,
    'g',
  );
}

export function bestMatch(
  passages: Passage[],
  patterns: RegExp[],
): Pick<Hit, 'turn' | 'foundIn' | 'snippet'> {
  const { kind, turn, text, folded } = bestPassage(passages, patterns);
  const matches = patterns.flatMap((pattern, term) => matchesOf(pattern, term, folded));
  matches.sort((left, right) => left.span[0] - right.span[0]);
  const spans = unfoldSpans(text, merged(matches.slice(densestStart(matches))));
  return { turn, foundIn: kind, snippet: excerpt(text, spans) };
}

/** The first of those that hold the most terms. */
function bestPassage(passages: Passage[], patterns: RegExp[]): Passage & { folded: string } {
  let best: Passage & { folded: string } = { kind: 'title', text: '', folded: '' };
  let mostTerms = -1;
  for (const passage of passages) {
    const folded = fold(passage.text);
    const terms = patterns.filter((pattern) => folded.search(pattern) >= 0).length;
    if (terms > mostTerms) [best, mostTerms] = [{ ...passage, folded }, terms];
    if (terms === patterns.length) break;
  }
  return best;
}

function matchesOf(pattern: RegExp, term: number, folded: string): Match[] {
  const matches: Match[] = [];
  for (const { index, 0: text } of folded.matchAll(pattern)) {
    if (matches.push({ span: [index, index + text.length], term }) === MOST_MATCHES) break;
  }
  return matches;
}

/** The match from which a snippet shows the most different terms. */
function densestStart(matches: Match[]): number {
  const variety = matches.map(({ span: [start] }, index) => {
    const shown = matches
      .slice(index, index + MOST_MATCHES)
      .filter(({ span }) => span[1] <= start + LENGTH - LEAD_IN);
    return new Set(shown.map(({ term }) => term)).size;
  });
  return variety.indexOf(Math.max(...variety));
}

function merged(matches: Match[]): Span[] {
  const spans: Span[] = [];
  for (const { span } of matches) {
    const last = spans.at(-1);
    if (last && span[0] <= last[1]) last[1] = Math.max(last[1], span[1]);
    else spans.push([...span]);
  }
  return spans;
}

function excerpt(text: string, spans: Span[]): Hit['snippet'] {
  const [firstStart = 0, firstEnd = 0] = spans[0] ?? [];
  const start = cutBefore(text, Math.min(firstStart - LEAD_IN, text.length - LENGTH));
  const end = Math.max(firstEnd, cutBefore(text, start + LENGTH));
  const pieces: Hit['snippet'] = [];
  let position = start;
  const addUpTo = (limit: number, match: boolean) => {
    if (limit > position) pieces.push({ text: text.slice(position, limit), match });
    position = Math.max(position, limit);
  };
  if (start > 0) pieces.push({ text: '…', match: false });
  for (const span of spans.filter((span) => span[0] < end)) {
    addUpTo(span[0], false);
    addUpTo(span[1], true);
  }
  addUpTo(end, false);
  if (position < text.length) pieces.push({ text: '…', match: false });
  return pieces;
}

/** The start of the word at `position`, or else of the character there. */
function cutBefore(text: string, position: number): number {
  if (position <= 0) return 0;
  if (position >= text.length) return text.length;
  const wordStart = text.lastIndexOf(' ', position) + 1;
  if (position - wordStart <= LONGEST_WORD) return wordStart;
  return /[\udc00-\udfff]/.test(text.charAt(position)) ? position - 1 : position;
}
