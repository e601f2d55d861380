import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode } from './errors.ts';
import { isObject, type JsonObject, tryParseJson } from './json.ts';
import { SECOND } from './time.ts';

const decoder = new TextDecoder();

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** The result of `read`, or undefined when the file or folder that it reads does not exist. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** A file that we wrote; undefined when it is missing. */
export function readText(path: string): string | undefined {
  return ifPresent(() => readFileSync(path).toString());
}

/** A file that a person saved, read without its byte order mark. Throws when it is missing. */
export function readUserText(path: string | number): string {
  return decoder.decode(readFileSync(path));
}

/** Undefined when the file is missing or is not JSON. */
export function readJson(path: string): unknown {
  const text = ifPresent(() => readUserText(path));
  return text === undefined ? undefined : tryParseJson(text);
}

/** A file that should hold one object: empty when it is missing, undefined when it is damaged. */
export function readJsonObject(path: string): JsonObject | undefined {
  const json = tryParseJson(readText(path)?.trim() ?? '{}');
  return isObject(json) ? json : undefined;
}

/** What cannot be read may still be mended by hand, so it is never overwritten. */
export function setAsideDamaged(path: string): void {
  renameSync(path, `${path}.corrupt-${Math.floor(Date.now() / SECOND)}`);
}

export function listNames(folder: string): string[] {
  return ifPresent(() => readdirSync(folder)) ?? [];
}

export interface WriteOptions {
  mode?: number;
  /** Also survive a power cut. Slow, so only for what cannot be rebuilt. */
  durable?: boolean;
  /** Other processes may be writing the same path. The last one wins. */
  unlocked?: boolean;
}

/** Where a file is written before it takes its name. A later write clears what a killed one left. */
export function temporaryPath(path: string): string {
  return join(dirname(path), `.${basename(path)}.tmp`);
}

/** Replaces the file whole or not at all. Writers that could meet on one path hold a lock or say `unlocked`. */
export function writeAtomically(
  path: string,
  content: string | Uint8Array,
  options: WriteOptions = {},
): void {
  const temporary = temporaryPath(options.unlocked ? `${path}.${process.pid}` : path);
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(temporary, content, { mode: options.mode, flush: options.durable });
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    // A failed write() does not say which file it was for.
    throw error instanceof Error ? Object.assign(error, { path }) : error;
  }
  if (options.durable) syncFolder(dirname(path));
}

/** Leaves a file that already has this content untouched. Returns whether it wrote. */
export function writeIfChanged(path: string, content: string, options?: WriteOptions): boolean {
  if (readText(path) === content) return false;
  writeAtomically(path, content, options);
  return true;
}

/** Makes a rename inside the folder survive a power cut. Windows neither needs nor allows it. */
export function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Differs whenever the file has been replaced or changed; empty when it is missing. */
export function fileVersion(path: string): string {
  const stats = ifPresent(() => statSync(path));
  return stats ? `${stats.ino}:${stats.mtimeMs}:${stats.size}` : '';
}
