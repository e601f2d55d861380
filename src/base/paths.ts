/** What differs from one file system to the next: stray files, the spelling of names, links and drives. */
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { errorCode, PplxError } from './errors.ts';

const STRAY_NAMES = [
  // macOS
  /\._.*|\.DS_Store|\.AppleDouble|\.localized|\.Spotlight-V100|\.fseventsd|\.TemporaryItems|__MACOSX|Icon\r/,
  // Windows
  /(?:eh)?Thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|System Volume Information/,
  // Linux, and the bin of any system
  /lost\+found|\.directory|\.Trash(?:es|-\d+)?|\.fuse_hidden\w+|\.nfs[0-9a-f]+|\.goutputstream-\w+/,
  // Network storage
  /@eaDir|@Recycle|@Recently-Snapshot|\.@__thumb|#recycle|#snapshot/,
  // Synced drives
  /\.dropbox(?:\..*)?|\..*\.icloud|\.tmp\.drive\w+|\.st(?:folder|versions|ignore)|.*\.[0-9a-f]{8}\.partial/,
  // A file that is open or still being written, also by this program
  /[.~].*\.tmp|\.~.*|\..*\.sw[op]|~\$.*\.(?:doc|xls|ppt)\w?/,
];
const STRAY_NAME = new RegExp(`^(?:${STRAY_NAMES.map(({ source }) => source).join('|')})$`, 'i');
const BEYOND_ASCII = /[^ -~]/;

/** Whether a file or folder is one that a system, a synced drive or an editor leaves among the user's own. */
export function isStray(name: string): boolean {
  return STRAY_NAME.test(name);
}

/**
 * The path as this disk spells it. We write `é` as one character (NFC), a copy that has been on a Mac may have it as
 * two (NFD), and Linux and Windows take those for different names. A name that exists in neither form stays as given.
 */
export function pathOnDisk(path: string): string {
  const hasTwoForms = BEYOND_ASCII.test(path) && path.normalize('NFC') !== path.normalize('NFD');
  if (!hasTwoForms || dirname(path) === path || existsSync(path)) return path;
  const [folder, name] = [pathOnDisk(dirname(path)), basename(path)];
  const spellings = new Set([name, name.normalize('NFC'), name.normalize('NFD')]);
  return join(folder, [...spellings].find((spelling) => existsSync(join(folder, spelling))) ?? name);
}

/** Without links. Throws when the path does not exist. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    // Windows cannot answer for a virtual drive, such as rclone's or ImDisk's. Node's slower way works on any.
    return realpathSync(path);
  }
}

/** Without links, also for a path that does not exist yet. */
export function physicalPath(path: string): string {
  try {
    return realPath(path);
  } catch (error) {
    if (dirname(path) === path) return path;
    if (errorCode(error) !== 'ENOENT' && errorCode(error) !== 'ENOTDIR') throw error;
    return join(physicalPath(dirname(path)), basename(path));
  }
}

/** Refuses an absolute path on a Windows drive or share that is not there, such as `E:\` when it is unplugged. */
export function checkDriveIsThere(path: string): void {
  const { root } = parse(path);
  if (!existsSync(root)) throw new PplxError(`${path} is on ${root}, which is not there. Plug the drive in.`);
}
