/** What a person types, as a search. Any text is a valid query. */
import { BARRIER, CJK_PUNCTUATION, wordsOf } from './fold.ts';

/** Folded words that must follow one another. */
export interface Term {
  words: string[];
  /** The last word may go on. */
  isPrefix: boolean;
}

export interface Query {
  wanted: Term[];
  excluded: Term[];
}

/** A dash excludes only when it stands alone before a term, so `--force` is looked for. */
const TERM = /(-(?!-))?(?:["“”„]([^"“”]*)["“”](\*)?|(\S+))/g;

export function parseQuery(text: string): Query {
  const query: Query = { wanted: [], excluded: [] };
  for (const [, dash, phrase, star, bare = ''] of text.matchAll(TERM)) {
    const parts = phrase === undefined ? bare.split(CJK_PUNCTUATION) : [`${phrase}${star ?? ''}`];
    const terms = parts.map(toTerm).filter(({ words }) => words.length > 0);
    query[dash ? 'excluded' : 'wanted'].push(...terms);
  }
  return query;
}

function toTerm(text: string): Term {
  const words = wordsOf(text);
  const isWord = (word: string) => word !== BARRIER;
  return {
    words: words.slice(words.findIndex(isWord), words.findLastIndex(isWord) + 1),
    isPrefix: text.endsWith('*'),
  };
}

/** In the syntax of FTS5. Folded words hold no quote, so nothing that was typed can act as syntax. */
export function toExpression(terms: Term[], operator: 'AND' | 'OR'): string {
  const phrases = terms.map(({ words, isPrefix }) => `"${words.join(' ')}"${isPrefix ? '*' : ''}`);
  return `(${[...new Set(phrases)].join(` ${operator} `)})`;
}
