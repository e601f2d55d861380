export interface HttpRequest {
  method: 'GET' | 'POST';
  url: URL;
  headers: Record<string, string>;
  body: string | undefined;
  /** How long the caller waits for the next byte; the route must not give up sooner. */
  timeout?: number | undefined;
  /** E8: it creates something, so it is sent again only when it surely had no effect. */
  creates?: boolean;
}

export interface HttpReply {
  status: number;
  headers: { get(name: string): string | null };
  body: AsyncIterable<Uint8Array>;
}

/** A way to the service. It adds the user's cookies and follows no redirect; it neither paces nor retries. */
export interface Route {
  send(request: HttpRequest, signal: AbortSignal): Promise<HttpReply>;
  /** Runs in the request's turn, before `send`. Getting ready may take a request of its own, and so the turn. */
  prepare?(): Promise<Readiness>;
  /** E7: throws unless the route has another way to send the request that was challenged. */
  meetChallenge?(challenge: Error): void;
}

export type Readiness = 'ready' | 'turn spent';

/** A cookie of the service's origin. */
export interface Cookie {
  name: string;
  value: string;
  expires: number | undefined;
}

/** The user's cookies, as a browser needs them. */
export interface CookieList {
  list(): Cookie[];
  update(changed: Cookie[], removed: Cookie[]): Promise<void>;
}

/** The user's cookies, as a route needs them. */
export interface CookieStore {
  headerFor(url: URL): string;
  /** Takes a reply's `Set-Cookie` lines, since the service rolls its tokens. */
  receive(setCookies: string[], url: URL): void | Promise<void>;
}
