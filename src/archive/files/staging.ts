/** Where downloads and imported folders wait that are made without their threads' locks. */
import { mkdtempSync } from 'node:fs';
import { listNames, makeFolder, removeFolder } from '../../base/files.ts';
import { isRunning } from '../../base/lock.ts';
import type { Archive } from '../archive.ts';
import { INDEX } from '../layout.ts';

/** Removes the folder afterwards, and with it those that killed runs have left. */
export async function withStagingFolder(
  archive: Archive,
  work: (folder: string) => Promise<void>,
): Promise<void> {
  makeFolder(archive.path(INDEX));
  const own = mkdtempSync(archive.path(INDEX, `.downloads-${process.pid}-`));
  try {
    await work(own);
  } finally {
    for (const name of listNames(archive.path(INDEX))) {
      const pid = Number(/^\.downloads-(\d+)/.exec(name)?.[1]);
      if (archive.path(INDEX, name) === own || (pid && !isRunning(pid)))
        removeFolder(archive.path(INDEX, name));
    }
  }
}
