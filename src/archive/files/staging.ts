/** Where downloads and imported folders wait that are made without their threads' locks. */
import { mkdtempSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { listNames, makeFolder, removeFolder } from '../../base/files.ts';
import { isRunning } from '../../base/lock.ts';
import { machineId } from '../../base/machine.ts';
import { DAY } from '../../base/time.ts';
import type { Archive } from '../archive.ts';
import { INDEX } from '../layout.ts';

/** Version 0.2.0 judges every `.downloads-<pid>` by its own machine's processes, so no digit follows the dash. */
const PREFIX = '.downloads-';
const OWNER = /^\.downloads-on-([0-9a-f]+)-(\d+)-/;
const ABANDONED_AFTER = 7 * DAY;

/** Removes the folder afterwards, and with it those that killed runs have left. */
export async function withStagingFolder(
  archive: Archive,
  work: (folder: string) => Promise<void>,
): Promise<void> {
  makeFolder(archive.path(INDEX));
  const own = mkdtempSync(archive.path(INDEX, `${PREFIX}on-${machineId()}-${process.pid}-`));
  try {
    await work(own);
  } finally {
    const names = listNames(archive.path(INDEX)).filter((name) => name.startsWith(PREFIX));
    for (const path of names.map((name) => archive.path(INDEX, name)))
      if (path === own || isAbandoned(path)) removeFolder(path);
  }
}

/** A process number means nothing on another machine. */
function isAbandoned(folder: string): boolean {
  const [, machine, pid] = OWNER.exec(basename(folder)) ?? [];
  if (machine === machineId()) return !isRunning(Number(pid));
  const stats = statSync(folder, { throwIfNoEntry: false });
  return stats !== undefined && Date.now() - stats.mtimeMs > ABANDONED_AFTER;
}
