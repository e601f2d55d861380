/** Writes derived files. It never destroys what a person wrote, nor text that no raw record holds any more. */
import { join, posix } from 'node:path';
import { ifPresent, readBytes, readText, removeFile, writeAtomically } from '../../base/files.ts';
import { pathOnDisk } from '../../base/paths.ts';
import { RECOVERED } from '../../render/input.ts';
import { VERSIONS } from '../layout.ts';
import { firstFreeName, withSuffix } from '../names.ts';
import type { Difference, View } from './compare.ts';
import { findDifferences } from './compare.ts';
import { contentOf } from './seal.ts';

const INTRODUCTION =
  '# Recovered text\n\nSome raw files were lost or damaged, so what follows is kept from the Markdown that was ' +
  'made from them. It may be the only copy. pplx-export only ever adds to this file.';

/**
 * What becomes of a page that says more than the records. While a fetch may bring them back, it is best to `leave` it.
 * To `recover` it is to add its text to `recovered.md` before it is written anew, `if-diverged` only where the new page
 * has something to add.
 */
export type WhenUnbacked = 'leave' | 'recover' | 'recover-if-diverged';

export interface PublishOptions {
  dryRun?: boolean | undefined;
  /** Also put back the files that differ only by a hand edit, which is then kept beside them. */
  resetEdits?: boolean | undefined;
}

/** Paths are relative to the folder. */
export interface Published {
  /** What was written or removed, or in a dry run would be. */
  changed: string[];
  /** Where hand-edited files were kept. */
  keptEdits: string[];
  /** The pages that stay as they are, since they say more than the records. */
  left: string[];
}

/** `render` is called again after text was recovered, so that the pages can link to it. */
export async function publish(
  folder: string,
  render: () => View | Promise<View>,
  whenUnbacked: WhenUnbacked,
  { dryRun, resetEdits }: PublishOptions,
): Promise<Published> {
  const plan = (view: View) => {
    const differences = findDifferences(folder, view).filter(
      ({ isOnlyEdited }) => resetEdits || !isOnlyEdited,
    );
    return { view, ...planWrites(differences, view, whenUnbacked) };
  };
  let { view, writes, left } = plan(await render());
  const unbacked = writes.filter(isUnbacked);
  if (unbacked.length > 0 && !dryRun) {
    recover(folder, unbacked);
    ({ view, writes, left } = plan(await render()));
    recover(folder, writes.filter(isUnbacked));
  }
  const keptEdits = dryRun ? [] : writes.flatMap((difference) => write(folder, difference, view));
  const changed = [...writes.map(({ path }) => path), ...(unbacked.length > 0 ? [RECOVERED] : [])];
  return { changed, keptEdits, left: left.map(({ path }) => path) };
}

export function planWrites(differences: Difference[], { isExact }: View, whenUnbacked: WhenUnbacked) {
  const recovers = ({ backing }: Difference) =>
    whenUnbacked === 'recover' || (whenUnbacked === 'recover-if-diverged' && backing === 'diverged');
  const unbacked = differences.filter(isUnbacked);
  const leavesAll = unbacked.length > 0 && !unbacked.some(recovers);
  const isLeft = (each: Difference) =>
    isExact ? leavesAll && (each.found === 'ours' || isUnbacked(each)) : isUnbacked(each) && !recovers(each);
  return { writes: differences.filter((each) => !isLeft(each)), left: differences.filter(isLeft) };
}

export function isUnbacked({ backing = 'backed' }: Difference): boolean {
  return backing !== 'backed';
}

/** Never overwrites an earlier copy, and makes no second one of the same content. */
export function keepCopy(folder: string, path: string, bytes: Buffer): string {
  const isFree = (name: string) => ifPresent(() => readBytes(join(folder, name)))?.equals(bytes) ?? true;
  const free = firstFreeName(path, isFree);
  writeAtomically(join(folder, free), bytes, { durable: true });
  return free;
}

/** Returns where a hand edit was kept. */
function write(
  folder: string,
  { path, found, content, existing, backing }: Difference,
  { isForeign }: View,
): string[] {
  const kept: string[] = [];
  if (existing && found === 'unsealed' && isForeign)
    keepCopy(folder, posix.join(VERSIONS, 'unsealed', path), existing);
  else if (existing?.length && (found === 'unsealed' || (found === 'edited' && !backing)))
    kept.push(keepCopy(folder, withSuffix(path, '.edited'), existing));
  if (content === undefined) removeFile(pathOnDisk(join(folder, path)));
  else writeAtomically(join(folder, path), content);
  return kept;
}

/** A text that is there already, as after a kill, is not added twice. */
function recover(folder: string, pages: Difference[]): void {
  const file = join(folder, RECOVERED);
  const before = readText(file) || INTRODUCTION;
  const texts = pages
    .map(({ path, existing }) => {
      const text = contentOf(String(existing)).trim();
      // The links of a page in a subfolder start one folder further down.
      return path.includes('/') ? text.replaceAll('](../', '](') : text;
    })
    .filter((text) => !before.includes(text));
  if (texts.length > 0)
    writeAtomically(file, `${[before.trim(), ...texts].join('\n\n---\n\n')}\n`, { durable: true });
}
