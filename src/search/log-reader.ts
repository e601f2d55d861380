/** Follows `index/changes.log` from where it was last read. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { ifPresent } from '../base/files.ts';

const TAIL_BYTES = 256;

export interface LogPosition {
  inode: number;
  modifiedAt: number;
  offset: number;
  /** The bytes before `offset`, which show whether this is still the same log. */
  tail: string;
}

export const LOG_START: LogPosition = { inode: 0, modifiedAt: 0, offset: 0, tail: '' };

/**
 * The folders logged since `position`. They are undefined when the log has been removed, cut or
 * replaced, so that any folder may have changed.
 */
export function readLog(path: string, position: LogPosition): { folders?: string[]; position: LogPosition } {
  const descriptor = ifPresent(() => openSync(path, 'r'));
  if (descriptor === undefined) return { position: LOG_START };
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
