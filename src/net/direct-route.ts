import { fetch } from 'undici';
import { createDispatcher, toReply } from './http.ts';
import type { CookieStore, HttpReply, HttpRequest, Route } from './route.ts';

/** Requests from this process, with the user's cookies and their browser's user agent. */
export class DirectRoute implements Route {
  readonly #dispatcher = createDispatcher();
  readonly #cookies: CookieStore;
  readonly #userAgent: string;

  constructor(cookies: CookieStore, userAgent: string) {
    this.#cookies = cookies;
    this.#userAgent = userAgent;
  }

  async send({ method, url, headers, body }: HttpRequest, signal: AbortSignal): Promise<HttpReply> {
    const response = await fetch(url, {
      method,
      headers: { ...headers, 'user-agent': this.#userAgent, cookie: this.#cookies.headerFor(url) },
      body,
      redirect: 'manual',
      dispatcher: this.#dispatcher,
      signal,
    });
    await this.#cookies.receive(response.headers.getSetCookie(), url);
    return toReply(response);
  }
}
