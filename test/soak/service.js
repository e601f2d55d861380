// An account that keeps changing.
import { fileNameOf, only, wordsIn } from './words.js';

const MODES = ['search', 'search', 'deep-research', 'council', 'study', 'computer', 'computer', 'page'];
const FIRST_MODES = ['search', 'search', 'deep-research', 'computer', 'page'];
/** These limits keep a round as quick at the end as at the start. */
const MOST_THREADS = 12;
const MOST_TURNS = 7;
const MOST_ITEMS = 3;
/** The service's clock jumps on both sides of an edit, since its replies are dated in whole seconds. */
const TICK = 2000;

export class RestlessService {
  /** By thread, a copy from before each edit. */
  earlier = new Map();
  #changes = 0;

  constructor(sim, words, random, history) {
    Object.assign(this, { sim, words, random, history });
    const { library } = sim;
    for (const title of ['Tea', 'Sea']) this.#instruct(library.addSpace({ title, files: [] }));
    for (const [index, mode] of FIRST_MODES.entries()) this.#addThread(mode, library.spaces[index % 3]);
    Object.assign(library.belongingsOf(), { memories: [], skills: [] });
    this.#editMemories();
    this.#editSkills();
    this.#editFiles(library.spaces[0]);
  }

  /** With the Pages. */
  get threads() {
    return this.sim.library.threads.filter(({ gone }) => !gone);
  }

  /** Differs after any change. An answer also comes nearer to its end each time it is read. */
  get state() {
    return [this.#changes, ...this.threads.map(({ pendingReads }) => pendingReads)].join();
  }

  change() {
    const { random, sim, threads } = this;
    const { spaces } = sim.library;
    this.#changes++;
    sim.settings.clockOffset += TICK;
    const otherEdits = [
      () => this.#instruct(random.pick(spaces)),
      () => this.#editFiles(random.pick(spaces)),
      () => this.#editMemories(),
      () => this.#editSkills(),
    ];
    if (random.chance(0.25)) random.pick(otherEdits)();
    else if (threads.length < 2 || (threads.length < MOST_THREADS && random.chance(0.15)))
      this.#addThread(random.pick(MODES), random.pick([undefined, ...spaces]));
    else this.#edit(random.pick(threads));
    sim.settings.clockOffset += TICK;
  }

  #edit(thread) {
    const { random } = this;
    const { turns, mode } = thread;
    const remove = () => turns.length > 1 && thread.removeTurn(1 + random.below(turns.length - 1));
    const append = () => (turns.length < MOST_TURNS ? thread.appendTurn(this.#turn(mode)) : remove());
    const rewrite = () => thread.rewriteAnswer(random.below(turns.length), this.words.next('Answer'));
    const rename = () => thread.rename(`Renamed ${random.below(1000)}`);
    const leaveAnswering = () => {
      thread.appendTurn(this.#turn(mode));
      thread.leaveAnswering(1 + random.below(3));
    };
    const drop = () => (mode === 'page' || random.chance(0.5) ? thread.delete() : thread.expire());
    const usual = [append, append, append, rewrite, rewrite, rewrite, remove, drop];
    const edit = random.pick(mode === 'page' ? usual : [...usual, rename, leaveAnswering]);
    this.earlier.set(thread, [...(this.earlier.get(thread) ?? []), thread.copy()]);
    edit();
    this.#record(thread, edit.name);
  }

  #addThread(mode, space) {
    const { library } = this.sim;
    const turns = Array.from({ length: 1 + this.random.below(4) }, () => this.#turn(mode));
    const spec = { mode, turns, space: mode === 'page' ? undefined : space, time: library.nextEditTime() };
    this.#record(library.add(spec), `add (${mode})`);
  }

  #instruct(space) {
    space.instructions = this.words.next('Instructions', space.uuid);
    this.history.note(space.uuid, `service: ${space.instructions}`);
  }

  #editMemories() {
    const text = this.words.next('Memory', 'memories');
    this.#editList('memories', this.sim.library.belongingsOf().memories, 'key', { text });
  }

  #editSkills() {
    const text = this.words.next('Skill', 'skills');
    this.#editList('skills', this.sim.library.belongingsOf().skills, 'name', { text });
  }

  #editFiles({ uuid, files }) {
    this.#editList(uuid, files, 'name', { content: this.words.next('Content', uuid) });
  }

  /** Adds an item, changes one or replaces one. No list becomes empty, which takes two runs to believe. */
  #editList(subject, items, key, fields) {
    const { random } = this;
    const item = { [key]: `item-${this.words.count}.txt`, ...fields };
    const index = random.below(Math.min(items.length + 1, MOST_ITEMS));
    items[index] = random.chance(0.5) ? item : { ...item, ...items[index], ...fields };
    this.history.note(subject, `service: ${JSON.stringify(items)}`);
  }

  #record(thread, edit) {
    const words = contentOf(thread);
    for (const word of words) this.words.subjects.set(word, thread.uuid);
    this.history.note(thread.uuid, `service: ${edit}, now ${thread.gone ?? only('Answer', words).join(' ')}`);
  }

  #turn(mode) {
    const [answer, source, content] = ['Answer', 'Source', 'Content'].map((kind) => this.words.next(kind));
    return {
      question: `Question ${this.words.count}?`,
      answer: `${answer} [1]`,
      sources: [{ name: source, url: `https://example.org/${this.words.count}` }],
      files: mode === 'computer' ? [{ name: fileNameOf(content), content }] : [],
    };
  }
}

/** The words of a thread's answers, sources and files, as the service has them now. */
export function contentOf(thread) {
  const served = JSON.stringify(thread.turns.map((turn) => turn.entry('schematized')));
  const files = [...served.matchAll(/file-(\d+)\.txt/g)].map(([, number]) => `Content-${number}-end`);
  return wordsIn([served, ...files].join(' ')).filter((word) => !word.startsWith('Instructions'));
}

export const hasSecondReply = ({ mode }) => mode !== 'search' && mode !== 'page';
