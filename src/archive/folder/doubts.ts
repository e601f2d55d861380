/**
 * Judges whether a reply holds the whole thread. The service can answer 200 with less, or with an old copy.
 * Rows and replies are stamped apart, so a row that is later than its reply is no reason for doubt.
 */
import { isDeepStrictEqual } from 'node:util';
import { shortHash } from '../../base/hash.ts';
import { count } from '../../base/text.ts';
import { DAY, formatInstant, parseInstant } from '../../base/time.ts';
import { lacksTurnsOf } from '../../thread/imports/merge.ts';
import type { Thread } from '../../thread/model.ts';
import { type LibraryRow, rowTime } from '../account/library.ts';
import type { StoredThread } from '../folder/stored-thread.ts';
import type { Doubt, ThreadRecord } from '../folder/thread-record.ts';
import { rowStamp } from '../state/freshness.ts';

/** An answer that has not grown for this long never will. */
const STALLED_AFTER = 3 * DAY;
/** A reply that shows nothing of its row's change is read again in this many runs, and then by one full sync. */
const REREADS = 2;

interface Evidence {
  /** The row of the listing that the reply was fetched for. */
  row: LibraryRow | undefined;
  /** Undefined for a new thread, and for a damaged folder, which may still have its record. */
  before: StoredThread | undefined;
  record: ThreadRecord | undefined;
}

/** Undefined for a reply that seems whole. One that does not is confirmed once later runs have got the same. */
export function doubtAbout(thread: Thread, evidence: Evidence): Doubt | undefined {
  const { row, record } = evidence;
  const symptom = symptomOf(thread, evidence);
  if (!symptom) return undefined;
  const { time, query_count } = row ? rowStamp(row) : (record?.row ?? {});
  const fingerprint = shortHash(JSON.stringify([contentOf(thread), time, query_count]));
  const earlier = record?.doubt;
  if (earlier?.fingerprint !== fingerprint)
    return { ...symptom, fingerprint, seen_at: formatInstant(Date.now()) };
  if (symptom.kind === 'answering' && !hasStalled(thread, earlier)) return earlier;
  if (earlier.kind !== 'unchanged') return { ...earlier, confirmed: true };
  if (earlier.confirmed) return undefined;
  const rereads = (earlier.rereads ?? 0) + 1;
  return { ...earlier, rereads, ...(rereads >= REREADS && { confirmed: true }) };
}

/** Whether the reply has fewer turns or answers than the archived copy, or is the older of the two. */
export function holdsLess(thread: Thread, before: StoredThread): boolean {
  const { current } = before;
  if (current.importedFrom) return thread.turns.length < turnsHeld(thread, before);
  const answers = ({ turns }: Thread) => turns.filter(({ answer }) => answer).length;
  return (
    thread.turns.length < current.turns.length ||
    answers(thread) < answers(current) ||
    (thread.updatedAt ?? Number.POSITIVE_INFINITY) < (current.updatedAt ?? 0)
  );
}

/** A row can say 1 for a long thread, so only a count above the reply's means anything. */
export function shortfall(turns: number, listed: number | null | undefined): string | undefined {
  return listed && turns < listed ? `Perplexity lists ${count(listed, 'turn')} but sent ${turns}` : undefined;
}

export function missingAnswers({ surprises }: Thread): string | undefined {
  const turns = surprises.flatMap(({ kind, turn }) => (kind === 'no-answer' ? [turn] : []));
  return turns.length > 0 ? noAnswerFor(turns) : undefined;
}

function symptomOf(thread: Thread, evidence: Evidence): Pick<Doubt, 'kind' | 'reason'> | undefined {
  const short =
    shortfall(thread.turns.length, evidence.row?.query_count) ??
    vanishedTurns(thread, evidence) ??
    staleness(thread, evidence);
  if (short) return { kind: 'short', reason: short };
  if (!thread.finished) return { kind: 'answering', reason: 'it was still being answered' };
  const unanswered = missingAnswers(thread);
  if (unanswered) return { kind: 'no-answer', reason: unanswered };
  const emptied = emptiedTurns(thread, evidence);
  if (emptied) return { kind: 'short', reason: emptied };
  return missesListedChange(thread, evidence)
    ? { kind: 'unchanged', reason: 'Perplexity lists it as changed, but sent it as it was' }
    : undefined;
}

function contentOf({ turns }: Thread): unknown[] {
  return turns.map(({ id, status, answer, steps }) => [id, status, answer?.text, steps.length]);
}

/** The wait began when the last turn was asked, which can be long before any run saw it. */
function hasStalled({ turns, updatedAt }: Thread, { seen_at }: Doubt): boolean {
  const seenAt = parseInstant(seen_at) ?? 0;
  return Date.now() - Math.min(turns.at(-1)?.createdAt ?? updatedAt ?? seenAt, seenAt) >= STALLED_AFTER;
}

/** An import may be split at the wrong places, so its turns count only if the reply lacks the text of one. */
function turnsHeld(reply: Thread, { thread }: StoredThread): number {
  const { importedFrom } = thread;
  return importedFrom && !lacksTurnsOf(reply, { ...thread, importedFrom }) ? 0 : thread.turns.length;
}

/** A listed count of 1 backs the reply only if this thread's count was right before. */
function vanishedTurns(thread: Thread, { row, before, record }: Evidence): string | undefined {
  const { turns } = thread;
  const had = before ? turnsHeld(thread, before) : record?.origin === 'service' ? (record.n_turns ?? 0) : 0;
  const listingAgrees =
    row?.query_count === turns.length && (turns.length > 1 || record?.row?.query_count === had);
  return turns.length < had && !listingAgrees
    ? `Perplexity sent ${turns.length} of the ${count(had, 'turn')} that are archived`
    : undefined;
}

/** A turn with a picture or a sub-agent's result needs no answer, but one that had an answer keeps it. */
function emptiedTurns({ turns }: Thread, { before }: Evidence): string | undefined {
  const answered = new Set(
    archivedReply(before)?.turns.flatMap(({ id, answer }) => (answer?.isLastMessage === false ? [id] : [])),
  );
  const emptied = turns.filter(
    ({ id, answer, status }) => !answer && status.kind === 'completed' && answered.has(id),
  );
  return emptied.length > 0 ? noAnswerFor(emptied.map(({ number }) => number)) : undefined;
}

function noAnswerFor(turns: (number | undefined)[]): string {
  return `Perplexity sent no answer for turn ${turns.join(', ')}`;
}

/** Both times are the service's own, so a wrong clock on this machine changes nothing. */
function staleness({ updatedAt }: Thread, { before }: Evidence): string | undefined {
  const held = archivedReply(before)?.updatedAt ?? 0;
  return updatedAt !== undefined && updatedAt < held ? 'Perplexity sent an older copy of it' : undefined;
}

/** Either the reply lags behind the list, or the row moved for something that replies do not show. */
function missesListedChange(thread: Thread, { row, before, record }: Evidence): boolean {
  const archived = archivedReply(before);
  if (!archived || !record) return false;
  const isSame = thread.title === archived.title && isDeepStrictEqual(contentOf(thread), contentOf(archived));
  if (!isSame) return false;
  if (record.doubt?.kind === 'unchanged') return true;
  // Without an earlier row, only a row that is later than the last read has moved. Nobody knows when an import was read.
  const readAt = record.origin === 'import' ? undefined : (record.as_of ?? record.exported_at);
  const knownAt = parseInstant(record.row?.time ?? readAt) ?? Number.POSITIVE_INFINITY;
  // A thread that changed between the listing and the fetch was archived ahead of its row.
  return row !== undefined && rowTime(row) > Math.max(knownAt, archived.updatedAt ?? 0);
}

/** A partial import's times and answers are no measure of a reply's. */
function archivedReply(before: StoredThread | undefined): Thread | undefined {
  return before?.current.importedFrom ? undefined : before?.current;
}
