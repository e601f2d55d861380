/** Whether two exports say the same, although each spells marks, links, lists and formulas in its own way. */
import { inlineText } from '../history/sameness.ts';
import type { Thread, Turn } from '../model.ts';

const TARGET = String.raw`\((?:[^\s()]|\([^\s()]*\)){0,8000}\)`;
const SPELLINGS = [
  // Citation marks: [1], [1, 2], [^1_2], [web:1], each perhaps a link.
  String.raw`\[(?:\^|[a-z_]{1,20}:)?\d[\d_, ]{0,40}\](?:${TARGET})?`,
  String.raw`\]${TARGET}`,
  // What opens an item of a list, and the language of a code block.
  String.raw`^[ \t>]{0,40}(?:\d+[.)]|\+) `,
  String.raw`(?:\x60{3}|~~~)[\w+#-]{0,40}$`,
  '<br ?/?>|&(?:amp|lt|gt|quot|nbsp);',
];
const SPELLING = new RegExp(SPELLINGS.join('|'), 'gm');
/** A minus or a comparison can be all that a rewrite changed. */
const WORD = /[\p{L}\p{N}\p{M}]+|[+=]|-(?=\d)/gu;
/** Save my Chatbot retypes the displayed page, which adds and drops a word here and there. */
const RETYPED_SHARE = 0.9;
/** Two threads do not share an answer of this many letters by chance, as they may a greeting. */
const TELLING_LENGTH = 80;
const KEY_LENGTH = 40;

/** The words alone, each between spaces. */
export function wordsOf(text: string): string {
  const words = text.replace(SPELLING, ' ').normalize().toLowerCase().match(WORD);
  return words ? ` ${words.join(' ')} ` : '';
}

/** Questions and answers together, since an export may split them at the wrong place. */
export function textOfTurns(turns: Turn[]): string {
  const textsOf = ({ question, answer, reports }: Turn) => [
    question,
    answer?.text ?? '',
    ...reports.flatMap((report) => [report.title, inlineText(report) ?? '']),
  ];
  return turns.flatMap(textsOf).join('\n');
}

/** Whether `holder` has every line of `text`. Line by line, because some exports double or drop a part. */
export function holdsText(holder: string, text: string, { isRetyped = false } = {}): boolean {
  if (holder.includes(text)) return true;
  const words = wordsOf(holder);
  if (text.split('\n').every((line) => words.includes(wordsOf(line)))) return true;
  if (!isRetyped) return false;
  const [known, wanted] = [new Set(wordPairs(words)), wordPairs(wordsOf(text))];
  return (
    wanted.length > 0 && wanted.filter((pair) => known.has(pair)).length >= RETYPED_SHARE * wanted.length
  );
}

export function eitherIsRetyped(...copies: Thread[]): boolean {
  return copies.some(({ importedFrom }) => importedFrom === 'save-my-chatbot');
}

/** Some exports mark only the first line of a question. */
export function isSameQuestion(left: Turn, right: Turn): boolean {
  const [one, other] = [wordsOf(left.question), wordsOf(right.question)];
  return one === other || one === firstLine(right.question) || other === firstLine(left.question);
}

/** Threads that `isSameThread` can match share one of these. */
export function openingKeys({ turns }: Thread): string[] {
  const openings = [
    turns[0]?.question ?? '',
    ...turns.flatMap(({ reports }) => reports.map(({ title }) => title)),
  ];
  return openings.map((opening) => firstLine(opening).slice(0, KEY_LENGTH));
}

/** Whether `unnamed`, whose export has no id, shows by its questions and answers that it is `other`. */
export function isSameThread(unnamed: Thread, other: Thread): boolean {
  const options = { isRetyped: eitherIsRetyped(unnamed, other) };
  const isTelling = ({ answer }: Turn) => wordsOf(answer?.text ?? '').length >= TELLING_LENGTH;
  // This holds wherever the export was split, and for a report, which has a title in its question's place.
  if (
    unnamed.turns.some(isTelling) &&
    holdsText(textOfTurns(other.turns), textOfTurns(unnamed.turns), options)
  )
    return true;
  const pairs = unnamed.turns.flatMap((turn, index) => {
    const counterpart = other.turns[index];
    return counterpart ? [[turn, counterpart] as const] : [];
  });
  if (!pairs.every(([turn, counterpart]) => isSameQuestion(turn, counterpart))) return false;
  const isHeld = (turn: Turn, holder: Turn) =>
    turn.answer !== undefined && holdsText(textOfTurns([holder]), textOfTurns([turn]), options);
  const isShared = (turn: Turn, holder: Turn) => isTelling(turn) && isHeld(turn, holder);
  if (pairs.some(([one, another]) => isShared(one, another) || isShared(another, one))) return true;
  const allAgree = pairs.every(([one, another]) => isHeld(one, another) && isHeld(another, one));
  return allAgree && pairs.length >= Math.min(unnamed.turns.length, 2);
}

function firstLine(text: string): string {
  return wordsOf(text.trim().split('\n', 1)[0] ?? '');
}

function wordPairs(words: string): string[] {
  const list = words.trim().split(' ');
  return list.slice(1).map((word, index) => `${list[index]} ${word}`);
}
