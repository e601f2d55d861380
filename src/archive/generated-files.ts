/** Writes derived files without ever destroying what a person wrote. */
import { readFileSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ifPresent, writeAtomically } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { Scratch } from '../base/scratch.ts';
import { VERSIONS } from './layout.ts';
import { firstFreeName, withSuffix } from './names.ts';

const SEAL_START = '<!-- pplx-export sha256:';
const SEAL_LENGTH = sealOf('0'.repeat(64)).length;
const SEAL = /<!-- pplx-export sha256:([0-9a-f]{64}) -->\n?/;

const [encoded, onDisk] = [new Scratch(), new Scratch()];

export interface Changes {
  /** Paths that were written or removed, or in a dry run would be. */
  changed: string[];
  /** Where hand-edited files were kept. */
  keptEdits: string[];
}

export interface GenerateOptions {
  dryRun?: boolean;
}

/** Brings `files` (by path relative to `folder`) up to date. Markdown gets a seal: a hash of its own text. */
export function writeGenerated(
  folder: string,
  files: Map<string, string>,
  { dryRun }: GenerateOptions = {},
): Changes {
  const changes: Changes = { changed: [], keptEdits: [] };
  for (const [path, text] of files) {
    const isMarkdown = path.endsWith('.md');
    const body = encoded.encode(isMarkdown ? `${text.trimEnd()}\n\n` : text);
    const bytes = ifPresent(() => onDisk.read(`${folder}/${path}`));
    // Nearly always so, and seeing it in the bytes spares decoding and hashing them.
    const bodyLength = (bytes?.length ?? 0) - (isMarkdown ? SEAL_LENGTH : 0);
    if (bytes && bodyLength === body.length && body.compare(bytes, 0, bodyLength) === 0) continue;
    const content = isMarkdown ? sealed(body) : body;
    const existing = bytes?.toString();
    if (existing && withUnixLineEnds(existing) === withUnixLineEnds(content.toString())) continue;

    changes.changed.push(path);
    if (dryRun) continue;
    const origin = existing && isMarkdown ? originOf(existing) : 'ours';
    if (bytes && origin === 'edited')
      changes.keptEdits.push(keepCopy(folder, withSuffix(path, '.edited'), bytes));
    if (bytes && origin === 'foreign') keepCopy(folder, posix.join(VERSIONS, 'unsealed', path), bytes);
    writeAtomically(join(folder, path), content);
  }
  return changes;
}

/** Removes those of these files that we generated and that nobody has edited, and returns their paths. */
export function removeGenerated(folder: string, paths: string[], { dryRun }: GenerateOptions = {}): string[] {
  const ours = paths.filter((path) => originOf(readFileSync(join(folder, path), 'utf8')) === 'ours');
  if (!dryRun) for (const path of ours) rmSync(join(folder, path));
  return ours;
}

/** `foreign` has no seal: the Python tool wrote it. */
export function originOf(text: string): 'ours' | 'edited' | 'foreign' {
  const normal = withUnixLineEnds(text);
  const start = normal.lastIndexOf(SEAL_START);
  const seal = start < 0 ? null : SEAL.exec(normal.slice(start));
  if (!seal) return 'foreign';
  const rest = normal.slice(0, start) + normal.slice(start + seal[0].length);
  return sha256(rest) === seal[1] ? 'ours' : 'edited';
}

export function withoutSeal(text: string): string {
  return text.replace(SEAL, '');
}

function sealed(body: Buffer): Buffer {
  const hash = sha256(body.includes('\r') ? withUnixLineEnds(body.toString()) : body);
  return Buffer.concat([body, Buffer.from(sealOf(hash))]);
}

function sealOf(hash: string): string {
  return `${SEAL_START}${hash} -->\n`;
}

/** Never overwrites an earlier copy, and makes no second one of the same content. */
function keepCopy(folder: string, path: string, bytes: Buffer): string {
  const isFree = (name: string) => ifPresent(() => readFileSync(join(folder, name)))?.equals(bytes) ?? true;
  const free = firstFreeName(path, isFree);
  writeAtomically(join(folder, free), bytes, { durable: true });
  return free;
}

function withUnixLineEnds(text: string): string {
  return text.includes('\r') ? text.replace(/\r+\n/g, '\n') : text;
}
