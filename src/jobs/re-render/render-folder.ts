/** The work of `re-render` on some folders. It runs on every core. */
import { Archive } from '../../archive/archive.ts';
import { withSummary } from '../../archive/folder/arrival.ts';
import { readStoredThread } from '../../archive/folder/stored-thread.ts';
import { writeThreadRecord } from '../../archive/folder/thread-record.ts';
import { MANIFEST, THREAD_JSON, toJson } from '../../archive/layout.ts';
import type { Changes } from '../../archive/markdown/generated-files.ts';
import { renewMarkdown } from '../../archive/markdown/thread-markdown.ts';
import { logChange } from '../../archive/state/change-log.ts';
import { AppError, describeError, errorCode } from '../../base/errors.ts';
import type { Surprise } from '../../thread/model.ts';
import type { FolderTask } from '../loops/folders.ts';

const DISK_FAULTS = new Set(['ENOSPC', 'EDQUOT', 'EROFS', 'EFBIG']);

export interface RenderOptions {
  dryRun?: boolean | undefined;
  threadJson?: boolean | undefined;
}

export type FolderOutcome = { folder: string } & ((Changes & { surprises: Surprise[] }) | { damage: string });

type RenderTask = FolderTask & RenderOptions;

/** The caller holds the threads' locks. */
export function renderFolders({ root, stateFolder, folders, ...options }: RenderTask): FolderOutcome[] {
  const archive = new Archive(root, stateFolder);
  return folders.map((folder) => renderFolder(archive, folder, options));
}

function renderFolder(
  archive: Archive,
  folder: string,
  { dryRun = false, threadJson }: RenderOptions,
): FolderOutcome {
  try {
    const stored = readStoredThread(archive.path(folder));
    if (stored.files.lostTrackOf(stored.thread.files))
      return { folder, damage: `${MANIFEST} is missing or damaged` };
    const before = toJson(stored.record);
    const changes = renewMarkdown(stored, { dryRun, resetEdits: true });
    const record = threadJson ? withSummary(stored.record, stored.thread) : stored.record;
    if (toJson(record) !== toJson(stored.record)) changes.changed.push(THREAD_JSON);
    if (!dryRun && toJson(record) !== before) writeThreadRecord(stored.folder, record);
    if (!dryRun && changes.changed.length > 0) logChange(archive, folder);
    return { folder, ...changes, surprises: stored.thread.surprises };
  } catch (error) {
    // A disk that is full or read-only would fail every other thread too.
    if (DISK_FAULTS.has(errorCode(error) ?? '')) throw new AppError(describeError(error));
    return { folder, damage: describeError(error) };
  }
}
