/** A request as the log records it, and the reply to it. */
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { JsonObject } from '../base/json.ts';

export type RequestKind =
  | 'probe'
  | 'list'
  | 'pinned'
  | 'recent'
  | 'thread'
  | 'blocks'
  | 'spaces'
  | 'space'
  | 'space-threads'
  | 'profile'
  | 'settings'
  | 'memories'
  | 'notes'
  | 'skills'
  | 'skill'
  | 'tasks'
  | 'prompts'
  | 'space-files'
  | 'space-file-link'
  | 'create-space'
  | 'move'
  | 'mark-viewed'
  | 'usage'
  | 'asset'
  | 'artifacts'
  | 'upload-link'
  | 'articles'
  | 'article'
  | 'models'
  | 'quota'
  | 'upload-urls'
  | 'processing'
  | 'ask'
  | 'reconnect'
  | 'page'
  | 'download'
  | 'upload'
  | 'unknown';

export interface LoggedRequest {
  kind: RequestKind;
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  /** Its JSON, or the fields of its form, with a file as its bytes. */
  body: JsonObject;
  /** The name of the account whose login it carried. */
  account?: string;
  /** The id of the thread that it is about. */
  thread?: string;
  /** The page of a thread, from 1. */
  page?: number;
  /** Where a page of a list begins. */
  offset?: number;
  status?: number;
  retryAfter?: string;
  /** `broken` by the simulator, or `abandoned` by the client. Unset while in flight. */
  outcome?: 'answered' | 'broken' | 'abandoned';
  /** The scripted fault that it met. */
  fault?: string;
  /** Milliseconds on the clock of `performance.now()`. */
  start: number;
  /** Taken just before the last byte is written, so that a gap is never shorter than the client's pause. */
  end?: number;
}

export interface Reply {
  status: number;
  headers: OutgoingHttpHeaders;
  /** A stream is sent piece by piece. */
  body: string | Uint8Array | AsyncIterable<Uint8Array>;
  /** The connection is dropped where the body ends. */
  breaks?: boolean;
}

export function json(body: unknown, status = 200): Reply {
  return { status, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}

export function refusal(status: number, code: string): Reply {
  return json({ detail: { error_code: code, message: code.toLowerCase().replaceAll('_', ' ') } }, status);
}

export function html(title: string, text: string, status = 200): Reply {
  const body = `<!DOCTYPE html><html lang="en"><head><title>${title}</title><link rel="icon" href="data:,"></head><body><p>${text}</p></body></html>`;
  return { status, headers: { 'content-type': 'text/html; charset=utf-8' }, body };
}

export function challenge(): Reply {
  const page = html('Just a moment...', 'Enable JavaScript and cookies to continue', 403);
  return withHeaders(page, { 'cf-mitigated': 'challenge' });
}

export function withHeaders(reply: Reply, headers: OutgoingHttpHeaders): Reply {
  return { ...reply, headers: { ...reply.headers, ...headers } };
}

export function isApiKind(kind: RequestKind): boolean {
  return kind !== 'download' && kind !== 'upload' && kind !== 'page';
}
