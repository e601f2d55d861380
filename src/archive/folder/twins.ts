/** A further folder of a thread, as two machines or the Python tool leave one. It is read, and never changed. */

import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { pathOnDisk } from '../../base/paths.ts';
import { findSuperseded } from '../../thread/history/superseded.ts';
import type { ThreadFile } from '../../thread/model.ts';
import { parseThread } from '../../thread/parse.ts';
import type { RawThread } from '../../thread/raw/replies.ts';
import type { FileSaver } from '../files/file-saver.ts';
import { holdsOriginal, keepOriginal, type Original, readOriginals } from '../raw/originals.ts';
import { readEarlierRaw, readRaw, threadRawStore, toRawCopy, unlessDamaged } from '../raw/thread-replies.ts';
import { readStoredThread, type StoredThread } from './stored-thread.ts';

/** What a twin holds and the thread's leading folder does not. */
interface Surplus {
  copies: RawThread[];
  originals: Original[];
  files: { file: ThreadFile; path: string }[];
}

export function twinAddsSomething(lead: StoredThread, twinFolder: string): boolean {
  const { copies, originals, files } = surplusOf(lead, twinFolder);
  return copies.length + originals.length + files.length > 0;
}

export async function mergeTwin(lead: StoredThread, twinFolder: string, saver: FileSaver): Promise<void> {
  const { copies, originals, files } = surplusOf(lead, twinFolder);
  for (const original of originals) keepOriginal(lead.folder, original);
  for (const copy of copies) threadRawStore(lead.folder).keepAsVersion(toRawCopy(copy));
  for (const { file, path } of files) await saver.adopt(file, await saver.stage(createReadStream(path)));
}

function surplusOf(lead: StoredThread, twinFolder: string): Surplus {
  const twin = unlessDamaged(() => readStoredThread(twinFolder));
  if (!twin) return { copies: [], originals: [], files: [] };
  const known = readEarlierRaw(lead.folder).map((raw) => parseThread(raw));
  const shown = findSuperseded(lead.current, known).length;
  const copies = [
    ...readEarlierRaw(twinFolder),
    ...(twin.current.importedFrom ? [] : [readRaw(twinFolder)]),
  ].filter((raw) => findSuperseded(lead.current, [...known, parseThread(raw)]).length > shown);
  const files = twin.thread.files.flatMap((file) => {
    const place = twin.files.locate(file);
    const isWanted = file.content.kind === 'link' && 'missing' in lead.files.locate(file);
    return isWanted && 'path' in place ? [{ file, path: pathOnDisk(join(twinFolder, place.path)) }] : [];
  });
  const originals = readOriginals(twinFolder).filter((original) => !holdsOriginal(lead.folder, original));
  return { copies, originals, files };
}
