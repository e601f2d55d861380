/** Imported files that are about the account and no thread, as an item of the store. Each is kept whole in `imports/`, beside a readable page. */

import { join, posix } from 'node:path';
import { decodeUtf8, readText } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import { asObject, tryParseJson } from '../../base/json.ts';
import { unescapeText } from '../../render/escape.ts';
import { renderImportedSkill, renderImportedSpace, renderMemories } from '../../render/imported-records.ts';
import type { Archive } from '../archive.ts';
import { IMPORTS } from '../layout.ts';
import type { View } from '../store/compare.ts';
import { inputOf } from '../store/inputs.ts';
import type { Item } from '../store/item.ts';
import { reconcile } from '../store/item.ts';
import { LedgerTable } from '../store/ledger.ts';
import type { Published } from '../store/publish.ts';
import type { Format } from '../store/records.ts';
import { Records } from '../store/records.ts';

import type { ItemKind } from './kinds.ts';

export interface ImportedRecord {
  kind: 'workbook' | 'space' | 'skill';
  bytes: Buffer;
  /** Markdown. Empty when nothing in the file can be shown. */
  page: string;
}

const EXTENSIONS = { workbook: 'xlsx', space: 'json', skill: 'txt' };
const FORMAT: Format = {
  names: [],
  isUsable: () => true,
  covers: () => false,
  originals: { folder: '', name: /^(?:workbook|space|skill)-[0-9a-f]{16}\.(?:xlsx|json|txt)$/ },
};

export const importsKind: ItemKind = ({ archive, ledgers }) => [importsItem(archive, ledgers)];

/** Relative to the root. */
export function importedRecordPath({ kind, bytes }: ImportedRecord, extension = EXTENSIONS[kind]): string {
  return `${IMPORTS}/${kind}-${shortHash(bytes)}.${extension}`;
}

export function keepImportedRecord(archive: Archive, record: ImportedRecord): Promise<Published> {
  const name = posix.basename(importedRecordPath(record));
  const item = importsItem(archive, new LedgerTable(archive), new Map([[name, record.page]]));
  const change = () => item.sources[0]?.records.addOriginal(name, record.bytes);
  return archive.withIndexLock(() => reconcile(item, { change }));
}

/** `rendered` has the pages that an import has just made, by the names of their originals. */
function importsItem(archive: Archive, ledgers: LedgerTable, rendered = new Map<string, string>()): Item {
  const folder = archive.path(IMPORTS);
  const records = new Records(folder, FORMAT, ledgers.of(IMPORTS));
  const view = async (): Promise<View> => {
    const pages = new Map<string, string>();
    for (const [name, bytes] of records.originals()) {
      const path = name.replace(/\w+$/, 'md');
      if (!name.includes(shortHash(bytes))) continue;
      const page = rendered.get(name) ?? (await renderPage(name, bytes, readText(join(folder, path)) ?? ''));
      if (page) pages.set(path, page);
    }
    const held = () => new Set([...pages.keys()].map((path) => inputOf(path)));
    return { pages, inputsOf: (path) => [inputOf(path)], held };
  };
  const about = { fix: 'none', advice: 'Import the file that it came from again.' } as const;
  return { folder, name: IMPORTS, sources: [{ records, name: IMPORTS, about }], view, whenUnbacked: 'leave' };
}

/** An original never changes, so an intact page is its own best rendering. Only that page knows a skill's name. */
async function renderPage(name: string, bytes: Buffer, old: string): Promise<string> {
  const { authorshipOf, contentOf } = await import('../store/seal.ts');
  if (authorshipOf(old) === 'ours') return contentOf(old).replace(/^\n/, '');

  if (name.startsWith('space')) return renderImportedSpace(asObject(tryParseJson(decodeUtf8(bytes) ?? '')));
  if (name.startsWith('skill'))
    return renderImportedSkill(unescapeText(/^# Skill: (.*)/.exec(old)?.[1] ?? 'Unnamed'), bytes.toString());
  const { readWorkbook } = await import('../../thread/imports/workbook.ts');
  return renderMemories((await readWorkbook(bytes)).memories);
}
