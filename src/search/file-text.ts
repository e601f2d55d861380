/** The text of a saved file, within limits that keep any one file from holding up a search. */
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { describeError } from '../base/errors.ts';
import { readPdf } from './pdf.ts';

const MOST_TEXT_BYTES = 2e6;
const HEAD_BYTES = 4096;
const UTF_16 = new Map([
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
]);

export interface FileText {
  text: string;
  /** Why some or all of the text is not there. */
  problem?: string | undefined;
}

/** Undefined for a file that is neither text nor a PDF. */
export async function readFileText(path: string): Promise<FileText | undefined> {
  try {
    const { size } = statSync(path);
    const head = readStart(path, Math.min(size, HEAD_BYTES));
    if (/\.pdf$/i.test(path) || head.toString('latin1', 0, 5) === '%PDF-') return await readPdf(path, size);
    const wide = UTF_16.get(head.toString('hex', 0, 2));
    if (!wide && head.some(isBinaryByte)) return undefined;
    const text = decode(readStart(path, Math.min(size, MOST_TEXT_BYTES)), wide);
    const isCut = size > MOST_TEXT_BYTES;
    return { text, problem: isCut ? `only its first ${MOST_TEXT_BYTES / 1e6} MB are read` : undefined };
  } catch (error) {
    return { text: '', problem: describeError(error) };
  }
}

/** A control character other than white space, an end-of-file mark or the escapes of a coloured log. */
function isBinaryByte(byte: number): boolean {
  return byte < 0x09 || (byte > 0x0d && byte < 0x1a);
}

/** As a stream, which lets the last character be cut off. */
function decode(bytes: Buffer, encoding = 'utf-8'): string {
  try {
    return new TextDecoder(encoding, { fatal: encoding === 'utf-8' }).decode(bytes, { stream: true });
  } catch {
    return new TextDecoder('windows-1252').decode(bytes, { stream: true });
  }
}

function readStart(path: string, length: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}
