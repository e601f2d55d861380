// An account that keeps changing. Each text in it is a word of its own, which the judges can look for.
const MODES = ['search', 'search', 'search', 'deep-research', 'council', 'study', 'computer', 'computer'];
const FIRST_THREADS = 8;
/** Keeps a round as quick at the end as at the start. */
const MOST_THREADS = 30;
/** The service's clock jumps on both sides of an edit, since its replies are dated in whole seconds. */
const TICK = 2000;

export const wordsIn = (text) => text.match(/(?:Answer|Source|Content|Instructions)-\d+-end/g) ?? [];
export const fileNameOf = (word) => `file-${word.split('-')[1]}.txt`;

export class RestlessService {
  /** By word, the UUID of its thread or space. */
  owners = new Map();
  /** By thread, a copy from before each edit. */
  earlier = new Map();
  #words = 0;
  #changes = 0;

  constructor(sim, random, history) {
    Object.assign(this, { sim, random, history });
    for (const title of ['Tea', 'Sea']) this.#instruct(sim.library.addSpace({ title }));
    for (let count = 0; count < FIRST_THREADS; count++) this.#addThread(sim.library.spaces[count % 3]);
  }

  get threads() {
    return this.sim.library.threads.filter(({ gone }) => !gone);
  }

  /** Differs after any change. An answer also comes nearer to its end each time it is read. */
  get state() {
    return [this.#changes, ...this.threads.map(({ pendingReads }) => pendingReads)].join();
  }

  change() {
    const { random, sim, threads } = this;
    this.#changes++;
    sim.settings.clockOffset += TICK;
    if (random.chance(0.08)) this.#instruct(random.pick(sim.library.spaces));
    else if (threads.length === 0 || (threads.length < MOST_THREADS && random.chance(0.15)))
      this.#addThread(random.pick([undefined, ...sim.library.spaces]));
    else this.#edit(random.pick(threads));
    sim.settings.clockOffset += TICK;
  }

  #edit(thread) {
    const { random } = this;
    const { turns, mode } = thread;
    const append = () => thread.appendTurn(this.#turn(mode));
    const rewrite = () => thread.rewriteAnswer(random.below(turns.length), this.#word('Answer'));
    const remove = () => turns.length > 1 && thread.removeTurn(1 + random.below(turns.length - 1));
    const rename = () => thread.rename(`Renamed ${random.below(1000)}`);
    const leaveAnswering = () => {
      append();
      thread.leaveAnswering(1 + random.below(3));
    };
    const drop = () => (random.chance(0.5) ? thread.delete() : thread.expire());
    const edit = random.pick([
      append,
      append,
      append,
      rewrite,
      rewrite,
      rewrite,
      remove,
      rename,
      leaveAnswering,
      drop,
    ]);
    this.earlier.set(thread, [...(this.earlier.get(thread) ?? []), thread.copy()]);
    edit();
    this.#record(thread, edit.name);
  }

  #addThread(space) {
    const { random, sim } = this;
    const mode = random.pick(MODES);
    const turns = Array.from({ length: 1 + random.below(4) }, () => this.#turn(mode));
    this.#record(sim.library.add({ mode, turns, space, time: sim.library.nextEditTime() }), `add (${mode})`);
  }

  #instruct(space) {
    space.instructions = this.#word('Instructions');
    this.owners.set(space.instructions, space.uuid);
    this.history.note(space.uuid, `service: ${space.instructions}`);
  }

  #record(thread, edit) {
    const words = contentOf(thread);
    for (const word of words) this.owners.set(word, thread.uuid);
    const answers = words.filter((word) => word.startsWith('Answer'));
    this.history.note(thread.uuid, `service: ${edit}, now ${thread.gone ?? answers.join(' ')}`);
  }

  #turn(mode) {
    const [answer, source, content] = ['Answer', 'Source', 'Content'].map((kind) => this.#word(kind));
    return {
      question: `Question ${this.#words}?`,
      answer: `${answer} [1]`,
      sources: [{ name: source, url: `https://example.org/${this.#words}` }],
      files: mode === 'computer' ? [{ name: fileNameOf(content), content }] : [],
    };
  }

  #word(kind) {
    return `${kind}-${++this.#words}-end`;
  }
}

/** The words of a thread's answers, sources and files, as the service has them now. */
export function contentOf(thread) {
  const served = JSON.stringify(thread.turns.map((turn) => turn.entry('schematized')));
  const files = [...served.matchAll(/file-(\d+)\.txt/g)].map(([, number]) => `Content-${number}-end`);
  return [...new Set([...wordsIn(served), ...files])];
}
