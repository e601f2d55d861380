/**
 * What the machines that share an archive tell each other, in `index/machines/`, since a lock holds on one machine
 * only. Each notice is a file that one machine writes, so a synced drive or git has no conflict to report.
 */
import { listNames, readJson, removeFile, writeIfChanged } from '../../base/files.ts';
import { asObject, asString, type JsonObject } from '../../base/json.ts';
import { machineId, machineName } from '../../base/machine.ts';
import { oneLine } from '../../base/text.ts';
import { parseInstant, timestamp } from '../../base/time.ts';
import type { Archive } from '../archive.ts';
import { MACHINES, toJson } from '../layout.ts';

const FILE_NAME = /^([0-9a-f]{8})\.(job|sync)(?:-[0-9a-f]+)?\.json$/;
const NAME_LENGTH = 64;

/** The daily job, or a running sync of the account with that hash. */
type Subject = 'job' | `sync-${string}`;

export interface MachineNotice {
  path: string;
  machineId: string;
  machineName: string;
  /** By that machine's clock, which may be wrong. 0 when the file cannot be read. */
  renewedAt: number;
  details: JsonObject;
}

export function postNotice(archive: Archive, subject: Subject, details: JsonObject): void {
  const notice = { machine: machineName(), renewed_at: timestamp(), ...details };
  writeIfChanged(ownPath(archive, subject), toJson(notice), { unlocked: subject === 'job' });
}

export function withdrawNotice(archive: Archive, subject: Subject): void {
  removeFile(ownPath(archive, subject));
}

export function noticesOfOthers(archive: Archive, kind: 'job' | 'sync'): MachineNotice[] {
  return listNames(archive.path(MACHINES)).flatMap((name) => {
    const [, id, kindOfFile] = FILE_NAME.exec(name) ?? [];
    if (!id || kindOfFile !== kind || id === machineId()) return [];
    const path = archive.path(MACHINES, name);
    const { machine, renewed_at, ...details } = asObject(readJson(path));
    return {
      path,
      machineId: id,
      machineName: oneLine(asString(machine), NAME_LENGTH) || id,
      renewedAt: parseInstant(renewed_at) ?? 0,
      details,
    };
  });
}

/** A time in the future counts no longer than one in the past, so a wrong clock cannot keep a notice alive. */
export function wasRenewedWithin({ renewedAt }: MachineNotice, duration: number): boolean {
  return Math.abs(Date.now() - renewedAt) < duration;
}

function ownPath(archive: Archive, subject: Subject): string {
  return archive.path(MACHINES, `${machineId()}.${subject}.json`);
}
