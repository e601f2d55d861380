/** The text on standard input, for a question. */
import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { UsageError } from '../base/errors.ts';
import { decodeUtf8 } from '../base/files.ts';
import { SECOND } from '../base/time.ts';

/** A command in a shell's pipeline may be slow to start. A socket comes from a program, which has its text ready. */
const PATIENCE = { pipe: 5 * SECOND, socket: 2 * SECOND };
const MAX_BYTES = 1024 * 1024;
const USE_ATTACH = 'To send it as a file, use --attach FILE.';

/** False when standard input neither says anything nor ends, as when it is merely inherited from an agent. */
export async function inputArrives(signal: AbortSignal): Promise<boolean> {
  const stats = fstatSync(0);
  if (stats.isFile()) return true;
  const idle = new AbortController();
  const timer = setTimeout(() => idle.abort(), stats.isSocket() ? PATIENCE.socket : PATIENCE.pipe);
  try {
    await once(addAbortSignal(signal, process.stdin), 'readable', { signal: idle.signal });
    return true;
  } catch (error) {
    if (!idle.signal.aborted) throw error;
    return false;
  } finally {
    clearTimeout(timer);
  }
}

export async function readPipedText(signal: AbortSignal): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of addAbortSignal(signal, process.stdin)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_BYTES) throw new UsageError(`Standard input is over 1 MB. ${USE_ATTACH}`);
  }
  const text = decodeUtf8(Buffer.concat(chunks));
  // A PDF can be all plain letters.
  if (text === undefined || text.includes('\0') || text.startsWith('%PDF-'))
    throw new UsageError(`Standard input is binary, or is not UTF-8 text. ${USE_ATTACH}`);
  return text.trimEnd();
}
