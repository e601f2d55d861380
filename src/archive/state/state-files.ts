/**
 * Where the threads' states are stored. `batch_state.json` has them all, and may be deleted. That a thread was
 * purged or deleted before it had a folder cannot be rebuilt from the folders, so `gone_threads.json` keeps that.
 */
import { readJsonObject, removeFile, setAsideDamaged, writeIfChanged } from '../../base/files.ts';
import { isObject } from '../../base/json.ts';
import type { Archive } from '../archive.ts';
import { BATCH_STATE, GONE_THREADS, toJson } from '../layout.ts';
import { type Stamp, stampFiles } from '../store/cache.ts';
import { isGone, type ThreadState, verdictTime } from './thread-state.ts';

export interface StoredStates {
  states: Map<string, ThreadState>;
  /** The absolute paths of the files that cannot be read. */
  damaged: string[];
  /** One of the two files lacks something that the other has. */
  disagree: boolean;
}

export function stampStates(archive: Archive): Stamp {
  return stampFiles(archive.root, [BATCH_STATE, GONE_THREADS]);
}

export function readStates(archive: Archive): StoredStates {
  const damaged: string[] = [];
  const read = (path: string) => {
    const stored = readJsonObject(path, { anyCodePage: true });
    if (!stored) damaged.push(path);
    const states = new Map<string, ThreadState>();
    for (const uuid in stored) if (isObject(stored[uuid])) states.set(uuid, stored[uuid] as ThreadState);
    return states;
  };
  const states = read(archive.path(BATCH_STATE));
  const gone = read(archive.path(GONE_THREADS));
  let disagree = false;
  states.forEach((state, uuid) => {
    disagree ||= isGoneWithoutFolder(state) !== gone.has(uuid);
  });
  for (const [uuid, state] of gone) {
    const known = states.get(uuid);
    if (known && (known.copy || (verdictTime(known) ?? 0) >= (verdictTime(state) ?? 0))) continue;
    states.set(uuid, state);
    disagree = true;
  }
  return { states, damaged, disagree };
}

/** The caller holds the index lock. */
export function writeStates(archive: Archive, { states, damaged }: Omit<StoredStates, 'disagree'>): void {
  for (const path of damaged) setAsideDamaged(path);
  const gone = [...states].filter(([, state]) => isGoneWithoutFolder(state));
  const gonePath = archive.path(GONE_THREADS);
  if (gone.length > 0) writeIfChanged(gonePath, toJson(Object.fromEntries(gone)), { durable: true });
  else removeFile(gonePath);
  writeIfChanged(archive.path(BATCH_STATE), toJson(Object.fromEntries(states)));
}

function isGoneWithoutFolder(state: ThreadState): boolean {
  return !state.copy && isGone(state);
}
