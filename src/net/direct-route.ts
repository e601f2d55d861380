import { BUILT_IN_PATIENCE, createFetch } from './http.ts';
import type { CookieStore, HttpReply, HttpRequest, Route } from './route.ts';

/** Requests from this process, with the user's cookies and their browser's user agent. */
export class DirectRoute implements Route {
  readonly #fetch = createFetch();
  readonly #patientFetch = createFetch({ patient: true });
  readonly #cookies: CookieStore;
  readonly #userAgent: () => string;

  constructor(cookies: CookieStore, userAgent: () => string) {
    this.#cookies = cookies;
    this.#userAgent = userAgent;
  }

  async send(
    { method, url, headers, body, timeout = 0 }: HttpRequest,
    signal: AbortSignal,
  ): Promise<HttpReply> {
    const fetch = timeout < BUILT_IN_PATIENCE ? this.#fetch : this.#patientFetch;
    const reply = await fetch(url, {
      method,
      headers: { ...headers, 'user-agent': this.#userAgent(), cookie: this.#cookies.headerFor(url) },
      body,
      signal,
    });
    await this.#cookies.receive(reply.setCookies, url);
    return reply;
  }
}
