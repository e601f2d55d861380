/** `index/changes.log`: a line for each folder that was written, so the search index follows without a walk. */
import { join } from 'node:path';
import { appendPrivately } from '../../base/files.ts';
import { CHANGE_LOG } from '../layout.ts';

export function logChange(root: string, folder: string): void {
  appendPrivately(join(root, CHANGE_LOG), `${folder}\n`);
}
