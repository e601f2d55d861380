/** What is wrong in `index/`. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  listNames,
  readJsonObject,
  readText,
  removeFile,
  setAsideDamaged,
  writeAtomically,
} from '../../base/files.ts';
import { asObject, isObject } from '../../base/json.ts';
import { oneLine } from '../../base/text.ts';
import { IndexTable } from '../account/index-table.ts';
import { type Library, listedAccounts, readIntactLibrary } from '../account/library.ts';
import { spaceRecords } from '../account/space-records.ts';
import type { Archive } from '../archive.ts';
import { BATCH_STATE, INDEX } from '../layout.ts';
import { firstFreeName } from '../names.ts';
import type { Catalog } from '../state/catalog.ts';
import { isBeingWritten } from '../state/run-progress.ts';
import type { ThreadState } from '../state/thread-state.ts';
import type { Damage } from '../store/problem.ts';

const TABLE = /^(?:space_meta|raw_files|credit_usage_.+)\.json$/;
const PYTHON_LOGIN = 'python-tool-cookies.json';
const LOGINS = ['index/.cookies.json', 'index/.cookies.json.tmp'];

export interface StateFinding extends Damage {
  /** The thread whose folder is gone. */
  lost?: string;
}

/** `catalog` has read every folder, so wherever the file differs from it, the file is wrong. */
export function checkState({ archive, states }: Catalog): StateFinding[] {
  const finding = (problem: string): Damage => ({ kind: 'state', path: BATCH_STATE, problem });
  // A running sync saves the state only every few seconds.
  const mayLag = isBeingWritten(archive);
  const isMissing = !existsSync(archive.path(BATCH_STATE));
  const stored = readJsonObject(archive.path(BATCH_STATE), { anyCodePage: true });
  if (!stored) return [finding('is damaged')];
  if (isMissing && !mayLag) return states.size > 0 ? [finding('is missing')] : [];

  return [...states].flatMap(([uuid, state]): StateFinding[] => {
    const thread = `"${oneLine(state.title ?? '')}" (${uuid})`;
    if (!state.copy)
      return state.status === 'ok' ? [{ ...finding(`has ${thread}, whose folder is gone`), lost: uuid }] : [];
    if (mayLag || agrees(stored[uuid], state)) return [];
    return [finding(uuid in stored ? `disagrees with the folder of ${thread}` : `lacks ${thread}`)];
  });
}

/** The Python tool's records have no summary of the folder to be wrong about. */
function agrees(stored: unknown, actual: ThreadState): boolean {
  if (!isObject(stored)) return false;
  const essence = (state: unknown) => {
    const { status, lastUpdated, copy } = asObject(state);
    // Version 0.1.0 also kept this key here.
    return JSON.stringify([status, lastUpdated, { ...asObject(copy), retry_files_at: undefined }]);
  };
  return !stored.copy || essence(stored) === essence(actual);
}

export function checkLibraries(archive: Archive): { libraries: Library[]; findings: Damage[] } {
  const findings: Damage[] = [];
  const libraries = listedAccounts(archive).flatMap((account) => {
    const path = `index/library_${account}.json`;
    const noteDamage = () => findings.push({ kind: 'library', path, problem: 'is damaged' });
    return readIntactLibrary(archive, account, noteDamage) ?? [];
  });
  return { libraries, findings };
}

export function checkTables(archive: Archive): Damage[] {
  return listNames(archive.path(INDEX))
    .filter((name) => TABLE.test(name) && new IndexTable(archive, archive.path(INDEX, name)).isDamaged())
    .map((name) => ({ kind: 'table', path: `index/${name}`, problem: 'is damaged' }));
}

/** Spaces come back with the next sync. Credits are fetched only on request, so nothing is queued for them. */
export function setTableAside(archive: Archive, path: string): 'queued' | 'repaired' {
  setAsideDamaged(archive.path(path));
  return archive.path(path) === spaceRecords(archive).path ? 'queued' : 'repaired';
}

export function checkLogins(archive: Archive): Damage[] {
  const problem = 'holds a login, which anyone with a copy of the archive could use';
  const present = LOGINS.filter((path) => existsSync(archive.path(path)));
  return present.map((path) => ({ kind: 'login', path, problem }));
}

/** Returns where the file is now. */
export function moveLoginOut(archive: Archive, path: string): string {
  const target = firstFreeName(join(archive.stateFolder, PYTHON_LOGIN), (path) => !existsSync(path));
  writeAtomically(target, readText(archive.path(path)) ?? '', { durable: true });
  removeFile(archive.path(path));
  return target;
}
