// A synced drive between two machines. It delivers files late and in any order, in both directions.
import { existsSync, mkdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';

/** What each drive puts before the extension of a file's first, second… conflict copy. */
const SUFFIXES = {
  Dropbox: (count) => ` (Ann's conflicted copy 2026-03-01${count > 1 ? ` (${count - 1})` : ''})`,
  iCloud: (count) => ` ${count + 1}`,
  OneDrive: (count) => `-LAPTOP-4F2K9QJ${count > 1 ? `-${count}` : ''}`,
  'Google Drive': (count) => ` (${count})`,
  Syncthing: (count) => `.sync-conflict-20260301-${100_000 + count}-ABCDEF7`,
};
export const DRIVES = Object.keys(SUFFIXES);

export function conflictCopyName(file, drive, isTaken = existsSync) {
  const { dir, name, ext } = parse(file);
  for (let count = 1; ; count++) {
    const copy = join(dir, name + SUFFIXES[drive](count) + ext);
    if (!isTaken(copy)) return copy;
  }
}

export class Drive {
  conflicts = 0;
  /** By path, the content that both machines last had. */
  #agreed = new Map();

  /** `onDelivery(path, text)` is told of each file. */
  constructor(machines, random, onDelivery) {
    Object.assign(this, { machines, random, onDelivery });
  }

  /** The paths at which the machines differ. */
  get waiting() {
    const [one, other] = this.machines;
    const paths = new Set([...one.view.files.keys(), ...other.view.files.keys(), ...this.#agreed.keys()]);
    return [...paths].filter((path) => {
      const bytes = bytesOf(one, path);
      if (!isSame(bytes, bytesOf(other, path))) return true;
      this.#agree(path, bytes);
      return false;
    });
  }

  /** Delivers about this share of what is waiting. A new conflict copy waits for the next time. */
  deliver(share) {
    for (const path of this.waiting) if (this.random.chance(share)) this.#deliver(path);
    for (const { view } of this.machines) view.refresh();
  }

  #deliver(path) {
    const { machines, random } = this;
    const changed = machines.filter((machine) => !isSame(bytesOf(machine, path), this.#agreed.get(path)));
    // A change wins over a deletion.
    const written = changed.filter((machine) => bytesOf(machine, path));
    const from = random.pick(written) ?? changed[0];
    const to = machines.find((machine) => machine !== from);
    const [source, target] = [from, to].map(({ view }) => join(view.root, path));
    const bytes = bytesOf(from, path);
    let text = bytes ? 'delivered' : 'removed';
    if (written.length > 1) {
      const isTaken = (name) => machines.some(({ view }) => existsSync(join(view.root, name)));
      const copy = conflictCopyName(path, random.pick(DRIVES), isTaken);
      renameSync(target, join(to.view.root, copy));
      text = `set aside as "${parse(copy).base}" and delivered`;
      this.conflicts++;
    }
    rmSync(target, { force: true });
    if (bytes) {
      const { mtime } = statSync(source);
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, bytes);
      utimesSync(target, mtime, mtime);
    }
    this.#agree(path, bytes);
    this.onDelivery(path, `${to.name}: drive ${text} ${path}`);
  }

  #agree(path, bytes) {
    if (bytes) this.#agreed.set(path, bytes);
    else this.#agreed.delete(path);
  }
}

const bytesOf = ({ view }, path) => view.files.get(path)?.bytes;
const isSame = (one, other) => (one && other ? one.equals(other) : one === other);
