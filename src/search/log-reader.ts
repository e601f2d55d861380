/** Follows `index/changes.log` from where it was last read. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { ifPresent } from '../base/files.ts';

const TAIL_BYTES = 256;

export interface LogPosition {
  inode: number;
  offset: number;
  /** The bytes before `offset`, which show whether this is still the same log. */
  tail: string;
}

export const LOG_START: LogPosition = { inode: 0, offset: 0, tail: '' };

/**
 * The folders logged since `position`, in a log that is known to have changed. They are undefined when
 * it did not simply grow, so that any folder may have changed.
 */
export function readLog(path: string, position: LogPosition): { folders?: string[]; position: LogPosition } {
  const descriptor = ifPresent(() => openSync(path, 'r'));
  if (descriptor === undefined) return { position: LOG_START };
  try {
    const { ino: inode, size } = fstatSync(descriptor);
    const read = (start: number, end: number) => {
      const bytes = Buffer.alloc(end - start);
      return bytes.subarray(0, readSync(descriptor, bytes, { position: start }));
    };
    const tailAt = (offset: number) => read(Math.max(0, offset - TAIL_BYTES), offset).toString('base64');
    const { offset, tail } = position;
    const grew = offset === 0 || (inode === position.inode && size > offset && tailAt(offset) === tail);
    if (!grew) return { position: { inode, offset: size, tail: tailAt(size) } };

    const added = read(offset, size);
    const wholeLines = added.subarray(0, added.lastIndexOf('\n') + 1);
    const end = offset + wholeLines.length;
    return {
      folders: wholeLines.toString().split(/\r?\n/).filter(Boolean),
      position: { inode, offset: end, tail: tailAt(end) },
    };
  } finally {
    closeSync(descriptor);
  }
}
