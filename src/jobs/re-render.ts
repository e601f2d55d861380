/** Rebuilds the Markdown of the whole archive from its raw files. Offline. */
import { existsSync } from 'node:fs';
import { type Archive, lockGroup } from '../archive/archive.ts';
import { listThreadFolders, uuidPrefixOf } from '../archive/folders.ts';
import { RAW_FILES, THREAD_JSON } from '../archive/layout.ts';
import { readThreadRecord } from '../archive/thread-record.ts';
import { AppError } from '../base/errors.ts';
import { inChunks, WorkerPool } from '../base/worker-pool.ts';
import { breathe, type JobResult, type OfflineJob, warn } from './job.ts';
import { type FolderOutcome, type RenderOptions, type RenderTask, renderFolders } from './render-folder.ts';
import { Tally } from './tally.ts';

/** Below this, starting the workers takes longer than they save. */
const WORTH_WORKERS = 400;
const FOLDERS_PER_TASK = 16;
/** A sync that needs a thread's lock waits for no more than this many folders. */
const FOLDERS_PER_LOCK = 1024;

export interface ReRenderResult extends JobResult {
  tally: Tally;
  /** The files that changed, or in a dry run would, relative to the root. */
  changed: string[];
}

export async function reRender(
  job: OfflineJob,
  options: RenderOptions & { limit?: number | undefined },
): Promise<ReRenderResult> {
  const { archive, signal } = job;
  const { dryRun, threadJson } = options;
  const folders = threadFolders(archive)
    .sort()
    .slice(0, options.limit || undefined);
  if (!existsSync(archive.root)) throw new AppError(`There is no archive at ${archive.root}.`);
  if (!dryRun) archive.prepareForWriting();

  const result: ReRenderResult = { tally: new Tally(), changed: [], failures: [] };
  let done = 0;
  const collect = (outcomes: FolderOutcome[]) => {
    for (const outcome of outcomes) record(job, result, outcome);
    done += outcomes.length;
    job.report({ type: 'progress', label: 'Rendering', done, total: folders.length });
    signal.throwIfAborted();
  };

  const pool =
    folders.length >= WORTH_WORKERS
      ? new WorkerPool<RenderTask, FolderOutcome[]>('render-worker')
      : undefined;
  const common = { root: archive.root, stateFolder: archive.stateFolder, dryRun, threadJson };
  const render = async (share: string[]) => {
    const tasks = inChunks(share, FOLDERS_PER_TASK).map((some) => ({ ...common, folders: some }));
    if (pool) return pool.run(tasks, collect);
    for (const task of tasks) collect(renderFolders(task));
    await breathe(signal);
  };
  try {
    for (const [group, members] of byLockGroup(archive, folders)) {
      for (const share of inChunks(members, FOLDERS_PER_LOCK))
        await archive.withThreadLock(group, () => render(share), signal);
    }
  } catch (error) {
    result.stoppedBy = error;
  } finally {
    await pool?.close();
  }
  result.changed.sort();
  return result;
}

/** Leaves out what people keep beside the threads. */
function threadFolders(archive: Archive): string[] {
  const holdsThread = (folder: string) =>
    [THREAD_JSON, RAW_FILES.plain].some((name) => existsSync(archive.path(folder, name)));
  return listThreadFolders(archive).filter((folder) => uuidPrefixOf(folder) || holdsThread(folder));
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

function record(job: OfflineJob, { tally, changed, failures }: ReRenderResult, outcome: FolderOutcome): void {
  const path = job.archive.path(outcome.folder);
  if ('damage' in outcome) {
    failures.push({ id: path, title: '', reason: outcome.damage });
    warn(job, `Cannot render ${path}: ${outcome.damage}`);
    return;
  }
  tally[outcome.changed.length > 0 ? 'updated' : 'unchanged']++;
  tally.addSurprises(path, outcome.surprises);
  tally.addKeptEdits(job, path, outcome.keptEdits);
  for (const file of outcome.changed) changed.push(`${outcome.folder}/${file}`);
}
