/** Checks a folder, and notes the state of the files that the report rests on. It runs on every core. */
import { join, posix } from 'node:path';
import { errorCode } from '../../base/errors.ts';
import type { Task } from '../../base/worker-pool.ts';
import { savedName } from '../files/manifest.ts';
import { FolderFiles } from '../files/saved-files.ts';
import { readStoredThread } from '../folder/stored-thread.ts';
import { readThreadRecord } from '../folder/thread-record.ts';
import { unlessDamaged } from '../folder/thread-replies.ts';
import { surplusOf } from '../folder/twins.ts';
import { ASSET_FILES, CONVERSATION, MANIFEST, RAW_FILES, THREAD_JSON } from '../layout.ts';
import { folderStamp } from '../store/cache.ts';
import { damaged } from '../store/problem.ts';
import type { FolderReport } from './check-folder.ts';
import { checkFolder } from './check-folder.ts';
import type { Inspection } from './inspections.ts';

/** Another process may be writing the folder, and a report on half of that write would be wrong. */
const MOST_LOOKS = 3;

interface Shared {
  root: string;
  /** For each further folder of a thread, its leading one. */
  leads: Record<string, string>;
}

export const inspectTask: Task<Shared, Inspection> = { name: 'inspect', run: inspectFolder };

async function inspectFolder(folder: string, { root, leads }: Shared): Promise<Inspection> {
  const lead = leads[folder];
  const path = join(root, folder);
  for (let looks = 1; ; looks++) {
    const watched = lead ? [posix.relative(folder, `${lead}/${THREAD_JSON}`)] : irreplaceableFiles(path);
    const stamp = folderStamp(path, watched);
    const report = lead ? checkTwin(root, folder, lead) : await checkFolder(root, folder);
    const faulty = report.problems.flatMap(({ damage }) =>
      damage ? posix.relative(folder, damage.path) : [],
    );
    if (faulty.length === 0) return { report, watched, stamp };
    if (folderStamp(path, watched) !== stamp && looks < MOST_LOOKS) continue;
    // So that a repair, or a file put back by hand, is noticed.

    const all = [...new Set([...watched, CONVERSATION, MANIFEST, ...faulty])];
    return { report, watched: all, stamp: folderStamp(path, all) };
  }
}

/** Beyond `thread.json` and the first reply, which are always watched. */
function irreplaceableFiles(folder: string): string[] {
  try {
    const { raw_files, raw_files_lost } = readThreadRecord(folder) ?? {};
    const files = new FolderFiles(folder);
    const saved = files.manifest.entries.map(
      (entry) => files.pathOf(entry) ?? `${ASSET_FILES}/${savedName(entry)}`,
    );
    const raw = Object.keys({ ...(raw_files ?? { [RAW_FILES.blocks]: '' }), ...raw_files_lost });
    const paths = new Set([...raw, ...saved, ...(saved.length > 0 ? [MANIFEST] : [])]);
    paths.delete(RAW_FILES.plain);
    return [...paths];
  } catch (error) {
    // The check says what is wrong with the folder.
    if (errorCode(error)) return [];
    throw error;
  }
}

function checkTwin(root: string, folder: string, lead: string): FolderReport {
  const stored = unlessDamaged(() => readStoredThread(join(root, lead)));
  const problem = `is a second folder of the thread in ${lead}, and holds something which that one lacks`;
  const addsSomething = stored && surplusOf(stored, join(root, folder));
  return {
    folder,
    uuid: stored?.record.web_uuid,
    problems: addsSomething ? [damaged('twin', folder, '', problem, 'offline')] : [],
  };
}
