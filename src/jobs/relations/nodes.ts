/** Reduces each thread to a small node of the graph. It runs on every core. */

import { join } from 'node:path';
import { readStoredThread } from '../../archive/folder/stored-thread.ts';
import { readThreadRecord } from '../../archive/folder/thread-record.ts';
import { DamagedThreadError } from '../../archive/folder/thread-replies.ts';
import { sha256 } from '../../base/hash.ts';
import { parseInstant } from '../../base/time.ts';
import type { Task } from '../../base/worker-pool.ts';
import { type Signals, signalsOf } from '../../thread/facts/signals.ts';
import type { Space } from '../../thread/model.ts';

export interface ThreadNode {
  uuid: string;
  title: string;
  folder: string;
  space: Space | null;
  time: number;
  /** None when the raw files cannot be read; `damage` then says why. */
  signals?: Signals;
  damage?: string;
}

export const relateTask: Task<{ root: string }, ThreadNode | undefined> = {
  name: 'relate',
  run(folder, { root }) {
    const record = readThreadRecord(join(root, folder));
    if (!record) return undefined;
    const { web_uuid: uuid, title, space } = record;
    const node = { uuid, title, folder, space, time: parseInstant(record.lastUpdated) ?? 0 };
    try {
      const thread = readStoredThread(join(root, folder)).thread;
      const signals = signalsOf(thread);
      // A question can be a whole pasted document.
      signals.promptKey &&= sha256(signals.promptKey);
      return { ...node, time: thread.createdAt ?? node.time, signals };
    } catch (error) {
      if (error instanceof DamagedThreadError) return { ...node, damage: error.message };
      throw error;
    }
  },
};
