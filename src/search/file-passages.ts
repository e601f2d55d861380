/** The names of a thread's files, and the text of those that are saved. */
import { posix } from 'node:path';
import type { ShownThread, ThreadFolder } from '../archive/folder/confined-folder.ts';
import { withoutSignatures } from '../base/signatures.ts';
import { reportBody } from '../render/report.ts';
import { filesIn } from '../thread/work/walk.ts';
import { proseOf } from './file-prose.ts';
import { readFileText } from './file-text.ts';
import type { Passage } from './model.ts';

/** `unread` names each file whose text is missing, and says why. */
export async function filePassages(
  folder: ThreadFolder,
  { thread, files }: ShownThread,
): Promise<{ passages: Passage[]; unread: string[] }> {
  const passages: Passage[] = [];
  const unread: string[] = [];
  if (thread.files.length === 0) return { passages, unread };
  const turnOf = new Map(thread.turns.flatMap((turn) => filesIn(turn).map(({ id }) => [id, turn.number])));
  const reports = thread.turns.flatMap((turn) => turn.reports).filter((report) => reportBody(report, files));
  const reportFiles = new Set(reports.flatMap((report) => report.files).map(({ id }) => id));
  for (const file of thread.files) {
    const place = files.locate(file);
    const saved = 'path' in place ? place.path : undefined;
    const about = { kind: 'file', turn: turnOf.get(file.id), file: saved && posix.basename(saved) } as const;
    passages.push({ ...about, text: file.name });
    const path = saved && !reportFiles.has(file.id) && folder.file(saved);
    const { text = '', problem } = (path && (await readFileText(path))) || {};
    const prose = await proseOf(saved ?? '', text);
    passages.push({ ...about, text: withoutSignatures(prose) });
    if (problem) unread.push(`${saved}: ${problem}`);
  }
  return { passages, unread };
}
