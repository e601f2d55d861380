/** How long a file host has asked us to stay away, kept for other processes and later runs. */
import { join } from 'node:path';
import { readJson, writeAtomically } from '../base/files.ts';
import { asNumber, asObject, asString } from '../base/json.ts';
import { MAX_STAY_AWAY } from './rules.ts';

export interface HostNote {
  /** Both are dates, in milliseconds since 1970. */
  from: number;
  until: number;
  cause: string;
  /** The wait is too long for a run to sit out, so downloads from the host are put off. */
  isRest: boolean;
}

/** Undefined when no note is in force. One dated in the future means a wrong clock, and is ignored. */
export function readHostNote(stateFolder: string, host: string, now: number): HostNote | undefined {
  const stored = asObject(readJson(notePath(stateFolder, host)));
  const from = asNumber(stored.from) ?? 0;
  const until = Math.min(asNumber(stored.until) ?? 0, from + MAX_STAY_AWAY);
  if (now < from || now >= until) return undefined;
  return { from, until, cause: asString(stored.cause), isRest: stored.isRest === true };
}

/** Does not replace a note that lasts longer. */
export function writeHostNote(stateFolder: string, host: string, note: HostNote): void {
  if ((readHostNote(stateFolder, host, note.from)?.until ?? 0) >= note.until) return;
  writeAtomically(notePath(stateFolder, host), JSON.stringify(note), { unlocked: true });
}

function notePath(stateFolder: string, host: string): string {
  return join(stateFolder, 'file-hosts', `${encodeURIComponent(host).slice(-200)}.json`);
}
