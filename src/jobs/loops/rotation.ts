/** A paced loop whose repeats advance, even under `--limit` and past items that never settle (A3). */
import { readSyncRecord, updateSyncRecord } from '../../archive/account/sync-record.ts';
import { asArray } from '../../base/json.ts';
import type { OnlineJob } from '../job.ts';
import { type LoopResult, type PacedWork, runPaced } from './paced.ts';

export interface RotatingWork<Item> extends PacedWork<Item> {
  /** The key under which the account's record remembers the order. */
  name: string;
  /** 0 is no limit. */
  limit?: number | undefined;
  /** Resolves to `unsettled` when the item will be due again in the next run. */
  run(item: Item): Promise<'unsettled' | undefined>;
}

/** Items that an earlier run failed or left unsettled go last, the one tried longest ago first. */
export async function runInRotation<Item>(job: OnlineJob, work: RotatingWork<Item>): Promise<LoopResult> {
  const { archive } = job;
  const account = job.session.account.key;
  const idOf = (item: Item) => work.describe(item).id;
  const remembered = asArray(readSyncRecord(archive, account).unsettled?.[work.name]).map(String);
  const ranks = new Map(remembered.map((id, index) => [id, index + 1]));
  const rankOf = (item: Item) => ranks.get(idOf(item)) ?? 0;
  const ordered = work.items.toSorted((left, right) => rankOf(left) - rankOf(right));
  const unsettled = new Set(ordered.filter(rankOf).map(idOf));
  const items = ordered.slice(0, work.limit || undefined);

  let saved = remembered.join();
  const remember = async () => {
    const ids = [...unsettled];
    if (ids.join() === saved) return;
    await updateSyncRecord(archive, account, (record) => ({
      unsettled: { ...record.unsettled, [work.name]: ids.length > 0 ? ids : undefined },
    }));
    saved = ids.join();
  };

  const result = await runPaced<Item>(job, {
    ...work,
    items,
    run: async (item) => {
      const outcome = await work.run(item);
      unsettled.delete(idOf(item));
      if (outcome) unsettled.add(idOf(item));
    },
    onFailure: (item, error, counts) => {
      unsettled.delete(idOf(item));
      unsettled.add(idOf(item));
      return work.onFailure?.(item, error, counts);
    },
    checkpoint: async (final) => {
      await work.checkpoint?.(final);
      await remember();
    },
  });
  return { ...result, remaining: result.remaining + ordered.length - items.length };
}
