/** Adds threads that other exporters saved as raw JSON. Offline. */
import type { LockedThread, Written } from '../../archive/folder/locked-thread.ts';
import { readRaw } from '../../archive/raw/thread-replies.ts';
import { PplxError } from '../../base/errors.ts';
import { findSuperseded } from '../../thread/history/superseded.ts';
import type { Thread } from '../../thread/model.ts';
import { parseThread } from '../../thread/parse.ts';
import { pairReplies, type RawThread } from '../../thread/raw/replies.ts';
import { type Failure, type JobResult, type OfflineJob, topFolderOf, warn } from '../job.ts';
import { runOffline } from '../loops/offline.ts';
import { Tally } from '../tally.ts';
import { findImportFiles, readImportFile, UnreadableFileError } from './files.ts';

export interface ImportResult extends JobResult {
  tally: Tally;
  /** Files that were read and hold no thread. */
  skipped: string[];
  /** Files of the imported threads that are only links, since an import downloads nothing. */
  linkedFiles: number;
}

/** `account` names the top folder of threads without an author. The archive is made only once there is a thread for it. */
export async function importThreads(
  job: OfflineJob,
  paths: string[],
  account = 'imported',
): Promise<ImportResult> {
  const result: ImportResult = { tally: new Tally(), skipped: [], linkedFiles: 0, failures: [] };
  let isPrepared = false;
  const { stoppedBy } = await runOffline(job, 'Importing', findImportFiles(paths), async (file) => {
    for (const { raw, thread } of threadsIn(job, file, result)) {
      if (!isPrepared) job.archive.prepareForWriting();
      isPrepared = true;
      const owner = topFolderOf(job, thread.author || account);
      const written = await job.writer.exclusively(thread.uuid, (locked) =>
        mergeCopy(locked, raw, thread, owner),
      );
      if (!written) result.tally.unchanged++;
      else result.tally.add(job, written);
      result.linkedFiles += written ? countUnfetched(written) : 0;
    }
  });
  const { tally, failures } = result;
  const isEmpty = tally.new + tally.updated + tally.unchanged + failures.length === 0;
  return {
    ...result,
    stoppedBy: stoppedBy ?? (isEmpty ? new PplxError(`Found no thread in ${paths.join(', ')}.`) : undefined),
  };
}

function threadsIn(
  job: OfflineJob,
  file: string,
  { skipped, failures }: { skipped: string[]; failures: Failure[] },
) {
  try {
    const found = readImportFile(file).map((raw) => ({ raw, thread: parseThread(raw) }));
    if (found.length === 0) {
      skipped.push(file);
      warn(job, `Skipped ${file}: it holds no Perplexity thread.`);
    }
    if (found.some(({ thread }) => !thread.uuid))
      failures.push({ id: file, title: '', reason: 'a thread in it has no id' });
    return found.filter(({ thread }) => thread.uuid);
  } catch (error) {
    if (!(error instanceof UnreadableFileError)) throw error;
    failures.push({ id: file, title: '', reason: error.message });
    warn(job, `Skipped ${file}: ${error.message.replace(/\.$/, '')}.`);
    return [];
  }
}

/** Undefined when the archive already has everything that this copy holds. */
async function mergeCopy(
  locked: LockedThread,
  raw: RawThread,
  thread: Thread,
  owner: string,
): Promise<Written | undefined> {
  const stored = locked.read();
  const store = (copy: RawThread, parsed: Thread) =>
    locked.store({ uuid: thread.uuid, owner, raw: copy, thread: parsed, asOf: parsed.updatedAt ?? 0 });
  if (!stored) return store(raw, thread);

  const storedRaw = readRaw(stored.folder);
  const tellsMore = () => findSuperseded(stored.current, [thread]).length > 0;
  const pair = pairReplies(storedRaw, raw);
  if (pair && stored.thread.turns.length === thread.turns.length && !tellsMore())
    return store(pair, parseThread(pair));
  if (shouldReplace(measure(raw, thread), measure(storedRaw, stored.thread), tellsMore))
    return store(raw, thread);
  if (stored.record.pending === 'writing' && stored.record.origin === 'import')
    return store(storedRaw, stored.current);
  // A lesser copy can still be the only one of an answer that has since been rewritten.
  if (!tellsMore()) return undefined;
  const written = await locked.revise((current) => locked.keepIfItSaysMore(current, raw, thread));
  return written.change === 'unchanged' ? undefined : written;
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

function countUnfetched({ stored: { thread, files } }: Written): number {
  return thread.files.filter((file) => file.content.kind === 'link' && 'missing' in files.locate(file))
    .length;
}
