/** Where an account's other parts are kept. Paths are relative to the root, with `/`. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listEntries } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import { firstCharacters } from '../../base/text.ts';
import type { PartName } from '../../perplexity/parts.ts';
import type { Archive } from '../archive.ts';
import { ACCOUNT_PAGES, INDEX, RAW_ACCOUNTS, SPACES } from '../layout.ts';
import { safeName } from '../names.ts';

export const RAW_REPLIES = 'raw_replies.json';
const TITLE_LENGTH = 30;

export interface PartPlace {
  name: PartName;
  space?: { uuid: string };
}

export function rawPartFolder(account: string, { name, space }: PartPlace): string {
  const folder = `${RAW_ACCOUNTS}/${folderNameOf(account)}/${name}`;
  return space ? `${folder}/${folderNameOf(space.uuid)}` : folder;
}

export function accountFolder(account: string): string {
  return `${ACCOUNT_PAGES}/${folderNameOf(account)}`;
}

/** Relative to a thread's folder, which may be filed at any depth. Undefined for one that lies in no archive. */
export function wayToAccount(threadFolder: string, account: string): string | undefined {
  let way = accountFolder(account);
  for (let folder = threadFolder; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, INDEX, 'format.json'))) return way;
    way = `../${way}`;
  }
  return undefined;
}

/** `spaces/Tea_1a2b3c4d`, for a space's files. Like a thread's folder it is named once, and found by its end. */
export function spaceFolder(archive: Archive, { uuid, title }: { uuid: string; title: string }): string {
  const end = `_${shortHash(uuid).slice(0, 8)}`;
  const words = firstCharacters(title.match(/[\p{L}\p{N}]+/gu)?.join('-') ?? 'space', TITLE_LENGTH);
  const existing = subfolders(archive.path(SPACES)).find((name) => name.endsWith(end));
  return `${SPACES}/${existing?.normalize() ?? safeName(words + end, '_')}`;
}

/** Sorted, and without hidden ones. */
export function subfolders(path: string): string[] {
  return listEntries(path)
    .filter((entry) => !entry.isFile() && !entry.name.startsWith('.'))
    .map(({ name }) => name)
    .sort();
}

export function folderNameOf(name: string): string {
  return safeName(name, '_').replace(/^\./, '_');
}
