/** Decides what imported raw replies change in an archived thread. */

import { withEarlierCopy } from '../../archive/folder/changes.ts';
import type { LockedThread } from '../../archive/folder/locked-thread.ts';
import type { StoredThread } from '../../archive/folder/stored-thread.ts';
import { toRawCopy, wholeReplies } from '../../archive/folder/thread-replies.ts';
import type { Written } from '../../archive/folder/write-thread.ts';
import { isSameCopy } from '../../archive/store/records.ts';
import { findSuperseded } from '../../thread/history/superseded.ts';
import type { Thread } from '../../thread/model.ts';
import { parseThread } from '../../thread/parse.ts';
import { pairReplies, type RawThread } from '../../thread/raw/replies.ts';

export interface Replies {
  raw: RawThread;
  /** What `raw` says. */
  thread: Thread;
}

/** The replies that are to lead, or whether the imported ones are worth keeping as a version. */
type Plan = Replies | 'keep-as-version' | 'nothing';

/** Undefined when the archive already has everything that this copy holds. */
export async function mergeReplies(
  locked: LockedThread,
  copy: Replies,
  owner: string,
): Promise<Written | undefined> {
  const stored = locked.read();
  const plan = planMerge(stored, copy);
  if (plan === 'nothing') return undefined;
  if (plan === 'keep-as-version')
    return stored && locked.write(withEarlierCopy(stored, copy.raw, copy.thread));
  return locked.store({ ...plan, uuid: copy.thread.uuid, owner, asOf: plan.thread.updatedAt ?? 0 });
}

export function planMerge(stored: StoredThread | undefined, copy: Replies): Plan {
  if (!stored || stored.current.importedFrom) return copy;
  const { raw, thread } = copy;
  const { current, record } = stored;
  const storedRaw = wholeReplies(stored.records.current());
  const tellsMore = () => findSuperseded(current, [thread]).length > 0;
  const pair = pairReplies(storedRaw, raw);
  if (pair && current.turns.length === thread.turns.length && !tellsMore())
    return { raw: pair, thread: parseThread(pair) };
  if (shouldReplace(measure(raw, thread), measure(storedRaw, current), tellsMore)) return copy;
  if (record.pending === 'writing' && record.origin === 'import') return { raw: storedRaw, thread: current };
  // An older copy can still be the only one of an answer that has since been rewritten.
  const isKept = () => stored.records.earlier().some((kept) => isSameCopy(kept, toRawCopy(raw)));
  return tellsMore() && !isKept() ? 'keep-as-version' : 'nothing';
}

type Measure = ReturnType<typeof measure>;

/** `updatedAt` is 0 for a copy that has no times. */
function measure(raw: RawThread, { turns, updatedAt = 0 }: Thread) {
  const answers = turns.filter(({ answer }) => answer).length;
  return { turns: turns.length, answers, updatedAt, replies: [raw.plain, raw.blocks].filter(Boolean).length };
}

/** A strict order, so that importing the same files again can never swap two copies back and forth. */
function shouldReplace(copy: Measure, stored: Measure, tellsMore: () => boolean): boolean {
  if (copy.turns < stored.turns || copy.answers < stored.answers) return false;
  const isOlder = copy.updatedAt < stored.updatedAt;
  if (copy.turns > stored.turns || copy.answers > stored.answers) return !isOlder || copy.updatedAt === 0;
  if (copy.updatedAt <= stored.updatedAt) return !isOlder && copy.replies > stored.replies;
  // A rewritten answer is the current one even if only one of the two replies came with it.
  return copy.replies >= stored.replies || tellsMore();
}
