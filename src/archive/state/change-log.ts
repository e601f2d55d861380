/** `index/changes.log`: a line for each folder that is written. It is a hint, which spares other runs a walk. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { appendPrivately, ifPresent } from '../../base/files.ts';
import { CHANGE_LOG } from '../layout.ts';

const TAIL_BYTES = 256;

export interface LogPosition {
  inode: number;
  modifiedAt: number;
  offset: number;
  /** The bytes before `offset`, which show whether this is still the same log. */
  tail: string;
}

export const LOG_START: LogPosition = { inode: 0, modifiedAt: 0, offset: 0, tail: '' };

export function logChange(root: string, folder: string): void {
  appendPrivately(join(root, CHANGE_LOG), `${folder}\n`);
}

/**
 * The folders logged since `position`. They are undefined when the log has been removed, cut or
 * replaced, so that any folder may have changed.
 */
export function readLog(root: string, position: LogPosition): { folders?: string[]; position: LogPosition } {
  const descriptor = ifPresent(() => openSync(join(root, CHANGE_LOG), 'r'));
  if (descriptor === undefined)
    return position.offset > 0 ? { position: LOG_START } : { folders: [], position };
  try {
    const { ino: inode, mtimeMs: modifiedAt, size } = fstatSync(descriptor);
    const read = (start: number, end: number) => {
      const bytes = Buffer.alloc(end - start);
      return bytes.subarray(0, readSync(descriptor, bytes, { position: start }));
    };
    const tailAt = (offset: number) => read(Math.max(0, offset - TAIL_BYTES), offset).toString('base64');
    const { offset, tail } = position;
    const positionAt = (end: number) => ({ inode, modifiedAt, offset: end, tail: tailAt(end) });
    const wasRewritten = size < offset || (size === offset && modifiedAt !== position.modifiedAt);
    const goesOn = inode === position.inode && !wasRewritten && tailAt(offset) === tail;
    if (offset > 0 && !goesOn) return { position: positionAt(size) };

    const added = read(offset, size);
    const wholeLines = added.subarray(0, added.lastIndexOf('\n') + 1);

    return {
      folders: wholeLines.toString().split(/\r?\n/).filter(Boolean),
      position: positionAt(offset + wholeLines.length),
    };
  } finally {
    closeSync(descriptor);
  }
}
