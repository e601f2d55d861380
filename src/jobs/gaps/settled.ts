/**
 * Most runs find nothing to do. When all of an account's gaps are final, they are noted with the versions of the
 * files that they follow from, so that the next run, while those are the same, need not read every thread's state.
 */
import { join } from 'node:path';
import { libraryPath, listedAccounts } from '../../archive/account/library.ts';
import type { Archive } from '../../archive/archive.ts';
import { type Folders, findFolders, haveChanged } from '../../archive/folder/find-folders.ts';
import { Inspections, inspectionsPath } from '../../archive/inspection/inspections.ts';
import { BATCH_STATE, JOURNALS, MARKDOWN_REVISION } from '../../archive/layout.ts';
import { listNames, readJson, writeIfChanged } from '../../base/files.ts';
import { shortHash, versionOfFiles } from '../../base/hash.ts';
import { isObject } from '../../base/json.ts';
import type { Gap } from './gap.ts';

export interface Settled {
  /** How many of the library's threads are archived and current. */
  threads: number;
  gaps: Gap[];
}

interface Note extends Settled {
  parents: Folders['parents'];
  versions: string | undefined;
}

/** Undefined unless it is known that there is nothing to fetch or mend for the account's threads. */
export function readSettled(archive: Archive, account: string): Settled | undefined {
  const json = readJson(notePath(archive, account));
  const note = isObject(json) && isObject(json.parents) ? (json as unknown as Note) : undefined;
  const stands =
    note?.versions && note.versions === versionsOf(archive) && !haveChanged(archive, note.parents);
  return stands && new Inspections(archive).areAllCurrent ? note : undefined;
}

/** `find` works from the files as they are now, and gives undefined when there is still something to do. */
export async function noteIfSettled(
  archive: Archive,
  account: string,
  find: () => Promise<Settled | undefined>,
) {
  const { parents } = findFolders(archive);
  const before = sourceVersions(archive);
  const settled = await find();
  if (!settled || before !== sourceVersions(archive)) return;
  const note: Note = { ...settled, parents, versions: versionsOf(archive) };
  writeIfChanged(notePath(archive, account), JSON.stringify(note), { unlocked: true });
}

/** Undefined while a write is under way or was cut short, when the state may be wrong. */
function versionsOf(archive: Archive): string | undefined {
  if (listNames(archive.path(JOURNALS)).length > 0) return undefined;
  return `${MARKDOWN_REVISION} ${sourceVersions(archive)} ${versionOfFiles([inspectionsPath(archive)])}`;
}

function sourceVersions(archive: Archive): string {
  return versionOfFiles([
    ...listedAccounts(archive).map((account) => libraryPath(archive, account)),
    archive.path(BATCH_STATE),
  ]);
}

function notePath(archive: Archive, account: string): string {
  return join(archive.stateFolder, 'settled', `${archive.id}-${shortHash(account)}`);
}
