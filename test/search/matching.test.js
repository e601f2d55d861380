import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { arrange } from '../../src/search/passages.ts';
import { withoutMarkup } from '../../src/search/plain-text.ts';
import { searchThreads } from '../../src/search/queries.ts';
import { Store } from '../../src/search/store.ts';
import { putThread, removeThread } from '../../src/search/writing.ts';

const folder = mkdtempSync(join(tmpdir(), 'pplx-test-'));
const store = Store.create(join(folder, 'search.sqlite'));
afterAll(() => {
  store.close();
  rmSync(folder, { recursive: true });
});
beforeEach(() => {
  for (const uuid of store.column('SELECT uuid FROM threads')) removeThread(store, uuid);
});

function put(uuid, title, ...answers) {
  const passages = answers.map((text, index) => ({
    kind: 'answer',
    turn: index + 1,
    text: withoutMarkup(text),
  }));
  store.transaction(() =>
    putThread(store, { uuid, title, mode: 'search', account: 'a', passages: arrange(title, passages) }),
  );
}

/** The snippet for a query on a thread with these answers, with the matches in angle brackets. */
function found(query, ...answers) {
  put('one', '', ...answers);
  const [hit] = searchThreads(store, query, {});
  return hit?.snippet.map(({ text, match }) => (match ? `<${text}>` : text)).join('');
}

test.each([
  ['tea green', 'Green, not black, tea', '<Green>, not black, <tea>'],
  ['"green tea"', 'Drink **green** tea.[1]', 'Drink <green tea>.'],
  ['“green tea”', 'Drink green tea', 'Drink <green tea>'],
  ['"green tea', 'tea, green', '<tea>, <green>'],
  ['oxid*', 'Oxidation of leaves', '<Oxidation> of leaves'],
  ['"black te"*', 'A black teapot', 'A <black teapot>'],
  ['tea -milk', 'tea with lemon', '<tea> with lemon'],
  ['-milk', 'tea with lemon', 'tea with lemon'],
  ['creme brulee', 'Une CRÈME brûlée', 'Une <CRÈME> <brûlée>'],
  ['CAFÉ', 'a cafe\u0301 nearby', 'a <café> nearby'],
  ['strasse lodz', 'Straße in Łódź', '<Straße> in <Łódź>'],
  ['istanbul', 'İSTANBUL', '<İSTANBUL>'],
  ['ΟΔΟΣ еж', 'η οδός, ёж', 'η <οδός>, <ёж>'],
  ['שלום', 'שָׁלוֹם', '<שָׁלוֹם>'],
  ['किताब', 'यह किताब है', 'यह <किताब> है'],
  ['摆长', '单摆的摆长决定周期。', '单摆的<摆长>决定周期。'],
  ['周期，摆长', '单摆的摆长决定周期。', '单摆的<摆长>决定<周期>。'],
  ['python', '用Python写', '用<Python>写'],
  ['すし', '東京ですしを食べる', '東京で<すし>を食べる'],
  ['서울', '서울에서', '<서울>에서'],
  ['C++', 'C or C++20', 'C or <C++>20'],
  ['c#', 'In C#, yes', 'In <C#>, yes'],
  ['🍵', 'Tea🍵time', 'Tea<🍵>time'],
  ['❤', 'I ❤️ tea', 'I <❤>️ tea'],
  ['acme', 'Acme™ kettles', '<Acme>™ kettles'],
  ["don't", 'I don’t know', 'I <don’t> know'],
  ['--force', 'Pass --force', 'Pass --<force>'],
  ['row[0]', 'Use `row[0]`', 'Use <row[0>]'],
  ['NOT title:near', 'Not the title: near', '<Not> the <title: near>'],
])('%s finds "%s"', (query, text, snippet) => {
  expect(found(query, text)).toBe(snippet);
});

test.each([
  ['tea coffee', 'tea alone'],
  ['"green tea"', 'tea, green'],
  ['oxid', 'oxidation'],
  ['tea -milk', 'tea with Milk'],
  ['tea -"with milk"', 'tea with milk'],
  ['C++', 'C and C#'],
  ['北京', '去东北。京剧'],
  ['かき', 'かぎ'],
  ['"', 'a "quote"'],
  ['* - ()', 'a * b - c'],
])('%s does not find "%s"', (query, text) => {
  expect(found(query, text)).toBeUndefined();
});

test.each([
  ['| Crop | Sow |\n|---|:-:|\n| **Peas** | April[1] |', 'Crop, Sow; Peas, April;'],
  ['| Moon | \\(7.35 \\times 10^{22}\\) |', 'Moon, 7.35 × 10^22;'],
  ['\\[\na \\approx \\frac{2GM}{d^{3}}\n\\]', 'a ≈ 2GM/d^3'],
  ['\\(P(\\text{ill} \\mid +) = \\frac{1 - p}{2\\pi}\\)', 'P(ill | +) = (1 - p)/2 pi'],
  ['$$\\sqrt{x}$$ at $$90^\\circ$$', '√(x) at 90°'],
  [
    'Ask [**Alder**](pplx://action/model?id=1) of [tea](https://example.org/Tea_(drink)).[2](https://example.org)',
    'Ask Alder of tea.',
  ],
  ['慢。\\[\\] 其中 \\(g = 9.8\\） 是 \\[T\\]', '慢。 其中 g = 9.8 是 T'],
  ['rated $$ or $$$, $5', 'rated $$ or $$$, $5'],
  ['```sh\nls | grep \\(a\\) **\n```', 'ls | grep \\(a\\) **'],
])('%j reads as "%s" in a snippet', (markdown, text) => {
  expect(found('see', `See\n${markdown}`)).toBe(`<See> ${text}`);
});

test('words may be in different turns, but a phrase may not', () => {
  expect(found('green tea', 'It is green', 'Tea it is')).toBe('It is <green>');
  expect(found('"green tea"', 'It is green', 'Tea it is')).toBeUndefined();
});

test('the snippet is the stretch that holds the most of the words', () => {
  const filler = 'and so on '.repeat(60);
  const snippet = found('green tea', 'Only tea', `Tea first ${filler} then green is the tea ${filler}`);
  expect(snippet).toMatch(/^…(and so on |so on |on )+then <green> is the <tea> and .* …$/);
  expect(snippet.length).toBeLessThan(220);
});

test('a long thread with the word in its title ranks above a short one that mentions it', () => {
  for (let index = 0; index < 20; index++) put(`other ${index}`, 'Other', 'some words '.repeat(50));
  put('mention', 'Breakfast', 'Oolong, or more oolong');
  put('title', 'Oolong', 'many words '.repeat(2000));
  expect(searchThreads(store, 'oolong', {}).map(({ uuid }) => uuid)).toEqual(['title', 'mention']);
});

test('threads that have all the words in their title come first, on whichever page', () => {
  put('answer', 'Green', 'tea '.repeat(50));
  put('long title', `Green tea ${'and more '.repeat(200)}`, 'Filler');
  put('title', 'Green tea', 'Filler');
  put('excluded', 'Green tea', 'With milk');
  const page = (filters) => searchThreads(store, 'green tea -milk', filters).map(({ uuid }) => uuid);

  expect(page({})).toEqual(['title', 'long title', 'answer']);
  expect([0, 1, 2, 3].flatMap((offset) => page({ offset, limit: 1 }))).toEqual(page({}));
});

test('a whole page can be the query', () => {
  const page = Array.from({ length: 3000 }, (_, index) => `w${index}`).join(' ');
  expect(found(`"${page}"`, page)).toMatch(/^<w0 w1 /);
  expect(found(page, page)).toMatch(/^<w0> <w1> /);
  expect(found(page.replaceAll('w', '-x'), page)).toMatch(/^w0 w1 /);
});

const pieces = fc.constantFrom(
  ...'"*-+#()^: \0a',
  'AND',
  'NEAR',
  'é',
  '\u0301',
  'ß',
  'ﬁ',
  '茶',
  '。',
  '🍵',
  '\ud83c',
);
const text = fc.oneof(fc.string({ unit: pieces }), fc.string({ unit: 'binary' }));

test('no query is an error', () => {
  put('one', 'AND a', 'é 茶 🍵');
  fc.assert(
    fc.property(text, (query) => void searchThreads(store, query, { space: query })),
    { seed: 7, numRuns: 500 },
  );
});

test('a word is found and marked exactly, whatever surrounds it', () => {
  const property = fc.property(text, text, (before, after) => {
    expect(found('zebu', `${before} Zébu ${after}`)).toContain('<Zébu>');
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});
