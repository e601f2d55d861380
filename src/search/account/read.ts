/** The text of a document, without ever following a link out of its folder. */
import { basename, dirname, join } from 'node:path';
import { ThreadFolder } from '../../archive/folder/confined-folder.ts';
import { withoutSeal, withUnixLineEnds } from '../../archive/store/seal.ts';
import { PplxError } from '../../base/errors.ts';
import { withoutSignatures } from '../../base/signatures.ts';
import { type FileText, readFileText } from '../file-text.ts';
import type { DocumentSummary } from '../model.ts';

/** They end a space's page, and can name other accounts and their threads. */
const MEMBERS_AND_THREADS = /\n## (?:Members|Threads)\n[\s\S]*/;

/** Undefined for a file that is neither text nor a PDF. */
export async function documentText(
  root: string,
  { path, kind }: Pick<DocumentSummary, 'path' | 'kind'>,
): Promise<FileText | undefined> {
  const folder = new ThreadFolder(root, join(root, dirname(path)));
  const file = folder.file(basename(path));
  if (!file) throw new PplxError(`${path} is missing, or a link that leads out of its folder.`);
  if (kind !== 'file') {
    const text = withoutSeal(withUnixLineEnds(folder.text(basename(path)) ?? ''));
    return { text: kind === 'space' ? text.replace(MEMBERS_AND_THREADS, '') : text };
  }
  const read = await readFileText(file);
  return read && { ...read, text: withoutSignatures(read.text) };
}
