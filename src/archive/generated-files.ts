/** Writes derived files without ever destroying what a person wrote. */
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ifPresent, listNames, writeAtomically } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { VERSIONS } from './layout.ts';
import { firstFreeName, withSuffix } from './names.ts';

const SEAL_START = '<!-- pplx-export sha256:';
const CARRIAGE_RETURN = 13;
const SEAL = /<!-- pplx-export sha256:([0-9a-f]{64}) -->\n?/;
const TURN_FILE = /^turn_\d{4,}\.md$/;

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
    const content = path.endsWith('.md') ? sealed(text) : Buffer.from(text);
    // Nearly always the same, and comparing bytes spares decoding them.
    const bytes = ifPresent(() => readFileSync(join(folder, path)));
    if (bytes?.equals(content)) continue;
    const existing = bytes?.toString();
    if (existing && withUnixLineEnds(existing) === withUnixLineEnds(content.toString())) continue;

    changes.changed.push(path);
    if (dryRun) continue;
    const origin = existing && path.endsWith('.md') ? originOf(existing) : 'ours';
    if (bytes && origin === 'edited')
      changes.keptEdits.push(keepCopy(folder, withSuffix(path, '.edited'), bytes));
    if (bytes && origin === 'foreign') keepCopy(folder, posix.join(VERSIONS, 'unsealed', path), bytes);
    writeAtomically(join(folder, path), content);
  }
  return changes;
}

/** Removes files that we generated and that nobody has edited, when `files` no longer has them. */
export function removeOutdated(
  folder: string,
  files: Map<string, string>,
  { dryRun }: GenerateOptions = {},
): string[] {
  const turns = listNames(join(folder, 'turns')).filter((name) => TURN_FILE.test(name));
  const outdated = [...turns.map((name) => `turns/${name}`), 'report.md']
    .filter((path) => !files.has(path) && existsSync(join(folder, path)))
    .filter((path) => originOf(readFileSync(join(folder, path), 'utf8')) === 'ours');
  if (!dryRun) for (const path of outdated) rmSync(join(folder, path));
  return outdated;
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

function sealed(markdown: string): Buffer {
  const text = `${markdown.trimEnd()}\n\n`;
  const body = Buffer.from(text);
  const hash = sha256(body.includes(CARRIAGE_RETURN) ? withUnixLineEnds(text) : body);
  return Buffer.concat([body, Buffer.from(`${SEAL_START}${hash} -->\n`)]);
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
