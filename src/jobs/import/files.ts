/** Finds and reads the files of an import. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { RAW_FILES, THREAD_JSON, VERSIONS } from '../../archive/layout.ts';
import { describeError, PplxError } from '../../base/errors.ts';
import { decodeUserText, listNames, NotUtf8Error } from '../../base/files.ts';
import { MAX_NESTING, nestsTooDeeply, tryParseJson } from '../../base/json.ts';
import { compareText } from '../../base/text.ts';
import { threadsInExport } from '../../thread/raw/exports.ts';
import type { RawThread } from '../../thread/raw/replies.ts';

const MAX_FILE_MEGABYTES = 500;
/** What an archive derives from a thread's raw files, and keeps beside them. */
const DERIVED = new Set([THREAD_JSON, 'sources.json', 'assets']);

export class UnreadableFileError extends PplxError {}

/** The files to read, each once. A `raw_blocks.json` counts with the `raw_entries.json` beside it. */
export function findImportFiles(paths: string[]): string[] {
  const missing = paths.find((path) => !existsSync(path));
  if (missing !== undefined)
    throw new PplxError(`There is no file or folder ${missing}. Nothing was imported.`);
  const files = paths.flatMap((path) =>
    statSync(path).isDirectory() ? jsonFilesUnder(resolve(path)) : [resolve(path)],
  );
  return [
    ...new Set(
      files.map((file) => (isNamed(file, RAW_FILES.blocks) && sibling(file, RAW_FILES.plain)) || file),
    ),
  ];
}

/** Empty for JSON that is no thread. */
export function readImportFile(path: string): RawThread[] {
  const replies = threadsInExport(readJsonFile(path));
  if (isNamed(path, RAW_FILES.blocks)) return replies.map((blocks) => ({ blocks }));
  const blocksFile =
    isNamed(path, RAW_FILES.plain) && replies.length === 1 && sibling(path, RAW_FILES.blocks);
  const blocks = blocksFile ? threadsInExport(readJsonFile(blocksFile))[0] : undefined;
  return replies.map((plain) => ({ plain, blocks }));
}

function readJsonFile(path: string): unknown {
  const refuse = (problem: string) => new UnreadableFileError(`${basename(path)} ${problem}`);
  let text: string;
  try {
    if (statSync(path).size > MAX_FILE_MEGABYTES * 1e6)
      throw new Error(`it is over ${MAX_FILE_MEGABYTES} MB`);
    text = decodeUserText(readFileSync(path), basename(path));
  } catch (error) {
    if (error instanceof NotUtf8Error) throw new UnreadableFileError(error.message);
    throw refuse(`cannot be read: ${describeError(error)}`);
  }
  const json = tryParseJson(text);
  if (json === undefined) throw refuse(text.includes('\0') ? 'is not UTF-8 text' : 'is not valid JSON');
  if (nestsTooDeeply(json)) throw refuse(`is nested more than ${MAX_NESTING} levels deep`);
  return json;
}

function jsonFilesUnder(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((left, right) =>
    compareText(left.name, right.name),
  );
  const isThreadFolder = entries.some(({ name }) => name === RAW_FILES.plain);
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    // Of the hidden names, only an archive's earlier versions hold threads.
    if (
      (entry.name.startsWith('.') && entry.name !== VERSIONS) ||
      (isThreadFolder && DERIVED.has(entry.name))
    )
      return [];
    if (entry.isDirectory()) return jsonFilesUnder(path);
    return /\.json$/i.test(entry.name) ? [path] : [];
  });
}

function isNamed(path: string, name: string): boolean {
  return basename(path).toLowerCase() === name;
}

function sibling(path: string, name: string): string | undefined {
  const found = listNames(dirname(path)).find((other) => isNamed(other, name));
  return found && join(dirname(path), found);
}
