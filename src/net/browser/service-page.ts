/** A browser tab on the service's origin, from which requests are made. */
import type { Page, Response as PageResponse } from 'playwright-core';
import { NotSentError, TransientError } from '../errors.ts';
import { type HttpReply, type HttpRequest, SOME_REDIRECT } from '../route.ts';
import { untilAborted } from '../until-aborted.ts';
import { browserProblem } from './problem.ts';

const WORK_PAGE =
  '<!doctype html><link rel="icon" href="data:,"><title>pplx-export</title><p>pplx-export is using this window, and closes it when it is done.';

/** Shows a page of our own under the service's origin. It costs no request and runs none of the site's scripts. */
export async function showWorkPage(page: Page, origin: string): Promise<void> {
  // The newest route wins. Lifting the earlier one first would let the home page's requests out.
  await page.route('**', (route) =>
    route.request().isNavigationRequest()
      ? route.fulfill({ contentType: 'text/html', body: WORK_PAGE })
      : route.abort(),
  );
  await page.goto(origin);
  await page.unrouteAll();
}

/** Loads the home page's document and nothing that it refers to. */
export async function loadHomePage(page: Page, origin: string): Promise<'served' | 'challenged'> {
  await page.route('**', (route) => {
    const request = route.request();
    const isDocument = request.isNavigationRequest() && request.frame() === page.mainFrame();
    return isDocument ? route.continue() : route.abort();
  });
  // Should the page fail to load, the request that follows meets the same trouble and is retried by the rules.
  const response = await page.goto(origin, { waitUntil: 'domcontentloaded' }).catch(() => null);
  return response && (await isChallenge(response).catch(() => false)) ? 'challenged' : 'served';
}

/** Fails for a redirect, and for a page that was left before it could be read. */
async function isChallenge(response: PageResponse): Promise<boolean> {
  if (response.headers()['cf-mitigated'] === 'challenge' || response.status() === 403) return true;
  return /<title>\s*Just a moment/i.test(await response.text());
}

/**
 * When a connection that was used before drops without a reply, Chromium sends the request again by itself,
 * even a POST. On a new connection it does not, so nothing is created twice (E8).
 */
export async function closeConnections(page: Page): Promise<void> {
  try {
    const tab = await page.context().newPage();
    await tab.goto('chrome://net-internals/#sockets');
    await tab.evaluate("chrome.send('flushSocketPools')");
    await tab.close();
  } catch (error) {
    throw new NotSentError(
      `Nothing was sent: the browser could not be kept from sending it twice (${browserProblem(error)}).`,
    );
  }
}

/** The body comes over chunk by chunk as it is read, so a stream stays live. */
export async function fetchInPage(page: Page, request: HttpRequest, signal: AbortSignal): Promise<HttpReply> {
  const step = <T>(work: Promise<T>) =>
    untilAborted(work, signal).catch((error) => {
      throw new TransientError(`network error in the browser (${browserProblem(error)})`);
    });
  signal.throwIfAborted();
  const transfer = await step(
    page.evaluateHandle(startTransfer, {
      url: request.url.href,
      init: { method: request.method, headers: request.headers, body: request.body },
    }),
  );
  // The page may be gone by then, and the transfer with it.
  const end = () =>
    Promise.allSettled([transfer.evaluate(({ controller }) => controller.abort()), transfer.dispose()]);
  signal.addEventListener('abort', end, { once: true });

  const { status, headers } = await step(transfer.evaluate(({ head }) => head));
  async function* body() {
    for (;;) {
      const chunk = await step(transfer.evaluate(({ nextChunk }) => nextChunk()));
      if (!chunk) return;
      yield chunk;
    }
  }
  return { status: status || SOME_REDIRECT, headers: new Headers(headers), body: body() };
}

/** Runs in the page, so it can use nothing from this file. */
function startTransfer({ url, init }: { url: string; init: Omit<HttpRequest, 'url'> }) {
  const controller = new AbortController();
  const settings = { ...init, redirect: 'manual', cache: 'no-store', signal: controller.signal } as const;
  const response = fetch(url, settings);
  const reader = response.then(({ body }) => body?.getReader());
  return {
    controller,
    head: response.then(({ status, headers }) => ({ status, headers: [...headers] })),
    nextChunk: async (): Promise<Uint8Array | undefined> => (await (await reader)?.read())?.value,
  };
}
