/** Makes the whole folder for a file that holds one new raw thread. It runs on every core. */
import { join } from 'node:path';
import { type StagedFolder, stageFolder } from '../../archive/folder/staged-folder.ts';
import type { Task } from '../../base/worker-pool.ts';
import { parseThread } from '../../thread/parse.ts';
import { fileInput } from './files.ts';
import { findsIn, type PlacedFind } from './read-input.ts';

export interface StageOrder {
  /** The file's place in the import. */
  index: number;
  file: [path: string, size: number];
  secondReply: [path: string, size: number] | undefined;
}

export type StagedThread = StagedFolder & Pick<StageOrder, 'index'>;

/** The outcome is undefined for any other file, which is left to the import's main path. */
export const stageTask: Task<{ staging: string }, StagedThread | undefined> = {
  name: 'stage',
  async run(order, { staging }) {
    const { index, file, secondReply }: StageOrder = JSON.parse(order);
    let only: PlacedFind | undefined;
    for await (const find of findsIn({
      ...fileInput(...file),
      secondReply: secondReply && fileInput(...secondReply),
    })) {
      if (only || find.kind !== 'replies') return undefined;
      only = find;
    }
    if (only?.kind !== 'replies') return undefined;
    const thread = parseThread(only.raw);
    if (!thread.uuid) return undefined;
    const arrival = { uuid: thread.uuid, raw: only.raw, thread, asOf: thread.updatedAt ?? 0 };
    // After any trouble, the main path meets it too, and knows what to make of it.
    const staged = await stageFolder(join(staging, String(index)), arrival).catch(() => undefined);
    return staged && { ...staged, index };
  },
};
