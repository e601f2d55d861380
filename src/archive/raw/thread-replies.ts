/** A thread's two replies in the raw store. */

import { PplxError } from '../../base/errors.ts';
import { decodeUtf8 } from '../../base/files.ts';
import { tryParseJson } from '../../base/json.ts';
import { isReplyContainedIn, type RawReply, type RawThread, toRawReply } from '../../thread/raw/replies.ts';
import { RAW_FILES } from '../layout.ts';
import { isSameCopy, type RawCopy, RawStore, toRawBytes } from './store.ts';

const FORMS = ['plain', 'blocks'] as const;

export class DamagedThreadError extends PplxError {
  constructor(
    /** The file at fault, relative to the thread's folder. */
    readonly file: string,
    readonly problem: string,
  ) {
    super(`${file} ${problem}`);
  }
}

/** The result of `read`, or undefined when the thread that it reads is damaged. */
export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof DamagedThreadError) return undefined;
    throw error;
  }
}

export function threadRawStore(folder: string): RawStore {
  return new RawStore(folder, Object.values(RAW_FILES));
}

/** Throws when there is no raw file, or one cannot be read: Markdown is never made from half a record. */
export function readRaw(folder: string): RawThread {
  const raw = toReplies(threadRawStore(folder).current());
  const damaged = FORMS.find((form) => form in raw && !raw[form]);
  if (damaged) throw new DamagedThreadError(RAW_FILES[damaged], 'is damaged');
  if (!raw.plain && !raw.blocks) throw new DamagedThreadError(RAW_FILES.plain, 'is missing');
  return raw;
}

/** Oldest first. A file that cannot be read is left out. */
export function readEarlierRaw(folder: string): RawThread[] {
  return threadRawStore(folder).versions().map(toReplies);
}

export function readNewestIntactRaw(folder: string): RawThread | undefined {
  const copies = [...readEarlierRaw(folder), toReplies(threadRawStore(folder).current())];
  return copies.findLast(({ plain, blocks }) => plain || blocks);
}

export function toRawCopy(raw: RawThread): RawCopy {
  return new Map(FORMS.flatMap((form) => (raw[form] ? [[RAW_FILES[form], toRawBytes(raw[form])]] : [])));
}

export function parseReply(bytes: Buffer): RawReply | undefined {
  return toRawReply(tryParseJson(decodeUtf8(bytes) ?? ''));
}

/** The replacement of a folder's raw files, in the two steps between which `thread.json` is marked pending. */
export class RawUpdate {
  readonly next: RawCopy;
  /** The replies of `next`: the very ones that came, unless a stored one stays beside them. */
  readonly result: RawThread;
  readonly #store: RawStore;
  readonly #old: RawCopy;
  readonly #losesSomething: boolean;

  constructor(folder: string, incoming: RawThread) {
    this.#store = threadRawStore(folder);
    this.#old = this.#store.current();
    const arrived = toRawCopy(incoming);
    this.#losesSomething = FORMS.some((form) => {
      const [bytes, newer] = [this.#old.get(RAW_FILES[form]), incoming[form]];
      if (!bytes || arrived.get(RAW_FILES[form])?.equals(bytes)) return false;
      const older = parseReply(bytes);
      return !older || (newer !== undefined && !isReplyContainedIn(older, newer));
    });
    // A reply that was not fetched this time stays, unless the other one shows that it is out of date.
    this.next = this.#losesSomething ? arrived : new Map([...this.#old, ...arrived]);
    this.result = this.next.size === arrived.size ? incoming : toReplies(this.next);
  }

  get changesAnything(): boolean {
    return !isSameCopy(this.#old, this.next);
  }

  keepOldIfNeeded(): void {
    if (this.#losesSomething) this.#store.keepAsVersion(this.#old);
  }

  write(): void {
    this.#store.replace(this.#old, this.next);
  }
}

/** A damaged file gives a key without a value. */
function toReplies(copy: RawCopy): RawThread {
  const raw: RawThread = {};
  for (const form of FORMS) {
    const bytes = copy.get(RAW_FILES[form]);
    if (bytes) raw[form] = parseReply(bytes);
  }
  return raw;
}
