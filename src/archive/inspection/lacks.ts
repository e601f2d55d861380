/** What a thread whose raw files are intact still lacks. */

import { UPLOAD_TYPE } from '../../thread/files/uploads.ts';
import { describeLesserCopy } from '../../thread/imports/formats.ts';
import type { ThreadFile } from '../../thread/model.ts';
import { needsBlocks } from '../../thread/parse.ts';
import { hasOtherSize, isGivenUp, retryTime } from '../files/file-saver.ts';
import { type ManifestEntry, savedName } from '../files/manifest.ts';
import type { StoredThread } from '../folder/stored-thread.ts';
import { RAW_FILES, RECOVERED } from '../layout.ts';
import { stillLost } from '../raw/backing.ts';
import { missingAnswers, shortfall } from '../raw/doubts.ts';
import type { RawCopy } from '../raw/store.ts';
import type { Lack } from './finding.ts';

const AT_ONCE = 0;
/** A link in a reply that the service has since replaced is never renewed, so it is not tried for ever. */
const TRIES_FOR_OLD_LINK = 2;

/** `faults` says what is wrong with saved files. */
export function findLacks(stored: StoredThread, found: RawCopy, faults: Map<ManifestEntry, string>): Lack[] {
  const { importedFrom } = stored.current;
  const ofReplies: Lack[] = importedFrom
    ? [
        {
          kind: 'lesser-copy',
          reason: `it was ${describeLesserCopy(importedFrom, stored.thread)}`,
          dueAt: AT_ONCE,
        },
      ]
    : [...contentLacks(stored), ...replyLacks(stored, found)];
  return [...ofReplies, ...fileLacks(stored, faults), ...lostRaw(stored, found)];
}

function contentLacks({ record, current, thread }: StoredThread): Lack[] {
  const { doubt, row } = record;
  const outlook = doubt?.confirmed ? { isBelieved: true } : { dueAt: AT_ONCE };
  // Turns that a believed reply lacks count as removed, unless an import shows that they are still there.
  const stands =
    doubt?.kind === 'unchanged' ||
    (doubt?.kind === 'short' && (!doubt.confirmed || current.turns.length < thread.turns.length));
  const short = stands ? doubt.reason : shortfall(current.turns.length, row?.query_count);
  if (short) return [{ kind: 'behind', reason: short, ...outlook }];
  if (!current.finished) {
    return doubt?.confirmed
      ? [{ kind: 'no-answer', reason: 'Perplexity never finished its last answer', ...outlook }]
      : [{ kind: 'behind', reason: 'it was still being answered', ...outlook }];
  }
  const unanswered = doubt?.kind === 'no-answer' ? doubt.reason : missingAnswers(current);
  return unanswered ? [{ kind: 'no-answer', reason: unanswered, ...outlook }] : [];
}

function replyLacks({ record, current }: StoredThread, found: RawCopy): Lack[] {
  const wantsBlocks = record.pending === 'blocks' || needsBlocks(current);
  const name = Object.values(RAW_FILES).find(
    (file) => !found.has(file) && (file === RAW_FILES.plain || wantsBlocks),
  );
  const reason = 'one of its two replies is not saved, and it may hold files and steps of the work';
  return name ? [{ kind: 'second-reply', name, reason, dueAt: AT_ONCE }] : [];
}

function fileLacks({ thread, current, files }: StoredThread, faults: Map<ManifestEntry, string>): Lack[] {
  const unclaimed = new Map(faults);
  const stillOffered = new Set(current.files.map(({ id }) => id));
  const lacks = thread.files.flatMap((file): Lack[] => {
    const entry = files.manifest.find(file) ?? {};
    unclaimed.delete(entry);
    const isSaved = Boolean(files.pathOf(entry)) && !faults.has(entry);
    const lack = isSaved ? flawOf(file, entry) : absenceOf(file, entry, faults.get(entry));
    if (!lack) return [];
    const isHopeless = !stillOffered.has(file.id) && (entry.failures ?? 0) >= TRIES_FOR_OLD_LINK;
    return [{ kind: 'file', name: file.name, ...lack, ...(isHopeless && { dueAt: undefined }) }];
  });
  for (const [entry, fault] of unclaimed)
    lacks.push({ kind: 'file', name: savedName(entry), reason: `the saved copy ${fault}` });
  return lacks;
}

type Cause = Pick<Lack, 'reason' | 'dueAt' | 'isBelieved' | 'isUnavailable' | 'needsNoFetch' | 'untriedHost'>;

function flawOf(file: ThreadFile, entry: ManifestEntry): Cause | undefined {
  if (entry.unexpected)
    return { reason: `it is saved as it came twice, but it ${entry.unexpected}`, isBelieved: true };
  if (!entry.partial && !hasOtherSize(file, entry)) return undefined;
  const reason = entry.partial
    ? 'only its start is saved'
    : `the saved copy has ${entry.size} of ${file.size} bytes`;
  if (entry.unavailable) return { reason, isBelieved: true };
  const mayBeHad = file.content.kind === 'link' && !isGivenUp(entry);
  return { reason, dueAt: mayBeHad ? (retryTime(entry) ?? AT_ONCE) : undefined };
}

function absenceOf({ content, type }: ThreadFile, entry: ManifestEntry, fault: string | undefined): Cause {
  if (content.kind === 'unavailable') return { reason: 'Perplexity offers no way to download it' };
  if (content.kind === 'inline')
    return { reason: 'it is not written out of the raw reply yet', needsNoFetch: true };
  if (entry.asset_expired) return { reason: 'Perplexity no longer has it' };
  if (isGivenUp(entry)) return { reason: `it may not be downloaded (${entry.error})` };
  if (entry.unavailable)
    return {
      reason: `its download keeps failing (${entry.error})`,
      isBelieved: true,
      isUnavailable: type !== UPLOAD_TYPE,
    };
  if (entry.error)
    return { reason: `a file could not be downloaded (${entry.error})`, dueAt: retryTime(entry) };
  if (fault) return { reason: `the saved copy ${fault}`, dueAt: AT_ONCE };
  return {
    reason: 'it is not downloaded yet',
    dueAt: AT_ONCE,
    untriedHost: URL.parse(content.url)?.hostname,
  };
}

function lostRaw({ record, recovered }: StoredThread, found: RawCopy): Lack[] {
  const kept = recovered ? `; what was readable of it is kept in ${RECOVERED}` : '';
  const lost = Object.keys(stillLost(record.raw_files_lost, found) ?? {});
  if (lost.length > 0)
    return lost.map((name) => ({ kind: 'damaged', name, reason: `an earlier version of it is lost${kept}` }));
  return recovered ? [{ kind: 'damaged', name: RECOVERED, reason: `a raw file of it was lost${kept}` }] : [];
}
