/** Replies as the bytes that we store: whole, but for the token that could delete a thread. */
import { withoutSecrets } from '../../thread/raw/replies.ts';

export function toRawBytes(reply: unknown): Buffer {
  return Buffer.from(withoutSecrets(JSON.stringify(reply)));
}

/** Latin-1 leaves every other byte as it is, also in a file that is damaged. */
export function withTokensBlanked(bytes: Buffer): Buffer {
  return Buffer.from(withoutSecrets(bytes.toString('latin1')), 'latin1');
}

/** Looks at the bytes first, since nearly every file has only tokens that are blank already. */
export function holdsToken(bytes: Buffer): boolean {
  const key = 'read_write_token';
  for (let at = bytes.indexOf(key); at >= 0; at = bytes.indexOf(key, at + 1)) {
    const isBlank = /^\\*": ?(?:\\*"\\*"|null)/.test(bytes.toString('latin1', at + key.length, at + 64));
    if (!isBlank) return !withTokensBlanked(bytes).equals(bytes);
  }
  return false;
}
