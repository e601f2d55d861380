/** A thread's two replies in the raw store. */

import { PplxError } from '../../base/errors.ts';
import { decodeUtf8 } from '../../base/files.ts';
import { tryParseJson } from '../../base/json.ts';
import { parseThread } from '../../thread/parse.ts';
import { isReplyContainedIn, type RawReply, type RawThread, toRawReply } from '../../thread/raw/replies.ts';
import { ORIGINALS, RAW_FILES } from '../layout.ts';
import { toRawBytes } from '../store/raw-bytes.ts';
import type { Format, RawCopy } from '../store/records.ts';
import { ORIGINAL_NAME } from './originals.ts';

const FORMS = ['plain', 'blocks'] as const;

export class DamagedThreadError extends PplxError {
  constructor(
    /** The file at fault, relative to the thread's folder. */
    readonly file: string,
    readonly problem: string,
  ) {
    super(`${file} ${problem}`);
  }
}

/** The result of `read`, or undefined when the thread that it reads is damaged. */
export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof DamagedThreadError) return undefined;
    throw error;
  }
}

export const THREAD_FORMAT: Format = {
  names: Object.values(RAW_FILES),
  isUsable: (bytes) => parseReply(bytes) !== undefined,
  covers: (next, old) =>
    [...old].every(([name, bytes]) => {
      const newer = next.get(name);
      if (newer?.equals(bytes)) return true;
      const [olderReply, newerReply] = [parseReply(bytes), newer && parseReply(newer)];
      return Boolean(olderReply && newerReply && isReplyContainedIn(olderReply, newerReply));
    }),
  timeOf: (copy) => parseThread(toReplies(copy)).updatedAt ?? 0,
  originals: { folder: ORIGINALS, name: ORIGINAL_NAME },
};

/** Throws when there is no raw file, or one cannot be read. */
export function wholeReplies(copy: RawCopy): RawThread {
  const raw = toReplies(copy);
  const damaged = FORMS.find((form) => form in raw && !raw[form]);
  if (damaged) throw new DamagedThreadError(RAW_FILES[damaged], 'is damaged');
  if (!raw.plain && !raw.blocks) throw new DamagedThreadError(RAW_FILES.plain, 'is missing');
  return raw;
}

export function toRawCopy(raw: RawThread): RawCopy {
  return new Map(FORMS.flatMap((form) => (raw[form] ? [[RAW_FILES[form], toRawBytes(raw[form])]] : [])));
}

export function parseReply(bytes: Buffer): RawReply | undefined {
  return toRawReply(tryParseJson(decodeUtf8(bytes) ?? ''));
}

/** A damaged file gives a key without a value. */
export function toReplies(copy: RawCopy): RawThread {
  const raw: RawThread = {};
  for (const form of FORMS) {
    const bytes = copy.get(RAW_FILES[form]);
    if (bytes) raw[form] = parseReply(bytes);
  }
  return raw;
}
