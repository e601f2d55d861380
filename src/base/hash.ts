import { createHash, hash } from 'node:crypto';
import { createReadStream } from 'node:fs';

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content);
}

/** Stands for the text in a file name. */
export function shortHash(text: string | Uint8Array): string {
  return sha256(text).slice(0, 16);
}

export async function sha256OfFile(path: string): Promise<string> {
  const running = createHash('sha256');
  for await (const chunk of createReadStream(path)) running.update(chunk);
  return running.digest('hex');
}
