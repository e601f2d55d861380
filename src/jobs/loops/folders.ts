/** Offline work on every thread folder: under the threads' locks, and on every core when that pays. */
import { type Archive, lockGroup } from '../../archive/archive.ts';
import { uuidPrefixOf } from '../../archive/folder/find-folders.ts';
import { readThreadRecord } from '../../archive/folder/thread-record.ts';
import { inChunks, WORTH_WORKERS, type WorkerName, WorkerPool } from '../../base/worker-pool.ts';
import { breathe, type OfflineJob } from '../job.ts';

const MOST_FOLDERS_PER_TASK = 64;
/** Of the folders that are left, so that all workers finish together. */
const SHARE_PER_TASK = 1 / 4;
/** A sync that needs a thread's lock waits for no more than this many folders. */
const FOLDERS_PER_LOCK = 1024;

export interface FolderTask {
  root: string;
  stateFolder: string;
  /** Relative to the root. */
  folders: string[];
}

export interface Sweep<Options, Outcome> {
  label: string;
  folders: string[];
  options: Options;
  work(task: FolderTask & Options): Outcome[] | Promise<Outcome[]>;
  /** The worker that serves `work`. */
  worker: WorkerName;
  /** It takes no lock, so it never waits for a thread that is being written. */
  readOnly?: boolean;
  /** Called in no particular order. */
  onOutcome(outcome: Outcome): void;
}

export async function sweepFolders<Options, Outcome>(
  { archive, report, signal }: OfflineJob,
  { label, folders, options, work, worker, readOnly, onOutcome }: Sweep<Options, Outcome>,
): Promise<void> {
  let done = 0;
  const collect = (outcomes: Outcome[]) => {
    for (const outcome of outcomes) onOutcome(outcome);
    done += outcomes.length;
    report({ type: 'progress', label, done, total: folders.length });
    signal.throwIfAborted();
  };

  const pool =
    folders.length >= WORTH_WORKERS ? new WorkerPool<FolderTask & Options, Outcome[]>(worker) : undefined;
  const common = { ...options, root: archive.root, stateFolder: archive.stateFolder };
  const sweep = async (share: string[]) => {
    const tasks = inShrinkingChunks(share).map((some) => ({ ...common, folders: some }));
    if (pool) return pool.run(tasks, collect);
    for (const task of tasks) {
      collect(await work(task));
      await breathe(signal);
    }
  };
  try {
    if (readOnly) return await sweep(folders);
    for (const [group, members] of byLockGroup(archive, folders)) {
      for (const share of inChunks(members, FOLDERS_PER_LOCK))
        await archive.withThreadLock(group, () => sweep(share), signal);
    }
  } finally {
    await pool?.close();
  }
}

function inShrinkingChunks(folders: string[]): string[][] {
  const left = [...folders];
  const chunks: string[][] = [];
  while (left.length > 0)
    chunks.push(left.splice(0, Math.min(Math.ceil(left.length * SHARE_PER_TASK), MOST_FOLDERS_PER_TASK)));
  return chunks;
}

function byLockGroup(archive: Archive, folders: string[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const folder of folders) {
    const group = lockGroup(uuidPrefixOf(folder) || (readThreadRecord(archive.path(folder))?.web_uuid ?? ''));
    const members = groups.get(group) ?? [];
    groups.set(group, members);
    members.push(folder);
  }
  return groups;
}
