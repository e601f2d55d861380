import { asNumber, asObject, asString } from '../base/json.ts';
import type { CompleteReply } from '../net/client.ts';
import {
  BadReplyError,
  CHALLENGE_ADVICE,
  ChallengeError,
  GoneError,
  ItemRefusedError,
  PortalError,
  RefusedError,
  TransientError,
} from '../net/errors.ts';

/** Cloudflare's own: it could not get an answer from the service. */
const EDGE_STATUSES = [520, 521, 522, 523, 524, 525, 526, 527, 530];
const TRANSIENT_STATUSES = new Set([408, 429, 500, 502, 503, 504, ...EDGE_STATUSES]);
const NETWORK_SIGN_IN_REQUIRED = 511;
const GONE_CODES = ['ENTRY_DELETED', 'ENTRY_EXPIRED'];
const ITEM_REFUSALS = ['VIEW_THREAD_NOT_ALLOWED', 'thread_usage_forbidden', 'ASSET_ACCESS_DENIED'];
export const SPACE_REFUSALS = [
  'COLLECTION_ACCESS_NOT_ALLOWED',
  'SPACE_ACCESS_NOT_ALLOWED',
  'INVALID_COLLECTION',
];
/** These name the item as what is wrong, so unlike the refusals above they cannot come from a dead login. */
const BAD_ITEMS = [...SPACE_REFUSALS, 'INVALID_THREAD'];
/** Cloudflare's number for its own rate limit, which is waited out like any other. */
const EDGE_RATE_LIMIT = 1015;
const KNOWN_CODES = [
  ...GONE_CODES,
  ...ITEM_REFUSALS,
  ...BAD_ITEMS,
  'ASSET_NOT_FOUND',
  'VIEW_COLLECTION_NOT_ALLOWED',
  'RATE_LIMITED',
];

/** The error that a reply stands for, or undefined when it may be read (E2 to E7). */
export function classify(reply: CompleteReply): Error | undefined {
  const { status } = reply;
  const edgeError = edgeErrorOf(reply);
  if (edgeError === EDGE_RATE_LIMIT)
    return new TransientError(`Cloudflare error ${edgeError}`, { status: 429 });
  const isBlocked = edgeError !== undefined && !TRANSIENT_STATUSES.has(status);
  if (isBlocked || isChallenge(reply)) {
    const answer = isBlocked ? `its error ${edgeError || status}` : 'a challenge page';
    return new ChallengeError(
      `Cloudflare answered with ${answer}; this says nothing about your login. Try --transport browser. ${CHALLENGE_ADVICE}`,
    );
  }
  const isOk = status >= 200 && status < 300;
  if (status >= 300 && status < 400)
    return new PortalError(`a redirect came in place of JSON (HTTP ${status})`, { status });
  if (status === NETWORK_SIGN_IN_REQUIRED || (isOk && isPage(reply)))
    return new PortalError(`a web page came in place of JSON (HTTP ${status})`, { status });
  const saysFailed = asString(asObject(reply.json).status).toLowerCase() === 'failed';
  // A good reply may quote an error code in an answer, so only a failed one has its text searched.
  const code =
    statedCode(reply.json) ??
    (isOk && !saysFailed ? undefined : KNOWN_CODES.find((known) => reply.text.includes(known)));
  const message = `HTTP ${status}${code ? ` ${code}` : ''}`;

  if (code === 'RATE_LIMITED') return new TransientError(message, { status: 429, code });
  if (isOk)
    return saysFailed
      ? new BadReplyError(`the service reported a failure (${message})`, { status, code })
      : undefined;
  if (TRANSIENT_STATUSES.has(status)) return new TransientError(message, { status, code });
  if (status === 400 && code && GONE_CODES.includes(code)) return new GoneError(message, { status, code });
  if (status === 403 && code && ITEM_REFUSALS.includes(code))
    return new ItemRefusedError(message, { status, code });
  if (code && BAD_ITEMS.includes(code)) return new BadReplyError(message, { status, code });
  if (status === 401 || status === 403) return new RefusedError(message, { status, code });
  return new BadReplyError(message, { status, code });
}

/** Cloudflare's own number for an error, when it answers a request for JSON with JSON or with one line of text. */
function edgeErrorOf({ json, text }: CompleteReply): number | undefined {
  const body = asObject(json);
  if (body.cloudflare_error === true) return asNumber(body.error_code) ?? 0;
  const number = /^\s*error code: (\d{3,4})\s*$/.exec(text)?.[1];
  return number ? Number(number) : undefined;
}

function isPage({ headers, text, json }: CompleteReply): boolean {
  if (json !== undefined || /^\s*[[{]/.test(text)) return false;
  return /^\s*</.test(text) || /html/i.test(headers.get('content-type') ?? '');
}

function isChallenge({ headers, text, json }: CompleteReply): boolean {
  if (headers.get('cf-mitigated') === 'challenge') return true;
  return json === undefined && /^\s*</.test(text) && /Just a moment|cf[-_]chl|Attention Required/.test(text);
}

/** No source records a whole error body, and the code has been seen in three places. One that we know counts in two more. */
function statedCode(json: unknown): string | undefined {
  const body = asObject(json);
  const stated = [body.error_code, asObject(body.detail).error_code, body._response_type].map(asString);
  const anywhere = [...stated, asString(body.detail), asString(body.error)];
  return (
    anywhere.find((code) => KNOWN_CODES.includes(code)) ?? stated.find((code) => /^\w{1,64}$/.test(code))
  );
}
