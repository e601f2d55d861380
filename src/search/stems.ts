/** Snowball's stems, of words that have been folded. */
import { stem } from 'multilingual-stemmer';
import type { Language } from './languages.ts';

/** The stemmers know these endings only with the accents that folding has taken off. */
const ACCENTS: Partial<Record<Language, [folded: RegExp, spelt: string][]>> = {
  fr: [[/e(es?)$/, 'é$1']],
  pt: [
    [/cao$/, 'ção'],
    [/coes$/, 'ções'],
  ],
  ru: [[/([аеиоуыя])и$/, '$1й']],
};

export function stemOf(word: string, language: Language): string {
  const spelt = (ACCENTS[language] ?? []).reduce((text, [from, to]) => text.replace(from, to), word);
  return stem(language, spelt);
}
