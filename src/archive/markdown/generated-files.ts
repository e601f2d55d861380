/** Writes derived files without ever destroying what a person wrote. */

import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ifPresent, removeFile, writeAtomically } from '../../base/files.ts';
import { sha256 } from '../../base/hash.ts';
import { pathOnDisk } from '../../base/paths.ts';
import { VERSIONS } from '../layout.ts';
import { firstFreeName, withSuffix } from '../names.ts';
import { separateAdditions, withAdditions } from './front-matter.ts';

const SEAL_START = '<!-- pplx-export sha256:';
const SEAL_LENGTH = sealOf('0'.repeat(64)).length;
const SEAL = /<!-- pplx-export sha256:([0-9a-f]{64}) -->\n?/;

/** `unsealed` is the Python tool's, or an edit that took the seal away. */
export type Authorship = 'ours' | 'edited' | 'unsealed';

/** A generated file that is not as it should be. */
export interface Difference {
  /** Relative to the folder. */
  path: string;
  found: Authorship | 'missing';
  /** Someone has edited the file, and what we would write is still what we wrote then. */
  isOnlyEdited: boolean;
  /** Undefined for a file that is to be removed. */
  content: string | undefined;
  existing: Buffer | undefined;
}

export interface Changes {
  /** Paths that were written or removed, or in a dry run would be. */
  changed: string[];
  /** Where hand-edited files were kept. */
  keptEdits: string[];
}

/** Compares `files` (by path relative to `folder`) with what is there. Markdown gets a seal: a hash of its text. */
export function findDifferences(folder: string, files: Map<string, string>): Difference[] {
  const differences: Difference[] = [];
  for (const [path, text] of files) {
    const isMarkdown = path.endsWith('.md');
    const body = isMarkdown ? bodyOf(text) : text;
    const existing = ifPresent(() => readFileSync(pathOnDisk(`${folder}/${path}`)));
    // Nearly always so, and seeing it in the bytes spares decoding and hashing them.
    if (existing?.subarray(0, isMarkdown ? -SEAL_LENGTH : undefined).equals(Buffer.from(body))) continue;
    const difference = isMarkdown ? compareMarkdown(body, existing) : compareData(body, existing);
    if (difference) differences.push({ path, existing, isOnlyEdited: false, ...difference });
  }
  return differences;
}

/** What a file that does not exist yet is to hold. */
export function sealed(path: string, text: string): string {
  return path.endsWith('.md') ? bodyOf(text) + sealFor(bodyOf(text)) : text;
}

function bodyOf(markdown: string): string {
  return `${markdown.trimEnd()}\n\n`;
}

function sealFor(body: string): string {
  return sealOf(sha256(withUnixLineEnds(body)));
}

/** The removal of those of these files that we generated and that nobody has edited. */
export function removalsOf(folder: string, paths: string[]): Difference[] {
  return paths.flatMap((path) => {
    const existing = readFileSync(join(folder, path));
    return sealState(withUnixLineEnds(existing.toString())) === 'ours'
      ? [{ path, existing, found: 'ours', isOnlyEdited: false, content: undefined } as const]
      : [];
  });
}

/** With `wasPythonTools`, a file without a seal is that tool's and no edit, so it is put away without a word. */
export function applyDifferences(
  folder: string,
  differences: Difference[],
  { wasPythonTools = false } = {},
): Changes {
  const keptEdits: string[] = [];
  for (const { path, found, content, existing } of differences) {
    if (existing?.length && found !== 'ours') {
      if (found === 'unsealed' && wasPythonTools)
        keepCopy(folder, posix.join(VERSIONS, 'unsealed', path), existing);
      else keptEdits.push(keepCopy(folder, withSuffix(path, '.edited'), existing));
    }
    if (content === undefined) removeFile(join(folder, path));
    else writeAtomically(join(folder, path), content);
  }
  return { changed: differences.map(({ path }) => path), keptEdits };
}

/** Properties and tags that the user has added to the front matter are no edit. */
export function authorshipOf(markdown: string): Authorship {
  const text = withUnixLineEnds(markdown);
  const state = sealState(text);
  return state === 'edited' ? sealState(separateAdditions(text)?.own ?? text) : state;
}

export function withoutSeal(text: string): string {
  return text.replace(SEAL, '');
}

export function withUnixLineEnds(text: string): string {
  return text.includes('\r') ? text.replace(/\r+\n/g, '\n') : text;
}

type Comparison = Pick<Difference, 'found' | 'content'> & { isOnlyEdited?: boolean };

function compareMarkdown(body: string, existing: Buffer | undefined): Comparison | undefined {
  const seal = sealFor(body);
  const content = body + seal;
  if (!existing) return { found: 'missing', content };
  const text = withUnixLineEnds(existing.toString());
  const { own = text, added } = (sealState(text) !== 'ours' && separateAdditions(text)) || {};
  if (own === withUnixLineEnds(content)) return undefined;
  return { found: sealState(own), content: withAdditions(content, added), isOnlyEdited: text.includes(seal) };
}

function compareData(content: string, existing: Buffer | undefined): Comparison | undefined {
  if (!existing) return { found: 'missing', content };
  return withUnixLineEnds(existing.toString()) === content ? undefined : { found: 'ours', content };
}

function sealState(text: string): Authorship {
  const start = text.lastIndexOf(SEAL_START);
  const seal = start < 0 ? null : SEAL.exec(text.slice(start));
  if (!seal) return 'unsealed';
  return sha256(text.slice(0, start) + text.slice(start + seal[0].length)) === seal[1] ? 'ours' : 'edited';
}

function sealOf(hash: string): string {
  return `${SEAL_START}${hash} -->\n`;
}

/** Never overwrites an earlier copy, and makes no second one of the same content. */
export function keepCopy(folder: string, path: string, bytes: Buffer): string {
  const isFree = (name: string) => ifPresent(() => readFileSync(join(folder, name)))?.equals(bytes) ?? true;
  const free = firstFreeName(path, isFree);
  writeAtomically(join(folder, free), bytes, { durable: true });
  return free;
}
