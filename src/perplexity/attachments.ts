/** Which of the user's files can go with a question, and as what type. */
import { accessSync, constants, openAsBlob, statSync } from 'node:fs';
import { basename, extname, resolve } from 'node:path';
import { describeError, UsageError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import { expandHome } from '../base/user-folders.ts';

/** The limits of a paid account. */
const MAX_ATTACHMENTS = 30;
const MAX_ATTACHMENT_MEGABYTES = 50;
const MEGABYTE = 1024 * 1024;
/** Text formats have no signature to be told by. Any other text goes as plain text. */
const TEXT_TYPES = new Map([
  ['.csv', 'text/csv'],
  ['.html', 'text/html'],
  ['.json', 'application/json'],
  ['.md', 'text/markdown'],
]);
const SAMPLE_BYTES = 8192;

export interface Attachment {
  name: string;
  /** With its media type. */
  content: Blob;
}

/** The files' full paths, each once. */
export function checkAttachments(given: string[] = []): string[] {
  const paths = [...new Set(given.map((path) => resolve(expandHome(path))))];
  if (paths.length > MAX_ATTACHMENTS)
    throw new UsageError(`A question takes at most ${MAX_ATTACHMENTS} files, and this has ${paths.length}.`);
  for (const path of paths) {
    const problem = problemWith(path);
    if (problem) throw new UsageError(`Cannot attach ${oneLine(basename(path))}. ${problem}`);
  }
  return paths;
}

function problemWith(path: string): string | undefined {
  try {
    accessSync(path, constants.R_OK);
    const stats = statSync(path);
    if (!stats.isFile()) return 'It is a folder, a pipe or a device, and not a file.';
    if (stats.size === 0) return 'It is empty.';
    const isTooLarge = stats.size > MAX_ATTACHMENT_MEGABYTES * MEGABYTE;
    return isTooLarge ? `It is over the limit of ${MAX_ATTACHMENT_MEGABYTES} MB.` : undefined;
  } catch (error) {
    return describeError(error);
  }
}

/** The content stays on disk, and cannot be read once the file has been changed. */
export async function openAttachment(path: string): Promise<Attachment> {
  const { fileTypeFromFile } = await import('file-type');
  const content = await openAsBlob(path);
  const known = await fileTypeFromFile(path).catch(() => undefined);
  const isBinary = Buffer.from(await content.slice(0, SAMPLE_BYTES).arrayBuffer()).includes(0);
  const textType = TEXT_TYPES.get(extname(path).toLowerCase()) ?? 'text/plain';
  const type = known?.mime ?? (isBinary ? 'application/octet-stream' : textType);
  return { name: basename(path), content: content.slice(0, content.size, type) };
}
