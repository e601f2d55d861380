/** What a person types, as a search. Any text is a valid query. */
import { BARRIER, CJK_PUNCTUATION, wordsOf } from './fold.ts';
import type { Phrase } from './phrase.ts';
import { decodedAddress, pathTag, shortAddress, siteTag, splitAddress } from './tags.ts';

export interface Term extends Phrase {
  /** As it was typed. */
  text: string;
  /** A quoted term or a site is never loosened. */
  kind: 'bare' | 'quoted' | 'site';
  /** It may be the start of a word that is still being typed. */
  isUnfinished?: boolean;
}

export interface Query {
  /** A thread must hold one term of each group. */
  wanted: Term[][];
  excluded: Term[];
}

/** A dash excludes only when it stands alone before a term, so `--force` is looked for. */
const TERM = /(-(?!-))?(?:["“”„]([^"“”]*)["“”](\*)?|(\S+))/g;
const SITE = /^site:(?:\*?\.)?(.+)/i;

export function parseQuery(text: string): Query {
  const query: Query = { wanted: [], excluded: [] };
  const pieces = [...text.matchAll(TERM)];
  const isWanted = (index: number) => pieces[index] && !pieces[index][1] && pieces[index][0] !== 'OR';
  let openGroup: Term[] | undefined;
  for (const [index, [piece, dash, phrase, star = '', bare = '']] of pieces.entries()) {
    if (piece === 'OR' && isWanted(index - 1) && isWanted(index + 1)) {
      openGroup = query.wanted.at(-1);
      continue;
    }
    const terms = phrase === undefined ? bareTerms(bare) : [toTerm(phrase + star, 'quoted')];
    for (const term of terms.filter(({ words }) => words.length > 0)) {
      if (dash) query.excluded.push(term);
      else if (openGroup) openGroup.push(term);
      else query.wanted.push([term]);
      openGroup = undefined;
    }
    openGroup = undefined;
  }
  return query;
}

/** Whether it is a host with more after it. */
export function isAddress(text: string): boolean {
  return /^[^\s/?#]+\.\p{L}{2,}(?::\d+)?[/?#]\S*$/u.test(text);
}

export function toTerm(text: string, kind: Term['kind'] = 'bare'): Term {
  const words = wordsOf(isAddress(text) ? decodedAddress(text) : text);
  const isWord = (word: string) => word !== BARRIER;
  return {
    text,
    kind,
    words: words.slice(words.findIndex(isWord), words.findLastIndex(isWord) + 1),
    isPrefix: text.endsWith('*'),
  };
}

function bareTerms(text: string): Term[] {
  const site = SITE.exec(text)?.[1];
  if (!site) return text.split(CJK_PUNCTUATION).map((part) => toTerm(withoutScheme(part)));
  const address = shortAddress(site);
  const { host, path } = splitAddress(address);
  const tag = siteTag(host) + (path && pathTag(path));
  // A star lets the last word of the path go on.
  const words = [path.endsWith('*') ? tag.slice(0, -1) : tag];
  return [{ text: decodedAddress(address), kind: 'site', words, isPrefix: path !== '' }];
}

function withoutScheme(text: string): string {
  return /^(https?:\/\/|www\.)\S/i.test(text) ? shortAddress(text) : text;
}
