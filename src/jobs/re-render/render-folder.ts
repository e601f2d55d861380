/** The work of `re-render` on one folder. It runs on every core. */
import { join } from 'node:path';
import { withSummary } from '../../archive/folder/arrival.ts';
import { DamagedThreadError } from '../../archive/folder/thread-replies.ts';
import type { ThreadChange } from '../../archive/folder/write-thread.ts';
import { writeThread } from '../../archive/folder/write-thread.ts';
import { MANIFEST, THREAD_JSON, toJson } from '../../archive/layout.ts';
import { logChange } from '../../archive/state/change-log.ts';
import type { Published } from '../../archive/store/publish.ts';
import { describeError, isDiskFault, PplxError } from '../../base/errors.ts';
import type { Task } from '../../base/worker-pool.ts';
import type { Surprise } from '../../thread/model.ts';

export interface RenderOptions {
  dryRun?: boolean | undefined;
  threadJson?: boolean | undefined;
}

export type FolderOutcome = { folder: string } & (
  | (Published & { surprises: Surprise[] })
  | { damage: string }
);

/** The caller holds the threads' locks. */
export const renderTask: Task<RenderOptions & { root: string }, FolderOutcome> = {
  name: 'render',
  run: renderFolder,
};

async function renderFolder(
  folder: string,
  { root, dryRun, threadJson }: RenderOptions & { root: string },
): Promise<FolderOutcome> {
  let isRecordChanged = false;
  const change: ThreadChange = {
    saveFiles({ files, thread, record }) {
      if (files.lostTrackOf(thread.files)) throw new DamagedThreadError(MANIFEST, 'is missing or damaged');
      if (!threadJson) return;
      const summarized = withSummary(record, thread);
      isRecordChanged = toJson(summarized) !== toJson(record);
      Object.assign(record, summarized);
    },
  };
  try {
    const written = await writeThread(join(root, folder), change, { dryRun, resetEdits: true });
    const { keptEdits, left, stored, markdownProblem } = written;
    const changed = isRecordChanged ? [...written.changed, THREAD_JSON] : written.changed;
    if (!dryRun && changed.length > 0) logChange(root, folder);
    if (markdownProblem) return { folder, damage: markdownProblem };
    return { folder, changed, keptEdits, left, surprises: stored.thread.surprises };
  } catch (error) {
    if (isDiskFault(error)) throw new PplxError(describeError(error));
    return { folder, damage: describeError(error) };
  }
}
