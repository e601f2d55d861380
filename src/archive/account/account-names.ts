/** The accounts that the files in `index/` are named for, apart from the copies that a synced drive has made of them. */
import { listNames, readJsonObject } from '../../base/files.ts';
import type { Archive } from '../archive.ts';
import { INDEX, RAW_ACCOUNTS } from '../layout.ts';
import { safeName } from '../names.ts';

type FileKind = 'library' | 'sync';

const ACCOUNT_FILE = /^(library|sync)_(.+)\.json$/;

/** Each drive has its own suffix, so a name that extends another is a copy unless something shows it to be an account. */
export function accountNames(archive: Archive, kind: FileKind): { accounts: string[]; copies: string[] } {
  const files = listNames(archive.path(INDEX)).map((name) => ACCOUNT_FILE.exec(name) ?? []);
  const withParts = listNames(archive.path(RAW_ACCOUNTS));
  const known = [...withParts, ...files.flatMap(([, , name]) => name ?? [])];
  const isCopy = (name: string) => {
    const originals = known.filter((other) => other !== name && name.startsWith(other));
    return originals.length > 0 && !withParts.includes(name) && !isAccount(archive, name, originals);
  };
  const names = files.flatMap(([, found, name]) => (found === kind && name ? name : [])).sort();
  const copies = names.filter(isCopy);
  return { accounts: names.filter((name) => !copies.includes(name)), copies };
}

/** Its library names no other account, or its user is known to be another than those of the shorter names. */
function isAccount(archive: Archive, name: string, shorterNames: string[]): boolean {
  const read = (kind: FileKind, owner: string) =>
    readJsonObject(archive.path(INDEX, `${kind}_${owner}.json`), { anyCodePage: true });
  const library = read('library', name);
  if (library?.threads) return typeof library.account !== 'string' || safeName(library.account, '_') === name;
  const users = [name, ...shorterNames].map((owner) => read('sync', owner)?.user_id);
  return users.every(Boolean) && !users.slice(1).includes(users[0]);
}
