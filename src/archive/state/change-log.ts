/** `index/changes.log`: a line for each folder that was written, so the search index follows without a walk. */
import { appendPrivately } from '../../base/files.ts';
import type { Archive } from '../archive.ts';
import { CHANGE_LOG } from '../layout.ts';

export function logChange(archive: Archive, folder: string): void {
  appendPrivately(archive.path(CHANGE_LOG), `${folder}\n`);
}
