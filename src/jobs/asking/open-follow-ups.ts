/** A thread may not show a follow-up at once. A note keeps `wait` from taking the answer before it. */
import { join } from 'node:path';
import { readJson, removeFile, writeAtomically } from '../../base/files.ts';
import { asNumber, asObject } from '../../base/json.ts';
import { HOUR } from '../../base/time.ts';
import { userFolders } from '../../base/user-folders.ts';
import type { OnlineJob } from '../job.ts';

/** A turn that has not shown by then was lost or removed. */
const NOTE_LIFETIME = HOUR;

function notePath(uuid: string): string {
  return join(userFolders().state, 'follow-ups', `${uuid}.json`);
}

export function noteFollowUp(job: OnlineJob, uuid: string, earlierTurns: number): void {
  const note = JSON.stringify({ earlierTurns, until: job.clock.now() + NOTE_LIFETIME });
  writeAtomically(notePath(uuid), note, { unlocked: true });
}

/** How many turns come before a follow-up whose answer is still to be collected; 0 without one. */
export function turnsBeforeFollowUp(job: OnlineJob, uuid: string): number {
  const { earlierTurns, until } = asObject(readJson(notePath(uuid)));
  return job.clock.now() < (asNumber(until) ?? 0) ? (asNumber(earlierTurns) ?? 0) : 0;
}

export function forgetFollowUp(uuid: string): void {
  removeFile(notePath(uuid));
}
