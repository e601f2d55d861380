/** `sync-space`: a move to another space changes no thread's time, so it is copied from the libraries. Offline. */
import { readSyncRecord } from '../../archive/account/sync-record.ts';
import { readThreadRecord, type ThreadRecord } from '../../archive/folder/thread-record.ts';
import { parseInstant, SECOND } from '../../base/time.ts';
import type { Space } from '../../thread/model.ts';
import type { JobResult, OfflineJob } from '../job.ts';
import { runOffline } from '../loops/offline.ts';
import { readLibraries } from '../records.ts';
import { announceKeptEdits } from '../tally.ts';

export interface Moves extends JobResult {
  moved: { uuid: string; title: string; from: string | null; to: string | null }[];
  keptEdits: string[];
}

export async function applyMoves(job: OfflineJob): Promise<Moves> {
  const { moved, keptEdits }: Omit<Moves, 'failures'> = { moved: [], keptEdits: [] };
  const loop = await runOffline(
    job,
    'Comparing spaces',
    [...listedSpaces(job)],
    async ([uuid, { space, listedAt }]) => {
      const folder = job.catalog.folderOf(uuid);
      const record = folder && readThreadRecord(folder);
      if (!record || isSameSpace(record.space, space) || exportedAfter(record, listedAt)) return;
      const kept = await job.writer.exclusively(uuid, (thread) => thread.setKeys({ space }));
      keptEdits.push(...announceKeptEdits(job, folder, kept));
      moved.push({ uuid, title: record.title, from: record.space?.slug ?? null, to: space?.slug ?? null });
    },
  );
  return { ...loop, moved, keptEdits };
}

/** Where two accounts list a thread, the one that fetched it counts. */
function listedSpaces(job: OfflineJob) {
  const { states } = job.catalog;
  const listed = new Map<string, { space: Space | null; listedAt: number | undefined }>();
  for (const { account, threads } of readLibraries(job)) {
    const listedAt = parseInstant(readSyncRecord(job.archive, account).extracted_at);
    for (const { entryUUID: uuid, space } of threads) {
      if (!listed.has(uuid) || states.get(uuid)?.copy?.via === account) listed.set(uuid, { space, listedAt });
    }
  }
  return listed;
}

function isSameSpace(left: Space | null, right: Space | null): boolean {
  return left?.slug === right?.slug && left?.title === right?.title && left?.uuid === right?.uuid;
}

/** A single `export` takes the space from the reply, which then knows better than the older listing. */
function exportedAfter({ row, as_of }: ThreadRecord, listedAt = Number.POSITIVE_INFINITY): boolean {
  return !row && (parseInstant(as_of) ?? 0) >= listedAt + SECOND;
}
