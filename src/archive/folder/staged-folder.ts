/**
 * A new thread's folder, written whole in a hidden place and then moved into the archive by one rename. That
 * needs no lock while it is written, a kill leaves no half of one, and many can be synced to disk together.
 */
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { writingInto } from '../../base/files.ts';
import type { Surprise } from '../../thread/model.ts';
import { countUnfetched } from '../files/saved-files.ts';
import type { Arrival } from './arrival.ts';
import { folderNameFor } from './arrival.ts';
import { withOriginal, withReplies } from './changes.ts';
import type { FolderName } from './find-folders.ts';
import type { Original } from './originals.ts';
import { writeThread } from './write-thread.ts';

const SYNCS_AT_ONCE = 16;

/** It can pass between worker threads. */
export interface StagedFolder {
  path: string;
  /** What cannot be made again, relative to `path`. */
  backing: string[];
  name: Omit<FolderName, 'owner'>;
  author: string | undefined;
  isAnswering: boolean;
  savedFiles: number;
  linkedFiles: number;
  surprises: Surprise[];
}

/** Without an `original`, the arrival's replies are the record. */
export async function stageFolder(
  path: string,
  arrival: Omit<Arrival, 'owner'>,
  original?: Original,
): Promise<StagedFolder> {
  const { uuid, thread } = arrival;
  const change = original
    ? withOriginal(uuid, original, thread.space)
    : withReplies({ ...arrival, owner: '' }, { before: undefined, record: undefined });
  const { stored, savedFiles } = await writingInto(path, () => writeThread(path, change));
  return {
    path,
    backing: Object.keys(stored.record.raw_files ?? {}),
    name: folderNameFor(arrival),
    author: thread.author,
    isAnswering: !thread.finished,
    savedFiles,
    linkedFiles: countUnfetched(stored),
    surprises: thread.surprises,
  };
}

/** Makes their backing files survive a power cut. Call it before the folders are moved in. */
export async function syncStaged(folders: StagedFolder[]): Promise<void> {
  const paths = folders.flatMap(({ path, backing }) => [
    ...backing.map((name) => [join(path, name), 'r+'] as const),
    // Windows neither needs nor allows it for a folder.
    ...(process.platform === 'win32' ? [] : [path, ...subfoldersOf(path, backing)]).map(
      (folder) => [folder, 'r'] as const,
    ),
  ]);
  const queue = paths.values();
  const drain = async () => {
    for (const [path, flags] of queue) {
      const file = await open(path, flags);
      await file.sync().finally(() => file.close());
    }
  };
  await Promise.all(Array.from({ length: SYNCS_AT_ONCE }, drain));
}

function subfoldersOf(path: string, names: string[]): string[] {
  return [...new Set(names.map(dirname))].filter((name) => name !== '.').map((name) => join(path, name));
}
