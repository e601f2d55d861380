import type { Archive } from '../../archive/archive.ts';
import { findFolders } from '../../archive/folder/find-folders.ts';
import { Inspections, inspectionsVersion } from '../../archive/inspection/inspections.ts';
import { JOURNALS } from '../../archive/layout.ts';
import { type Fingerprint, isUnchangedSince, takeFingerprint } from '../../archive/state/fingerprint.ts';
import { listNames, readJson, writeIfChanged } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import type { Gap } from './gap.ts';

export interface Settled {
  /** How many of the library's threads are archived and current. */
  threads: number;
  gaps: Gap[];
}

interface Note extends Settled {
  fingerprint: Fingerprint;
  inspections: string;
}

/** Undefined unless it is known that there is nothing to fetch or mend for the account's threads. */
export function readSettled(archive: Archive, account: string): Settled | undefined {
  const note = readJson(notePath(archive, account)) as Note | undefined;
  // While a write is under way or was cut short, the state may be wrong.
  if (note?.inspections !== inspectionsVersion(archive) || listNames(archive.path(JOURNALS)).length > 0)
    return undefined;
  return isUnchangedSince(archive, note.fingerprint) && new Inspections(archive).areAllCurrent
    ? note
    : undefined;
}

/** `find` works from the files as they are now, and gives undefined when there is still something to do. */
export async function noteIfSettled(
  archive: Archive,
  account: string,
  find: () => Promise<Settled | undefined>,
) {
  const fingerprint = takeFingerprint(archive, findFolders(archive).parents);
  const settled = await find();
  if (!settled) return;
  const note: Note = { ...settled, fingerprint, inspections: inspectionsVersion(archive) };
  writeIfChanged(notePath(archive, account), JSON.stringify(note), { unlocked: true });
}

function notePath(archive: Archive, account: string): string {
  return archive.stateFile('settled', `-${shortHash(account)}`);
}
