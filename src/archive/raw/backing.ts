/** Whether a thread's Markdown is still backed by the files that it was made from. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../base/files.ts';
import { asObject } from '../../base/json.ts';
import { count } from '../../base/text.ts';
import { parseInstant } from '../../base/time.ts';
import type { ThreadFile } from '../../thread/model.ts';
import { needsBlocks } from '../../thread/parse.ts';
import { savedName } from '../files/manifest.ts';
import type { StoredThread } from '../folder/stored-thread.ts';
import { goneMark } from '../folder/thread-record.ts';
import { ASSET_FILES, CONVERSATION, RAW_FILES, VERSIONS } from '../layout.ts';
import { originalFiles } from './originals.ts';
import { findLosses, type Inventory, inventoryOf, isVersionPath, type Loss, type RawCopy } from './store.ts';
import { parseReply, threadRawStore } from './thread-replies.ts';

const SUPERSEDED = /^## Superseded\s+\*The service no longer has what follows/m;

/** The raw files, their earlier versions, imported originals, and the downloaded reports whose text the Markdown shows. */
export function backingFiles(stored: StoredThread): RawCopy {
  const found = new Map([...threadRawStore(stored.folder).all(), ...originalFiles(stored.folder)]);
  for (const file of downloadedReports(stored)) {
    const place = stored.files.locate(file);
    if ('path' in place) found.set(place.path, readFileSync(join(stored.folder, place.path)));
  }
  return found;
}

export function lossesOf(stored: StoredThread, found = backingFiles(stored)): Loss[] {
  const { raw_files, raw_files_next } = stored.record;
  return raw_files ? findLosses(raw_files, inventoryOf(found), raw_files_next) : inferLosses(stored, found);
}

/** The versions that are recorded as lost, but for those that have since been restored from a backup. */
export function stillLost(lost: Inventory | undefined, found: RawCopy): Inventory | undefined {
  const paths = lost ? findLosses(lost, inventoryOf(found)).map(({ path }) => path) : [];
  return paths.length > 0 ? Object.fromEntries(paths.map((path) => [path, lost?.[path] ?? ''])) : undefined;
}

function downloadedReports({ thread, superseded }: StoredThread): ThreadFile[] {
  return [...thread.turns, ...superseded.map(({ turn }) => turn)]
    .flatMap(({ reports }) => reports.flatMap(({ files }) => files))
    .filter(({ content }) => content.kind !== 'inline');
}

/** For a record that lists no raw files: what its other keys give away. */
function inferLosses(stored: StoredThread, found: RawCopy): Loss[] {
  const { folder, record, thread, files } = stored;
  const losses: Loss[] = [];
  const note = (path: string, problem: string) => losses.push({ path, problem });
  for (const [path, bytes] of found) {
    if (isVersionPath(path) && !parseReply(bytes)) note(path, 'is damaged');
  }
  for (const file of downloadedReports(stored)) {
    const entry = files.manifest.find(file) ?? {};
    if (savedName(entry) && !files.pathOf(entry)) note(`${ASSET_FILES}/${savedName(entry)}`, 'is missing');
  }
  const hasVersions = [...found.keys()].some(isVersionPath);
  if (
    !hasVersions &&
    record.markdown_revision > 0 &&
    SUPERSEDED.test(readText(join(folder, CONVERSATION)) ?? '')
  )
    note(`${VERSIONS}/`, 'is missing');
  if (record.origin === 'import' || thread.importedFrom || record.pending) return losses;

  if (!found.has(RAW_FILES.plain)) note(RAW_FILES.plain, 'is missing');
  if (record.origin === 'python-tool') return losses;
  if (!found.has(RAW_FILES.blocks) && needsBlocks(thread) && !goneMark(record))
    note(RAW_FILES.blocks, 'is missing');
  const { n_turns = 0, metadata } = record;
  if (thread.turns.length < n_turns)
    note(RAW_FILES.plain, `holds ${thread.turns.length} of ${count(n_turns, 'turn')}`);
  else if ((parseInstant(asObject(metadata).updated_at) ?? 0) > (thread.updatedAt ?? 0))
    note(RAW_FILES.plain, 'is older than recorded');
  return losses;
}
