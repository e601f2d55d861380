// Is everything that was ever readable, and whose last copy the test did not destroy, still readable?

/** On one machine. What the drive brings or takes away counts as the test's doing. */
export class Losses {
  /** By word, the file in which it was last readable. */
  promised = new Map();
  /** Words whose Markdown the test took. Their raw reply will do until the next sweep. */
  #owed = new Set();

  constructor(view, subjects) {
    this.view = view;
    this.subjects = subjects;
  }

  allowForDamage() {
    const { readable, raw } = this.#look();
    for (const word of this.promised.keys()) {
      if (readable.has(word)) continue;
      if (raw.has(word)) this.#owed.add(word);
      else this.promised.delete(word);
    }
  }

  /** `isDue(subject)` says whether this run had to make that item's Markdown again. */
  *afterRun(isDue) {
    const { readable, raw } = this.#look();
    for (const [word, path] of this.promised) {
      const subject = this.subjects.get(word);
      if (readable.has(word) || (this.#owed.has(word) && raw.has(word) && !isDue(subject))) continue;
      const rest = raw.has(word) ? `is only in ${raw.get(word)}` : 'is lost';
      yield { subject, text: `${word} was readable in ${path} and ${rest}` };
    }
  }

  #look() {
    const [readable, raw] = [this.view.words('readable'), this.view.words('raw')];
    for (const [word, path] of readable) {
      this.promised.set(word, path);
      this.#owed.delete(word);
    }
    return { readable, raw };
  }
}

/** Across the machines: each may drop a copy because it has another, and the drive then delivers both deletions. */
export class SharedLosses {
  #held = new Set();
  /** Words of which the test has destroyed a copy since the machines last agreed. */
  #damaged = new Set();

  constructor(machines, subjects) {
    this.machines = machines;
    this.subjects = subjects;
  }

  allowForDamageTo({ readable, raw }) {
    for (const word of [...readable, ...raw]) this.#damaged.add(word);
  }

  beforeDelivery() {
    this.#held = new Set(this.machines.flatMap(({ losses }) => [...losses.promised.keys()]));
  }

  *afterDelivery({ isComplete }) {
    const kept = this.machines.flatMap(({ view }) => [view.words('readable'), view.words('raw')]);
    for (const word of this.#held) {
      if (this.#damaged.has(word) || kept.some((words) => words.has(word))) continue;
      yield { subject: this.subjects.get(word), text: `${word} is lost on both machines` };
    }
    if (isComplete) this.#damaged.clear();
  }
}
