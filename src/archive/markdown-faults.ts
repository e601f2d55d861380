import { join } from 'node:path';
import { readText } from '../base/files.ts';
import { originOf } from './generated-files.ts';
import { CONVERSATION } from './layout.ts';
import { type StoredThread, writeMarkdown } from './stored-thread.ts';

export interface MarkdownFault {
  /** Relative to the thread's folder. */
  path: string;
  kind: 'missing' | 'stale' | 'edited';
}

/** Whether the Markdown is still the Python tool's, which differs from ours without being wrong. */
export function hasPythonMarkdown({ folder, record }: StoredThread): boolean {
  const text = record.as_of ? undefined : readText(join(folder, CONVERSATION));
  return Boolean(text && originOf(text) === 'foreign');
}

/** The generated files that differ from what the raw files give. Writes nothing. */
export function markdownFaults(stored: StoredThread): MarkdownFault[] {
  const faults = writeMarkdown(stored, { dryRun: true }).changed.map((path): MarkdownFault => {
    const text = readText(join(stored.folder, path));
    if (text === undefined) return { path, kind: 'missing' };
    return { path, kind: originOf(text) === 'edited' ? 'edited' : 'stale' };
  });
  // Of our files, the turns are those that the Python tool always writes too.
  const isLostTurn = ({ kind, path }: MarkdownFault) => kind === 'missing' && path.startsWith('turns/');
  return hasPythonMarkdown(stored) ? faults.filter(isLostTurn) : faults;
}
