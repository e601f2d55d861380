/** Which endpoint a request is for, and whether it gets that far. */
import { modelsConfig, page, quota, robots, session } from './endpoints/account.ts';
import { listArticles, readArticle } from './endpoints/articles.ts';
import { listArtifacts, searchArtifacts } from './endpoints/artifacts.ts';
import { ask, reconnect } from './endpoints/ask.ts';
import { renewAsset, renewUpload } from './endpoints/assets.ts';
import type { Call, ServiceState } from './endpoints/call.ts';
import { listPinned, listThreads } from './endpoints/lists.ts';
import {
  listMemories,
  listNotes,
  listSavedPrompts,
  listTasks,
  profile,
  userSettings,
} from './endpoints/personal.ts';
import { listRecent } from './endpoints/recent.ts';
import { getSkill, listSkills } from './endpoints/skills.ts';
import { linkToSpaceFile, listSpaceFiles } from './endpoints/space-files.ts';
import { createSpace, getSpace, listSpaces, listSpaceThreads, moveThreads } from './endpoints/spaces.ts';
import { creditUsage, markViewed, readCursor, readThread } from './endpoints/threads.ts';
import { createUploadUrls, processUploads } from './endpoints/uploads.ts';
import {
  challenge,
  json,
  type LoggedRequest,
  type Reply,
  type RequestKind,
  refusal,
  withHeaders,
} from './exchange.ts';
import { type Account, setCookieHeader } from './logins.ts';

const ENDPOINTS: [pattern: RegExp, kind: RequestKind, answer: (call: Call) => Reply][] = [
  [/^GET \/api\/auth\/session$/, 'probe', session],
  [/^\w+ \/rest\/thread\/list_ask_threads$/, 'list', listThreads],
  [/^POST \/rest\/thread\/list_pinned_ask_threads$/, 'pinned', listPinned],
  [/^GET \/rest\/thread\/list_recent$/, 'recent', listRecent],
  [/^POST \/rest\/thread\/mark_viewed$/, 'mark-viewed', markViewed],
  [/^GET \/rest\/thread\/([^/]+)$/, 'thread', readThread],
  [/^GET \/rest\/collections\/list_user_collections$/, 'spaces', listSpaces],
  [/^GET \/rest\/collections\/get_collection$/, 'space', getSpace],
  [/^GET \/rest\/collections\/list_collection_threads$/, 'space-threads', listSpaceThreads],
  [/^POST \/rest\/collections\/create_collection$/, 'create-space', createSpace],
  [/^POST \/rest\/collections\/batch_move_threads$/, 'move', moveThreads],
  [/^GET \/rest\/user\/get_user_ai_profile$/, 'profile', profile],
  [/^GET \/rest\/user\/settings$/, 'settings', userSettings],
  [/^GET \/rest\/memories\/list$/, 'memories', listMemories],
  [/^POST \/rest\/perplexity_ask\/graphql$/, 'notes', listNotes],
  [/^GET \/rest\/skills$/, 'skills', listSkills],
  [/^GET \/rest\/skills\/([^/]+)$/, 'skill', getSkill],
  [/^GET \/rest\/tasks\/$/, 'tasks', listTasks],
  [/^GET \/rest\/tasks\/shortcuts\/mentions$/, 'prompts', listSavedPrompts],
  [/^POST \/rest\/file-repository\/list-files$/, 'space-files', listSpaceFiles],
  [/^POST \/rest\/file-repository\/download(?:-file)?$/, 'space-file-link', linkToSpaceFile],
  [/^GET \/rest\/billing\/credits\/thread-usage$/, 'usage', creditUsage],
  [/^GET \/rest\/assets\/([^/]+)\/data$/, 'asset', renewAsset],
  [/^POST \/rest\/assets\/search$/, 'artifacts', searchArtifacts],
  [/^GET \/rest\/assets\/$/, 'artifacts', listArtifacts],
  [/^POST \/rest\/file-repository\/download-attachment$/, 'upload-link', renewUpload],
  [/^GET \/rest\/article\/list_ask_articles$/, 'articles', listArticles],
  [/^GET \/rest\/article\/([^/]+)$/, 'article', readArticle],
  [/^GET \/rest\/models\/config(?:\/v2)?$/, 'models', modelsConfig],
  [/^GET \/rest\/rate-limit\/(status|all)$/, 'quota', quota],
  [/^POST \/rest\/uploads\/batch_create_upload_urls$/, 'upload-urls', createUploadUrls],
  [/^POST \/rest\/sse\/attachment_processing\/subscribe$/, 'processing', processUploads],
  [/^POST \/rest\/sse\/perplexity_ask$/, 'ask', ask],
  [/^\w+ \/rest\/sse\/perplexity_ask\/reconnect\/([^/]+)$/, 'reconnect', reconnect],
];
const LISTS: RequestKind[] = ['list', 'pinned', 'recent', 'spaces', 'space-threads'];

/** Fills in what the log says a request is about. */
export function describeRequest({ library, logins }: ServiceState, request: LoggedRequest): void {
  const { query, body, path } = request;
  const { kind = /^\/(rest|api)\//.test(path) ? 'unknown' : 'page', id = '' } = endpointOf(request) ?? {};
  request.kind = kind === 'thread' && query.with_schematized_response === 'true' ? 'blocks' : kind;
  request.account = logins.identify(request.headers)?.name;
  if (LISTS.includes(kind)) request.offset = Number(body.offset ?? query.offset ?? 0);
  if (kind === 'usage') request.thread = library.getByContext(query.thread_id ?? '')?.uuid;
  if (kind === 'thread' || kind === 'article') {
    request.thread = library.get(id)?.uuid ?? id;
    request.page = readCursor(query.cursor).page;
  }
}

export function answerRequest(service: ServiceState, request: LoggedRequest, signal: AbortSignal): Reply {
  const { headers, kind, path } = request;
  if (isChallenged(service, request)) return challenge();
  const account = service.logins.identify(headers);
  if (kind === 'page') return path === '/robots.txt' ? robots() : page(service, account);
  const endpoint = endpointOf(request);
  if (!endpoint) return refusal(404, 'NOT_FOUND');
  if (!account) return kind === 'probe' ? json({}) : emptyListOr(kind, refusal(401, 'UNAUTHORIZED'));

  const named = headers['x-pplx-account'];
  if (named && named !== account.id) return refusal(401, 'UNAUTHORIZED');
  if (!named && kind !== 'probe') return emptyListOr(kind, refusal(403, 'VIEW_THREAD_NOT_ALLOWED'));
  if (!named && service.logins.mustBeNamed(account, headers)) return json({});
  const reply = endpoint.answer({ ...service, request, account, id: endpoint.id, signal });
  return withHeaders(reply, loginHeaders(service, request, account));
}

function endpointOf({ method, path }: LoggedRequest) {
  for (const [pattern, kind, answer] of ENDPOINTS) {
    const match = pattern.exec(`${method} ${path}`);
    if (match) return { kind, answer, id: match[1] ?? '' };
  }
  return undefined;
}

/** Only a browser says where a request comes from. */
function isChallenged({ settings }: ServiceState, { headers }: LoggedRequest): boolean {
  const isBrowser = Boolean(headers['sec-fetch-site']);
  const isCleared = isBrowser && /(?:^|; )cf_clearance=/.test(headers.cookie ?? '');
  return { off: false, direct: !isBrowser, uncleared: !isCleared, all: true }[settings.challenge];
}

function emptyListOr(kind: RequestKind, other: Reply): Reply {
  return LISTS.includes(kind) ? json([]) : other;
}

function loginHeaders({ logins }: ServiceState, { headers, fault }: LoggedRequest, account: Account) {
  // A cookie rolled in a reply that never arrives would sign the client out.
  const rolled = fault === 'lost' || fault === 'cut-off' ? [] : logins.roll(account, headers);
  return {
    'x-pplx-account-used': account.id,
    'cf-ray': 'simulated',
    'set-cookie': rolled.map(setCookieHeader),
  };
}
