/** Is everything that was ever readable, and whose last copy the test did not destroy, still readable? */
export class Losses {
  /** By word, the file in which it was last readable. */
  promised = new Map();
  /** Words whose Markdown the test took. Their raw reply will do until the next sweep. */
  #owed = new Set();

  constructor(view, owners) {
    this.view = view;
    this.owners = owners;
  }

  allowForDamage() {
    const [readable, raw] = [this.view.words('readable'), this.view.words('raw')];
    for (const word of this.promised.keys()) {
      if (readable.has(word)) continue;
      if (raw.has(word)) this.#owed.add(word);
      else this.promised.delete(word);
    }
  }

  /** `isDue(uuid)` says whether this run had to make that thread's or space's Markdown again. */
  *afterRun(isDue) {
    const [readable, raw] = [this.view.words('readable'), this.view.words('raw')];
    for (const [word, path] of readable) {
      this.promised.set(word, path);
      this.#owed.delete(word);
    }
    for (const [word, path] of this.promised) {
      const subject = this.owners.get(word);
      if (readable.has(word) || (this.#owed.has(word) && raw.has(word) && !isDue(subject))) continue;
      const rest = raw.has(word) ? `is only in ${raw.get(word)}` : 'is lost';
      yield { subject, text: `${word} was readable in ${path} and ${rest}` };
    }
  }
}
