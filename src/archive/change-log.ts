/** `index/changes.log`: a line for each folder that was written, so the search index follows without a walk. */
import { appendFileSync } from 'node:fs';
import type { Archive } from './archive.ts';

export function changeLogPath(archive: Archive): string {
  return archive.path('index', 'changes.log');
}

export function logChange(archive: Archive, folder: string): void {
  appendFileSync(changeLogPath(archive), `${folder}\n`);
}
