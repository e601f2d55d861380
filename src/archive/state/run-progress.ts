/** How far each running `sync` or `batch` is, kept in the user's state folder for other processes to see. */

import { join } from 'node:path';
import type { RunEvent } from '../../base/events.ts';
import { listNames, readJson, removeFile, writeAtomically } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import { isObject } from '../../base/json.ts';
import { isRunning } from '../../base/lock.ts';
import { machineId } from '../../base/machine.ts';
import { MINUTE } from '../../base/time.ts';
import type { RunRecord } from '../account/sync-record.ts';
import type { Archive } from '../archive.ts';
import { noticesOfOthers, wasRenewedWithin } from './machines.ts';

/** For onlookers, who cannot wait to see a claim renewed. */
const CLAIM_LIFETIME = 10 * MINUTE;

type OnEvent = (event: RunEvent) => void;

export interface RunProgress {
  account: string;
  startedAt: number;
  /** What it is doing, or the title of what it is fetching. */
  subject: string;
  /** Set while it works through a list. */
  list?: { position: number; total: number; finishAt: number } | undefined;
  /** The last wait after a failure, which may be over. */
  backoff?: { cause: string; until: number } | undefined;
}

export class ProgressNote {
  #kept: { path: string; progress: RunProgress } | undefined;

  /** A listener that keeps the note up to date, and passes each event on. */
  alongside(listener: OnEvent | undefined): OnEvent {
    return (event) => {
      const change = this.#kept && changeBy(event, this.#kept.progress);
      if (change) this.#save(change);
      listener?.(event);
    };
  }

  /** The note counts only while its lock is held, so that of a killed run misleads nobody. */
  keptDuring<T>(archive: Archive, account: string, work: () => Promise<T>): Promise<T> {
    const name = shortHash(account);
    const { path, lock } = noteNamed(archive, name);
    return lock.hold(() => {
      this.#kept = { path, progress: { account, startedAt: Date.now(), subject: 'Starting' } };
      this.#save({});
      return work().finally(() => {
        this.#kept = undefined;
        removeFile(path);
      });
    });
  }

  #save(change: Partial<RunProgress>): void {
    if (!this.#kept) return;
    try {
      writeAtomically(this.#kept.path, JSON.stringify(Object.assign(this.#kept.progress, change)));
    } catch {
      // The note is only for onlookers, and no reason to end a sync.
    }
  }
}

/** The runs of all processes on this archive. */
export function runningSyncs(archive: Archive): RunProgress[] {
  const names = listNames(archive.stateFile('progress')).filter((name) => !name.startsWith('.'));
  return names.flatMap((name) => {
    const { path, lock } = noteNamed(archive, name);
    // Without waiting, since the reader asks for every page.
    if (lock.tryAcquire(0)) {
      removeFile(path);
      lock.release();
      return [];
    }
    const progress = readJson(path);
    return isObject(progress) ? (progress as unknown as RunProgress) : [];
  });
}

/**
 * Where a run that is recorded as `running` still is: on this machine, or on the one with that name. Undefined for one
 * that was killed. Version 0.2.0 recorded no machine.
 */
export function whereRunning(
  archive: Archive,
  { machine, pid }: RunRecord,
): { elsewhere?: string } | undefined {
  if (machine === undefined || machine === machineId()) return pid && isRunning(pid) ? {} : undefined;
  const claim = noticesOfOthers(archive, 'sync').find(
    (notice) => notice.machineId === machine && wasRenewedWithin(notice, CLAIM_LIFETIME),
  );
  return claim && { elsewhere: claim.machineName };
}

/** Whether a run is at work, so that a folder may be half written and `batch_state.json` a little behind. */
export function isBeingWritten(archive: Archive): boolean {
  return runningSyncs(archive).length > 0 || archive.isAnyThreadLocked();
}

function noteNamed(archive: Archive, name: string) {
  return { path: join(archive.stateFile('progress'), name), lock: archive.lock(`progress-${name}`) };
}

function changeBy(event: RunEvent, { list }: RunProgress): Partial<RunProgress> | undefined {
  switch (event.type) {
    case 'activity':
      return { subject: event.text, list: undefined };
    case 'item': {
      const { title, position, total, timeLeft } = event;
      return { subject: title, list: { position, total, finishAt: Date.now() + timeLeft } };
    }
    case 'backoff':
      return {
        backoff: { cause: event.cause, until: Date.now() + event.duration },
        list: list && { ...list, finishAt: list.finishAt + event.duration },
      };
    default:
      return undefined;
  }
}
