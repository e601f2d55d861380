/** The reader's routes. */
import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import { ThreadFolder } from '../archive/folder/confined-folder.ts';
import { ASSET_FILES, CONVERSATION } from '../archive/layout.ts';
import { describeError, PplxError } from '../base/errors.ts';
import { MINUTE } from '../base/time.ts';
import type { OpenArchive } from '../core/open-archive.ts';
import type { Facets } from '../search/model.ts';
import type { SearchIndex } from '../search/search-index.ts';
import { isSecret, loopbackOnly } from './access.ts';
import { assets } from './assets.ts';
import { readHealth } from './health.ts';
import type { Links } from './links.ts';
import { healthPage, healthSummary } from './pages/health.ts';
import { messagePage } from './pages/layout.ts';
import { libraryPage } from './pages/library.ts';
import { relatedList, resultList } from './pages/results.ts';
import { threadPage } from './pages/thread.ts';
import { unfetchedPage } from './pages/unfetched.ts';
import { parseSelection, type Selection, select } from './selection.ts';
import { sendFile } from './send-file.ts';

const RELATED_THREADS = 5;

interface Parts {
  archive: OpenArchive;
  links: Links;
  /** Can be traded for the token, once. */
  ticket: string;
  warn(text: string): void;
}

export function createApp(parts: Parts): Hono {
  const { links, warn } = parts;
  return new Hono()
    .use(loopbackOnly)
    .route('/assets', assets)
    .route('/', gate(parts))
    .route('/', libraryRoutes(parts))
    .route('/thread/:uuid', threadRoutes(parts))
    .notFound((context) =>
      context.html(
        messagePage(links, 'Not in this archive', 'There is no thread or file at this address.'),
        404,
      ),
    )
    .onError((error, context) => {
      warn(`${context.req.path} could not be shown: ${describeError(error)}`);
      const admitted = isSecret(context.req.query('token'), links.token) ? links : undefined;
      return context.html(messagePage(admitted, 'This page could not be shown', describeError(error)), 500);
    });
}

/** Nothing behind it is reached without the token. */
function gate({ links, ticket }: Parts): Hono {
  let isTicketUsed = false;
  return new Hono()
    .get('/launch/:ticket', (context, next) => {
      if (isTicketUsed || !isSecret(context.req.param('ticket'), ticket)) return next();
      isTicketUsed = true;
      return context.redirect(links.to('/'));
    })
    .use(async (context, next) => {
      if (isSecret(context.req.query('token'), links.token)) return next();
      const advice = html`Open the whole address that <code>pplx-export serve</code> printed. It is a new one
        each time the reader starts.`;
      return context.html(messagePage(undefined, 'This address lacks the right token', advice), 401);
    });
}

function libraryRoutes({ archive, links }: Parts): Hono {
  let menus: { facets: Facets; readAt: number } | undefined;

  /** Counting the facets takes as long as a search, so a search makes do with recent ones. */
  function facetsFor(index: SearchIndex, { q }: Selection): Facets {
    if (!q || !menus || Date.now() - menus.readAt > MINUTE)
      menus = { facets: index.facets(), readAt: Date.now() };
    return menus.facets;
  }

  return new Hono()
    .get('/', (context) => {
      const selection = parseSelection(context.req.query());
      return archive.query((index) =>
        context.html(libraryPage(links, selection, select(index, selection), facetsFor(index, selection))),
      );
    })
    .get('/results', (context) => {
      const selection = parseSelection(context.req.query());
      return archive.query((index) => context.html(resultList(links, selection, select(index, selection))));
    })
    .get('/health', async (context) =>
      context.html(healthPage(links, archive.root, await readHealth(archive))),
    )
    .get('/health/summary', async (context) => context.html(healthSummary(await readHealth(archive))));
}

function threadRoutes({ archive, links }: Parts): Hono {
  const find = (context: Context) => archive.query((index) => index.find(context.req.param('uuid') ?? ''));
  const open = (folder: string) => new ThreadFolder(archive.root, folder);

  async function file(
    context: Context,
    pick: (folder: ThreadFolder) => string | undefined,
  ): Promise<Response> {
    const folder = (await find(context))?.folder;
    const path = folder && pick(open(folder));
    return path ? sendFile(context, path) : context.notFound();
  }

  return new Hono()
    .get('/', async (context) => {
      const thread = await find(context);
      if (!thread) return context.notFound();
      if (!thread.folder)
        return context.html(
          unfetchedPage(links, thread, await archive.run(({ catalog }) => catalog.states.get(thread.uuid))),
        );
      const { mark, unfinished } = context.req.query();
      const options = { isUnfinished: Boolean(unfinished) };
      const marks = mark ? await archive.query((index) => index.marks(thread.uuid, mark, options)) : [];
      try {
        return context.html(threadPage(links, open(thread.folder).read(), marks));
      } catch (error) {
        throw new PplxError(`${thread.folder}: ${describeError(error)}`);
      }
    })
    .get('/related', async (context) => {
      const thread = await find(context);
      if (!thread) return context.notFound();
      const related = await archive.query((index) => index.related(thread.uuid, RELATED_THREADS));
      return context.html(html`${relatedList(links, related)}`);
    })
    .get(`/${CONVERSATION}`, (context) => file(context, (folder) => folder.file(CONVERSATION)))
    .get(`/${ASSET_FILES}/:name`, (context) =>
      file(context, (folder) => folder.asset(context.req.param('name'))),
    );
}
