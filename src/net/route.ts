export interface HttpRequest {
  method: 'GET' | 'POST';
  url: URL;
  headers: Record<string, string>;
  body: string | undefined;
  /** How long the caller waits for the next byte; the route must not give up sooner. */
  timeout?: number | undefined;
}

export interface HttpReply {
  status: number;
  headers: { get(name: string): string | null };
  body: AsyncIterable<Uint8Array>;
}

/** A way to the service. It adds the user's cookies and follows no redirect; it neither paces nor retries. */
export interface Route {
  send(request: HttpRequest, signal: AbortSignal): Promise<HttpReply>;
}

/** The user's cookies, as a route needs them. */
export interface CookieStore {
  headerFor(url: URL): string;
  /** Takes a reply's `Set-Cookie` lines, since the service rolls its tokens. */
  receive(setCookies: string[], url: URL): void | Promise<void>;
}
