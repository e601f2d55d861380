/** The addresses of the service's pages. Archived links always name the real service. */
import { UsageError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';

export const SERVICE_ORIGIN = 'https://www.perplexity.ai';

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;
/** 16 bytes in base64, with `.` and `_` for `+` and `/`. The last character has only two bits to carry. */
const PACKED_UUID = /(?:^|-)([\w.]{21}[AQgw])$/;
const THREAD_PATH = /(?:^|\/)(?:search|thread|computer\/tasks)\/([^/]+)/;
const THREAD_LINK = /perplexity\.ai\/(?:search|thread|computer\/tasks)\/([\w.%-]{1,300})/gi;
const EVERY_UUID = new RegExp(UUID, 'gi');

export function threadUrl(uuid: string, mode?: string): string {
  return `${SERVICE_ORIGIN}/${mode === 'computer' ? 'computer/tasks' : 'search'}/${encodeURIComponent(uuid)}`;
}

export function spaceUrl(slug: string): string {
  return `${SERVICE_ORIGIN}/spaces/${encodeURIComponent(slug)}`;
}

/** The thread id in a slug, which is the id itself or title words followed by the packed id. */
export function threadIdFromSlug(slug: string): string | undefined {
  const plain = UUID.exec(slug)?.[0];
  if (plain) return plain.toLowerCase();
  const packed = PACKED_UUID.exec(slug)?.[1];
  if (!packed) return undefined;
  const hex = Buffer.from(packed.replaceAll('.', '+').replaceAll('_', '/'), 'base64').toString('hex');
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** The ids of the threads that a text links to. */
export function linkedThreadIds(text: string): string[] {
  return [...text.matchAll(THREAD_LINK)].flatMap(
    ([, slug = '']) => threadIdFromSlug(slug.replace(/\.+$/, '')) ?? [],
  );
}

/** Every UUID in a text, in lower case, apart from those in links to threads. */
export function mentionedUuids(text: string): string[] {
  return (text.replace(THREAD_LINK, ' ').match(EVERY_UUID) ?? []).map((uuid) => uuid.toLowerCase());
}

/** The thread that a user means by an id, a slug or any form of thread URL. */
export function parseThreadReference(reference: string): string {
  const path = reference.trim().replace(/[?#].*/s, '');
  const slug = path.includes('/') ? THREAD_PATH.exec(path)?.[1] : path;
  const uuid = slug && threadIdFromSlug(slug);
  if (uuid) return uuid;
  const problem = path.includes('/page/') ? 'is a Page, and Pages are not threads' : 'names no thread';
  throw new UsageError(
    `"${oneLine(reference)}" ${problem}. Give a thread's UUID or a URL like ${SERVICE_ORIGIN}/search/….`,
  );
}
