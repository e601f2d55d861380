/** A thread's raw replies, and the earlier ones under `.versions/`. They are the record. */
import { isUtf8, transcode } from 'node:buffer';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { AppError } from '../base/errors.ts';
import { listNames, syncFolder, temporaryPath, writeAtomically } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { tryParseJson } from '../base/json.ts';
import { Scratch } from '../base/scratch.ts';
import { holdsEverything, type RawReply, type RawThread, toRawReply, withoutSecrets } from '../thread/raw.ts';
import { RAW_FILES, VERSIONS } from './layout.ts';

const FORMS = ['plain', 'blocks'] as const;
const VERSION_NAME = /^\d{4,}-[0-9a-f]{12}$/;

type Form = (typeof FORMS)[number];
type RawTexts = Partial<Record<Form, string>>;

const scratch = new Scratch();

export class DamagedThreadError extends AppError {}

/** Throws when there is no raw file, or one cannot be read: Markdown is never made from half a record. */
export function readRaw(folder: string): RawThread {
  const raw = readReplies(folder);
  const damaged = FORMS.find((form) => form in raw && !raw[form]);
  if (damaged) throw new DamagedThreadError(`${RAW_FILES[damaged]} is damaged`);
  if (!raw.plain && !raw.blocks) throw new DamagedThreadError(`${RAW_FILES.plain} is missing`);
  return raw;
}

/** Oldest first. A file that was already damaged when it was set aside is left out. */
export function readEarlierRaw(folder: string): RawThread[] {
  return versionNames(folder).map((name) => readReplies(join(folder, VERSIONS, name)));
}

/** The replacement of a folder's raw files, in the two steps between which `thread.json` is marked pending. */
export class RawUpdate {
  readonly #folder: string;
  readonly #old: RawTexts;
  readonly #new: RawTexts;
  readonly #losesSomething: boolean;

  constructor(folder: string, incoming: RawThread) {
    this.#folder = folder;
    this.#old = readEach(folder, String);
    this.#new = serialize(incoming);
    this.#losesSomething = presentForms(this.#old).some(([form, text]) => {
      if (text === this.#new[form]) return false;
      const [older, newer] = [parseReply(text), incoming[form]];
      return !older || (newer !== undefined && !holdsEverything(older, newer));
    });
    // A reply that was not fetched this time stays, unless the other one shows that it is out of date.
    if (!this.#losesSomething) this.#new = { ...this.#old, ...this.#new };
  }

  get changesAnything(): boolean {
    return FORMS.some((form) => this.#old[form] !== this.#new[form]);
  }

  get result(): RawThread {
    return Object.fromEntries(presentForms(this.#new).map(([form, text]) => [form, parseReply(text)]));
  }

  keepOldIfNeeded(): void {
    if (this.#losesSomething) keepTexts(this.#folder, this.#old);
  }

  write(): void {
    // Removal comes first: after a kill in between, nothing would show that the old reply is out of date.
    for (const form of FORMS) {
      if (this.#new[form] === undefined) rmSync(join(this.#folder, RAW_FILES[form]), { force: true });
    }
    for (const [form, text] of presentForms(this.#new)) {
      if (text !== this.#old[form])
        writeAtomically(join(this.#folder, RAW_FILES[form]), text, { durable: true });
    }
  }
}

/** Adds a copy to the thread's earlier versions. Returns false when it is there already. */
export function keepAsVersion(folder: string, raw: RawThread): boolean {
  return keepTexts(folder, serialize(raw));
}

function keepTexts(folder: string, texts: RawTexts): boolean {
  const fingerprint = sha256(`${texts.plain}\n${texts.blocks}`).slice(0, 12);
  const existing = versionNames(folder);
  if (existing.some((name) => name.endsWith(fingerprint))) return false;

  const number = Number.parseInt(existing.at(-1) ?? '0', 10) + 1;
  const staging = temporaryPath(join(folder, VERSIONS, 'next'));
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { recursive: true });
  for (const [form, text] of presentForms(texts)) {
    writeAtomically(join(staging, RAW_FILES[form]), withoutSecrets(text), { durable: true });
  }
  renameSync(staging, join(folder, VERSIONS, `${String(number).padStart(4, '0')}-${fingerprint}`));
  syncFolder(join(folder, VERSIONS));
  return true;
}

function versionNames(folder: string): string[] {
  // Few threads have any, and asking is far cheaper than a failed read.
  if (!existsSync(join(folder, VERSIONS))) return [];
  return listNames(join(folder, VERSIONS))
    .filter((name) => VERSION_NAME.test(name))
    .sort();
}

function serialize(raw: RawThread): RawTexts {
  return Object.fromEntries(
    presentForms(raw).map(([form, reply]) => [form, withoutSecrets(JSON.stringify(reply))]),
  );
}

/** A damaged file gives a key without a value. */
function readReplies(folder: string): RawThread {
  // On Node 20 this takes half the time of `toString()`, which is most of the cost of reading an archive.
  const decode = (bytes: Buffer) => transcode(bytes, 'utf8', 'utf16le').toString('utf16le');
  return readEach(folder, (bytes) => (isUtf8(bytes) ? parseReply(decode(bytes)) : undefined));
}

function readEach<T>(folder: string, read: (bytes: Buffer) => T): Partial<Record<Form, T>> {
  const results: Partial<Record<Form, T>> = {};
  for (const form of FORMS) {
    const path = `${folder}/${RAW_FILES[form]}`;
    if (existsSync(path)) results[form] = read(scratch.read(path));
  }
  return results;
}

function presentForms<T>(byForm: Partial<Record<Form, T | undefined>>): [Form, T][] {
  return FORMS.flatMap((form) => (byForm[form] === undefined ? [] : [[form, byForm[form]] as [Form, T]]));
}

function parseReply(text: string): RawReply | undefined {
  return toRawReply(tryParseJson(text.trimStart()));
}
