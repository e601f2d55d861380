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

/** A cookie of the service's origin. It has no date, since the service decides when a login ends. */
export interface Cookie {
  name: string;
  value: string;
}

/** The user's cookies. A route stores each change at once, since the service rolls its tokens. */
export interface CookieStore {
  list(): Cookie[];
  update(changed: Cookie[], removed: Cookie[]): Promise<void>;
}
