/** The loop of every offline job: it shows progress, lets an interruption in, and saves the state however it ends. */
import { lockGroup } from '../../archive/archive.ts';
import { uuidPrefixOf } from '../../archive/folder/find-folders.ts';
import { readThreadRecord } from '../../archive/folder/thread-record.ts';
import { yieldToEventLoop } from '../../base/time.ts';
import { type Task, WorkerPool } from '../../base/worker-pool.ts';
import type { JobResult, OfflineJob } from '../job.ts';

/** A sync that needs a thread's lock waits for no more than this many folders. */
const FOLDERS_PER_LOCK = 1024;

/** One item after another. An error ends the loop, and is the result's `stoppedBy`. */
export async function runOffline<Item>(
  { catalog, report, signal }: OfflineJob,
  label: string,
  items: Item[],
  work: (item: Item) => unknown,
  { readOnly }: { readOnly?: boolean | undefined } = {},
): Promise<JobResult> {
  const result: JobResult = { failures: [] };
  try {
    for (const [done, item] of items.entries()) {
      await yieldToEventLoop(signal);
      report({ type: 'progress', label, done, total: items.length });
      await work(item);
      if (!readOnly) await catalog.checkpoint();
    }
  } catch (error) {
    result.stoppedBy = error;
  }
  if (!readOnly) await catalog.save();
  return result;
}

interface FolderWork<Shared, Outcome> {
  label: string;
  /** Relative to the root. */
  folders: string[];
  task: Task<Shared, Outcome>;
  shared: Shared;
  /** It takes no lock, so it never waits for a thread that is being written. */
  readOnly?: boolean;
  onOneCore?: boolean | undefined;
  /** Called in no particular order. */
  onOutcome(outcome: Outcome): void;
}

/** For work on each folder that needs no catalog, and so can go on every core. */
export async function runOnEveryCore<Shared, Outcome>(
  job: OfflineJob,
  { label, folders, task, shared, readOnly, onOneCore, onOutcome }: FolderWork<Shared, Outcome>,
): Promise<void> {
  const { archive, report, signal } = job;
  const pool = new WorkerPool(task, shared, onOneCore ? 0 : folders.length);
  let done = 0;
  const run = (some: string[]) =>
    pool.run(some, signal, (outcomes) => {
      for (const outcome of outcomes) onOutcome(outcome);
      done += outcomes.length;
      report({ type: 'progress', label, done, total: folders.length });
    });
  try {
    if (readOnly) return await run(folders);
    for (const [group, members] of byLockGroup(job, folders)) {
      while (members.length > 0)
        await archive.withThreadLock(group, () => run(members.splice(0, FOLDERS_PER_LOCK)), signal);
    }
  } finally {
    await pool.close();
  }
}

function byLockGroup({ archive, catalog }: OfflineJob, folders: string[]): Map<string, string[]> {
  // A folder that began as a partial import may be named after another id than its thread has now.
  const uuids = new Map([...catalog.states].map(([uuid, { copy }]) => [copy?.folder, uuid]));
  const groups = new Map<string, string[]>();
  for (const folder of folders) {
    const group = lockGroup(
      uuids.get(folder) || uuidPrefixOf(folder) || (readThreadRecord(archive.path(folder))?.web_uuid ?? ''),
    );
    const members = groups.get(group) ?? [];
    groups.set(group, members);
    members.push(folder);
  }
  return groups;
}
