/** Tells this machine from the others that share an archive or a vault through a synced drive or git. */
import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { errorCode } from './errors.ts';
import { userFolders } from './user-folders.ts';

const idsByPath = new Map<string, string>();

/**
 * Eight hexadecimal digits, made once and kept in the user's state folder. A host name would not do: a Mac's changes
 * with the network, a container's with each run, and two machines may have the same.
 */
export function machineId(): string {
  const path = join(userFolders().state, 'machine-id');
  const id = idsByPath.get(path) ?? storedId(path);
  idsByPath.set(path, id);
  return id;
}

/** For messages. */
export function machineName(): string {
  return hostname().replace(/\.local$/, '');
}

function storedId(path: string): string {
  const read = () => (existsSync(path) ? /^[0-9a-f]{8}$/m.exec(readFileSync(path, 'utf8'))?.[0] : undefined);
  const fresh = randomBytes(4).toString('hex');
  try {
    const stored = read();
    if (stored) return stored;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // Processes that do this at the same time each add a line, and all take the first.
    appendFileSync(path, `\n${fresh}\n`, { mode: 0o600 });
    return read() ?? fresh;
  } catch (error) {
    // Work that needs the state folder says so itself. The rest only needs names that no other machine uses.
    if (errorCode(error)) return fresh;
    throw error;
  }
}
