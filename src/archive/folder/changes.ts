/** What each kind of news about a thread changes in its folder. These decide; `writeThread` writes. */

import { findSuperseded } from '../../thread/history/superseded.ts';
import type { Space, Thread, ThreadFile } from '../../thread/model.ts';
import { parseThread } from '../../thread/parse.ts';
import type { RawReply, RawThread } from '../../thread/raw/replies.ts';
import type { FileSaver } from '../files/file-saver.ts';
import type { Arrival } from './arrival.ts';
import { pendingOf, recordFor, withoutNewTimes, withSummary } from './arrival.ts';
import { doubtAbout, holdsLess } from './doubts.ts';
import type { Original } from './originals.ts';
import type { StoredThread } from './stored-thread.ts';
import type { ThreadRecord } from './thread-record.ts';
import { NOT_GONE } from './thread-record.ts';
import { toRawCopy, wholeReplies } from './thread-replies.ts';
import type { ThreadChange } from './write-thread.ts';

/** Hands the saver what it can get of these files. Without one, linked files are only listed. */
export type FileFetcher = (files: ThreadFile[], saver: FileSaver) => Promise<void>;

/** Writes out the files that the raw replies hold, and lists the others. */
export function saveInlineFiles({ thread }: StoredThread, saver: FileSaver): Promise<void> {
  return saver.saveInline(thread.files);
}

/** Replies that were fetched or imported. `before` is undefined for a new folder and for a damaged one. */
export function withReplies(
  arrival: Arrival,
  { before, record }: { before: StoredThread | undefined; record: ThreadRecord | undefined },
  fetchFiles?: FileFetcher,
): ThreadChange {
  const { raw, thread, row, via, lacksBlocks } = arrival;
  const found = via === undefined ? undefined : doubtAbout(thread, { row, before, record });
  // The missing reply may hold the answers, but no further turns.
  const doubt = lacksBlocks && found?.kind !== 'short' ? undefined : found;
  const isInDoubt = doubt && !doubt.confirmed && doubt.kind !== 'answering';
  // A reply in doubt does not take the place of a fuller copy, or turns would show as removed that are not.
  if (before && isInDoubt && holdsLess(thread, before))
    return { ...withEarlierCopy(before, raw, thread), keys: { doubt, pending: 'doubt', ...NOT_GONE } };
  return {
    replies: raw,
    thread,
    describe(current, old, isNewRaw) {
      const fresh = recordFor(arrival, current, old, doubt);
      return old && !isNewRaw ? withoutNewTimes(fresh, old) : fresh;
    },
    async saveFiles(stored, saver) {
      if (before) saver.reconsider(stored.current.files, before.current.files);
      await saveInlineFiles(stored, saver);
      await fetchFiles?.(stored.thread.files, saver);
    },
  };
}

/** Another copy of the thread becomes a version, if it says something that the archive does not. */
export function withEarlierCopy({ current }: StoredThread, raw: RawThread, other: Thread): ThreadChange {
  // A folder that has only imports has no raw file of which this could be a version.
  const saysMore = !current.importedFrom && findSuperseded(current, [other]).length > 0;
  return { earlier: saysMore ? [toRawCopy(raw)] : [] };
}

/** The details reply for a copy that lacks it. The copy keeps its times, since its first reply is no newer. */
export function withBlocks({ records, record }: StoredThread, blocks: RawReply): ThreadChange {
  const replies = { ...wholeReplies(records.current()), blocks };
  const thread = parseThread(replies, { url: record.url });
  const pending = record.pending === 'blocks' ? pendingOf(thread, record.doubt) : record.pending;
  return {
    replies,
    thread,
    describe: () => withSummary({ ...record, pending }, thread),
    saveFiles: saveInlineFiles,
  };
}

/** An export that is no raw reply. It leads only while the thread has nothing fuller. */
export function withOriginal(uuid: string, original: Original, space: Space | undefined): ThreadChange {
  return {
    originals: [original],
    thread: original.copy,
    describe(current, old) {
      if (old && !current.importedFrom) return old;
      const thread = { ...current, space: space ?? current.space };
      return recordFor(arrivalOfOriginal(uuid, thread), thread, old);
    },
    saveFiles: saveInlineFiles,
  };
}

export function arrivalOfOriginal(uuid: string, thread: Thread): Omit<Arrival, 'owner'> {
  return { uuid, raw: {}, thread, asOf: thread.updatedAt ?? thread.exportedAt ?? 0 };
}
