/** The exports of a thread that are no raw replies, kept as they came in `originals/`. None is ever replaced. */

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeUtf8, ifPresent, listNames, setAsideDamaged, writeAtomically } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import type { LesserCopy } from '../../thread/imports/draft.ts';
import { fullestFirst } from '../../thread/imports/merge.ts';
import { readOriginal } from '../../thread/imports/read-original.ts';
import type { StoredThread } from '../folder/stored-thread.ts';
import { ORIGINALS } from '../layout.ts';
import type { RawCopy } from './store.ts';

export const ORIGINAL_NAME = /^[a-z-]+-[0-9a-f]{16}\.(?:json|txt)$/;

export interface Original {
  /** With its tokens blanked. */
  bytes: Buffer;
  copy: LesserCopy;
}

/** By their paths in the thread's folder. */
export function originalFiles(folder: string): RawCopy {
  const parent = `${folder}/${ORIGINALS}`;
  const names = existsSync(parent) ? listNames(parent).filter((name) => ORIGINAL_NAME.test(name)) : [];
  return new Map(names.sort().map((name) => [`${ORIGINALS}/${name}`, readFileSync(join(parent, name))]));
}

/** A file that cannot be read is left out, and shows as a loss. */
export function readOriginals(folder: string): Original[] {
  return [...originalFiles(folder).values()].flatMap((bytes) => {
    const copy = readOriginal(decodeUtf8(bytes) ?? '');
    return copy ? [{ bytes, copy }] : [];
  });
}

/** Fullest first. */
export function readLesserCopies(folder: string): LesserCopy[] {
  return fullestFirst(readOriginals(folder).map(({ copy }) => copy));
}

export function asBacking(original: Original): RawCopy {
  return new Map([[pathOf(original), original.bytes]]);
}

export function holdsOriginal(folder: string, original: Original): boolean {
  return ifPresent(() => readFileSync(join(folder, pathOf(original))))?.equals(original.bytes) ?? false;
}

/** Whether the import of this very file has been finished before. */
export function listsOriginal({ folder, record }: StoredThread, original: Original): boolean {
  return Boolean(record.raw_files?.[pathOf(original)]) && holdsOriginal(folder, original);
}

export function keepOriginal(folder: string, original: Original): void {
  if (holdsOriginal(folder, original)) return;
  const path = join(folder, pathOf(original));
  if (existsSync(path)) setAsideDamaged(path);
  writeAtomically(path, original.bytes, { durable: true });
}

/** Markdown is kept as `.txt`, so that a vault does not show the thread twice, or rewrite the file. */
function pathOf({ bytes, copy }: Original): string {
  const extension = bytes.toString('latin1', 0, 1) === '{' ? 'json' : 'txt';
  return `${ORIGINALS}/${copy.importedFrom}-${shortHash(bytes)}.${extension}`;
}
