// Threads for the benchmark. Turns are made when they are served, so 100,000 threads fit in memory.
import { seededUuid } from '../src/simulator/content/ids.ts';
import { inventTurn } from '../src/simulator/content/invent-turn.ts';
import { readRecordedThreads } from '../src/simulator/content/recorded.ts';
import { inventToken, SimulatedThread } from '../src/simulator/content/thread.ts';
import { seededRandom } from '../test/support/random.js';

const FIRST_TIME = Date.UTC(2024, 0, 1);
const TIME_STEP = 600_000;
const MODES = [...Array(16).fill('search'), 'deep-research', 'council', 'study', 'computer'];
const SPACES = [...Array(8).fill(undefined), 'Work', 'Home', 'Travel', '读书'];
const SYLLABLES =
  'ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo yu zan tion ster mer ing al é'.split(' ');
const VOCABULARY_SIZE = 40_000;

/** Every 500th thread has the rare word. Nearly all have the common one. */
export const WORDS = { rare: 'quixotically', common: 'the' };

const vocabulary = (() => {
  const random = seededRandom(7);
  const word = (length) => Array.from({ length }, () => random.pick(SYLLABLES)).join('');
  return [
    WORDS.common,
    ...Array.from({ length: VOCABULARY_SIZE }, (_, rank) => word(1 + Math.log10(rank + 2))),
  ];
})();

/** Fills the library up to `count` threads: invented ones, or copies of the captured ones in `samples`. */
export function fillLibrary(library, count, { samples, seed }) {
  const captured = samples && readRecordedThreads(samples);
  for (let index = library.threads.length; index < count; index++) {
    const random = seededRandom(seed * 1e6 + index);
    const parts = captured ? copyOf(captured[index % captured.length], index) : invent(random, index);
    library.place(threadOf(index, parts), { space: random.pick(SPACES) });
  }
}

export function addLongThread(library, turns) {
  const index = library.threads.length;
  return library.place(threadOf(index, invent(seededRandom(turns), index, { turns, mode: 'search' })), {});
}

function threadOf(index, { title, mode, turns }) {
  const uuid = idOf(index, 0);
  const ids = { uuid, slug: uuid, contextUuid: seededUuid(`context ${index}`), token: inventToken(uuid) };
  const rare = index % 500 === 0 ? ` ${WORDS.rare}` : '';
  return new SimulatedThread({ ...ids, title: title + rare, mode, turns, time: timeOf(index, turns.length) });
}

const idOf = (index, turn) => seededUuid(`thread ${index} turn ${turn}`);
const timeOf = (index, turn) => FIRST_TIME + index * TIME_STEP + turn * 1000;

function copyOf({ title, mode, turns }, index) {
  const copy = (turn, number) => {
    const id = idOf(index, number);
    return { ...turn, id, entry: (form) => ({ ...turn.entry(form), backend_uuid: id, uuid: id }) };
  };
  return { title: `${title} ${index}`, mode, turns: turns.map(copy) };
}

function invent(
  random,
  index,
  { mode = random.pick(MODES), turns = 1 + Math.floor(-2.5 * Math.log(1 - random.next())) } = {},
) {
  const isChinese = random.chance(0.15);
  const lazyTurn = (_, number) => {
    const seed = random.below(2 ** 32);
    const [id, time] = [idOf(index, number), timeOf(index, number)];
    const question = `${new Writer(seed, isChinese).words(12)}?`;
    const turn = () =>
      inventTurn(id, time, mode, { question, ...new Writer(seed + 1, isChinese).turn(mode) });
    const preview = number === 0 ? new Writer(seed + 2, isChinese).words(30) : '';
    return {
      id,
      time,
      question,
      preview,
      entry: (form) => turn().entry(form),
      background: () => [],
      file: () => undefined,
    };
  };
  const list = Array.from({ length: turns }, lazyTurn);
  return { title: list[0].question, mode, turns: list };
}

/** Text whose words follow Zipf's law, with the headings, lists, tables, maths and code of real answers. */
class Writer {
  constructor(seed, isChinese) {
    this.random = seededRandom(seed);
    this.isChinese = isChinese;
  }

  words(count) {
    const rank = (size) => Math.floor(size ** this.random.next()) - 1;
    if (this.isChinese)
      return String.fromCharCode(...Array.from({ length: 2 * count }, () => 0x4e00 + rank(3000)));
    return Array.from({ length: count }, () => vocabulary[rank(VOCABULARY_SIZE)]).join(' ');
  }

  turn(mode) {
    const source = () => ({
      name: this.words(8),
      url: `https://site${this.random.below(5000)}.example.com/${this.random.below(1e9)}`,
      snippet: this.words(40),
    });
    const members = ['Alder', 'Birch', 'Cedar'].map(
      (name) => mode === 'council' && { name, answer: this.answer(4) },
    );
    return {
      answer: this.answer(2 + this.random.below(10)),
      sources: Array.from({ length: 3 + this.random.below(12) }, source),
      queries: [this.words(4), this.words(5)],
      ...(mode === 'council' && { members }),
      ...(mode === 'deep-research' && {
        report: { title: this.words(4), body: this.answer(30), inline: true },
      }),
    };
  }

  answer(blocks) {
    const cite = () => `[${1 + this.random.below(3)}]`;
    const paragraph = () =>
      `${this.words(25)}.${cite()} **${this.words(2)}** ${this.words(25)}.${cite()}${cite()}`;
    const kinds = [
      paragraph,
      paragraph,
      paragraph,
      () => `## ${this.words(3)}\n\n${paragraph()}`,
      () => Array.from({ length: 4 }, () => `- ${this.words(12)}${cite()}`).join('\n'),
      () => `| A | B |\n|---|---|\n${`| ${this.words(3)} | $${this.random.below(99)} |\n`.repeat(4)}`,
      () =>
        `${this.words(10)} \\( x_${this.random.below(9)}^2 \\)\n\n\\[ \\sum_i a_i = ${this.random.below(99)} \\]`,
      () => `\`\`\`python\n${`print(rows[1], "${this.words(3)}")\n`.repeat(5)}\`\`\``,
    ];
    return Array.from({ length: blocks }, () => this.random.pick(kinds)()).join('\n\n');
  }
}
