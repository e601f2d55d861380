import { BUILT_IN_TIMEOUT, createFetch } from './http.ts';
import type { CookieStore, HttpReply, HttpRequest, Route } from './route.ts';
import { readSetCookies } from './set-cookie.ts';

/** Requests from this process, with the user's cookies and their browser's user agent. */
export class DirectRoute implements Route {
  readonly #fetch = createFetch();
  readonly #untimedFetch = createFetch({ untimed: true });

  constructor(
    private readonly origin: string,
    private readonly cookies: CookieStore,
    private readonly userAgent: () => string,
  ) {}

  async send(
    { method, url, headers, body, timeout = 0 }: HttpRequest,
    signal: AbortSignal,
  ): Promise<HttpReply> {
    const fetch = timeout < BUILT_IN_TIMEOUT ? this.#fetch : this.#untimedFetch;
    const store = url.origin === this.origin ? this.cookies : undefined;
    const pairs = store?.list().map(({ name, value }) => `${name}=${value}`) ?? [];
    const reply = await fetch(url, {
      method,
      headers: { ...headers, 'user-agent': this.userAgent(), cookie: pairs.join('; ') },
      body,
      signal,
    });
    const { changed, removed } = readSetCookies(reply.setCookies, Date.now());
    await store?.update(changed, removed);
    return reply;
  }
}
