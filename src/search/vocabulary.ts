/**
 * The words that the index has seen, in which a typed word finds its other forms and its right spelling. They are
 * those of every account and of removed threads too, so none may be shown before it has matched a thread.
 */
import { fold } from './fold.ts';
import { isEnglishFiller, LANGUAGES, type Language } from './languages.ts';
import { stemOf } from './stems.ts';
import type { Store } from './store.ts';
import { languageTag } from './tags.ts';

export interface Form {
  word: string;
  /** Set when the two words are one only in this language: "car" and "care" in Spanish, but not in English. */
  language?: Language | undefined;
}

const ALPHABETS = ['abcdefghijklmnopqrstuvwxyz', 'абвгдежзиклмнопрстуфхцчшщъыьэюя'];
const HAS_FORMS = /^(?:[a-z]{3,40}|[а-я]{3,40})$/;
const SHORTEST_STEM = 3;
/** Words that share a stem this long are related, whatever the language around them. */
const TELLING_STEM = 8;
const SHORTEST_MENDED = 4;

/** Other words with the same stem. */
export function formsOf(store: Store, typed: string): Form[] {
  if (!HAS_FORMS.test(typed) || isEnglishFiller(typed)) return [];
  const startingWith = wordLookup(store);
  const usedLanguages = startingWith(languageTag(''));
  const forms = LANGUAGES.filter((language) => (language === 'ru') === /^[а-я]/.test(typed)).flatMap(
    (language) => {
      const stem = stemOf(typed, language);
      const isCertain = language === 'en' || language === 'ru' || stem.length >= TELLING_STEM;
      if (stem.length < SHORTEST_STEM || !(isCertain || usedLanguages.includes(languageTag(language))))
        return [];
      return startsOf(fold(stem), language)
        .flatMap(startingWith)
        .filter((word) => word !== typed && stemOf(word, language) === stem)
        .map((word): Form => (isCertain ? { word } : { word, language }));
    },
  );
  const certain = new Set(forms.filter(({ language }) => !language).map(({ word }) => word));
  return [...[...certain].map((word) => ({ word })), ...forms.filter(({ word }) => !certain.has(word))];
}

/** The words that differ by one letter: added, dropped, changed, or swapped with the next. */
export function spellingsOf(store: Store, typed: string): string[] {
  if (typed.length < SHORTEST_MENDED || !HAS_FORMS.test(typed)) return [];
  const letters = [...(ALPHABETS.find((alphabet) => alphabet.includes(typed.charAt(0))) ?? '')];
  const edits = Array.from({ length: typed.length + 1 }, (_, index) => {
    const [before, at, after] = [typed.slice(0, index), typed.charAt(index), typed.slice(index + 1)];
    return [
      before + after,
      before + after.charAt(0) + at + after.slice(1),
      ...letters.flatMap((letter) => [before + letter + after, before + letter + at + after]),
    ];
  });
  const sql = 'SELECT word FROM vocabulary WHERE word IN (SELECT value FROM json_each(?)) AND word != ?';
  return store.column(sql, JSON.stringify(edits.flat()), typed);
}

/** How the words with this stem can start. */
function startsOf(stem: string, language: Language): string[] {
  if (language !== 'de') {
    // The last letter may be the stemmer's own: "happy" gives "happi", and "chevaux" gives "cheval".
    return stem.length > SHORTEST_STEM ? [stem.replace(/[eil]$/, '')] : [stem, ...ownEnding(stem)];
  }
  // An umlaut may be spelt out.
  const vowels = [...stem.matchAll(/[aou]/g)];
  return [stem, ...vowels.map(({ index }) => `${stem.slice(0, index + 1)}e${stem.slice(index + 1)}`)];
}

/** For the short stems of "try", "using" and "dying". */
function ownEnding(stem: string): string[] {
  const other = stem.replace(/ie?$/, 'y').replace(/e$/, 'ing');
  return other === stem ? [] : [other];
}

/** Most languages give a word the same stem, so each start is looked up once. */
function wordLookup(store: Store): (start: string) => string[] {
  const known = new Map<string, string[]>();
  return (start) => {
    const sql = 'SELECT word FROM vocabulary WHERE word >= ? AND word < ?';
    const words = known.get(start) ?? store.column<string>(sql, start, `${start}\u{10ffff}`);
    known.set(start, words);
    return words;
  };
}
