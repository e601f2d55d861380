import type { HttpReply } from './route.ts';

/** The reply's body, failing as soon as it is known to be longer than `limit` bytes. */
export async function* withinLimit(
  { headers, body }: Omit<HttpReply, 'status'>,
  limit: number,
  tooLarge: () => Error,
): AsyncGenerator<Uint8Array> {
  if (Number(headers.get('content-length')) > limit) throw tooLarge();
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    yield chunk;
  }
}
