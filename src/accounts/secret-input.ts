import { addAbortSignal } from 'node:stream';
import { buffer as readAll } from 'node:stream/consumers';
import { inform, type Watcher } from '../base/events.ts';

const CTRL_C = 3;
/** Ctrl-D, and Ctrl-Z as Windows has it. */
const END_KEYS = [4, 26];

/** All of standard input. What is pasted into a terminal is not shown, and not cut at the terminal's line limit. */
export async function readSecretInput(watcher: Watcher): Promise<Buffer> {
  const input = addAbortSignal(watcher.signal, process.stdin);
  if (!input.isTTY) return readAll(input);
  const pasted: Buffer[] = [];
  input.setRawMode(true);
  try {
    inform(watcher, 'Paste the cookies, then press Ctrl-D. They are not shown.');
    for await (const chunk of input.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      // In raw mode the terminal no longer turns this key into a signal.
      if (chunk.includes(CTRL_C)) process.kill(process.pid, 'SIGINT');
      const end = chunk.findIndex((byte) => END_KEYS.includes(byte));
      pasted.push(end < 0 ? chunk : chunk.subarray(0, end));
      if (end >= 0) break;
    }
  } finally {
    if (!input.destroyed) input.setRawMode(false).pause();
  }
  return Buffer.concat(pasted);
}
