/** Writes derived files without ever destroying what a person wrote. */
import { rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { listNames, readText, writeAtomically, writeIfChanged } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { VERSIONS } from './layout.ts';
import { firstFreeName, withSuffix } from './names.ts';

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
    const isMarkdown = path.endsWith('.md');
    const content = isMarkdown ? sealed(text) : text;
    const existing = readText(join(folder, path));
    if (existing === content || (existing && withUnixLineEnds(existing) === withUnixLineEnds(content)))
      continue;

    changes.changed.push(path);
    if (dryRun) continue;
    const origin = existing === undefined ? 'ours' : originOf(existing);
    if (existing && origin === 'edited')
      changes.keptEdits.push(keepCopy(folder, withSuffix(path, '.edited'), existing));
    if (existing && isMarkdown && origin === 'foreign')
      keepCopy(folder, posix.join(VERSIONS, 'unsealed', path), existing);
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
  const outdated = [...turns.map((name) => `turns/${name}`), 'report.md'].filter(
    (path) => !files.has(path) && originOf(readText(join(folder, path)) ?? '') === 'ours',
  );
  if (!dryRun) for (const path of outdated) rmSync(join(folder, path));
  return outdated;
}

/** `foreign` has no seal: the Python tool wrote it. */
export function originOf(text: string): 'ours' | 'edited' | 'foreign' {
  const normal = withUnixLineEnds(text);
  const start = normal.lastIndexOf('<!-- pplx-export sha256:');
  const seal = start < 0 ? null : SEAL.exec(normal.slice(start));
  if (!seal) return 'foreign';
  const rest = normal.slice(0, start) + normal.slice(start + seal[0].length);
  return sha256(rest) === seal[1] ? 'ours' : 'edited';
}

function sealed(markdown: string): string {
  const body = `${markdown.trimEnd()}\n\n`;
  return `${body}<!-- pplx-export sha256:${sha256(withUnixLineEnds(body))} -->\n`;
}

/** Never overwrites an earlier copy, and makes no second one of the same text. */
function keepCopy(folder: string, path: string, text: string): string {
  const free = firstFreeName(path, (candidate) => (readText(join(folder, candidate)) ?? text) === text);
  writeIfChanged(join(folder, free), text, { durable: true });
  return free;
}

function withUnixLineEnds(text: string): string {
  return text.includes('\r') ? text.replace(/\r+\n/g, '\n') : text;
}
