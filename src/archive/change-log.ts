/** `index/changes.log`: a line for each folder that was written, so the search index follows without a walk. */
import { appendFileSync } from 'node:fs';
import type { Archive } from './archive.ts';
import { CHANGE_LOG } from './layout.ts';

export function logChange(archive: Archive, folder: string): void {
  appendFileSync(archive.path(CHANGE_LOG), `${folder}\n`);
}
