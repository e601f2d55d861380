/** Works through the chosen threads on every core, and accounts for each that cannot be read. */
import { type ShownThread, ThreadFolder } from '../../archive/folder/confined-folder.ts';
import { RECOVERED } from '../../archive/layout.ts';
import { describeError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import type { Task } from '../../base/worker-pool.ts';
import { absenceOf } from '../../search/labels.ts';
import type { ThreadSummary } from '../../search/model.ts';
import { type Failure, type OfflineJob, warn } from '../job.ts';
import { runOnEveryCore } from '../loops/offline.ts';

/** With a `problem` and no `value`, the thread is left out. With both, it may lack something. */
export interface Outcome<Value> {
  folder: string;
  value?: Value;
  problem?: string | undefined;
}

export function withThread<Value>(
  root: string,
  folder: string,
  use: (thread: ShownThread, files: ThreadFolder) => Value,
): Outcome<Value> {
  try {
    const files = new ThreadFolder(root, folder);
    const thread = files.read();
    // That file is the archive's own Markdown, with paths and private sources that nothing tells from the rest.
    const unread = thread.recovered && `some of it is only in ${RECOVERED}, which is not handed on`;
    return { folder, value: use(thread, files), problem: thread.loss ?? unread };
  } catch (error) {
    return { folder, problem: describeError(error) };
  }
}

/** The values are in the order of the threads. */
export async function readThreads<Shared, Value>(
  job: OfflineJob,
  threads: ThreadSummary[],
  task: Task<Shared, Outcome<Value>>,
  shared: Shared,
): Promise<{ values: Value[]; failures: Failure[] }> {
  const outcomes = new Map<string | undefined, Outcome<Value>>();
  await runOnEveryCore(job, {
    label: 'Reading threads',
    task,
    shared,
    readOnly: true,
    folders: threads.flatMap(({ folder }) => folder ?? []),
    onOutcome: (outcome) => outcomes.set(outcome.folder, outcome),
  });

  const values: Value[] = [];
  const failures: Failure[] = [];
  for (const thread of threads) {
    const { uuid: id, title, folder, gone } = thread;
    const { value, problem } = outcomes.get(folder) ?? { problem: `it is listed, but ${absenceOf(thread)}` };
    if (value) values.push(value);
    if (!problem) continue;
    // No run can bring this one back, so it is no failure.
    if (!folder && gone) warn(job, `"${oneLine(title)}" is left out: ${problem}.`);
    else failures.push({ id, title, reason: `${value ? 'May lack text' : 'Left out'}: ${problem}` });
  }
  return { values, failures };
}
