import type { Page } from 'playwright-core';
import { PplxError } from '../../base/errors.ts';
import type { WaitContext } from '../clock.ts';
import { CHALLENGE_ADVICE, ChallengeError, TransientError } from '../errors.ts';
import type { CookieStore, HttpReply, HttpRequest, Readiness, Route } from '../route.ts';
import { untilAborted } from '../until-aborted.ts';
import { withCookies } from './cookies.ts';
import { hasDisplay } from './installed.ts';
import { browserProblem } from './problem.ts';
import { BrowserProfile } from './profile.ts';
import { closeConnections, fetchInPage, loadHomePage, showWorkPage } from './service-page.ts';

const HAND_OVER_CHECK_INTERVAL = 100;

export interface BrowserRouteOptions extends WaitContext {
  origin: string;
  stateFolder: string;
  cookies: CookieStore;
  /** Whose login is in use, if that is known. */
  userId: () => string | undefined;
}

interface OpenBrowser {
  profile: BrowserProfile;
  page: Page;
  handOverTimer: NodeJS.Timeout;
}

/** The same requests, made from a page of the user's installed browser. */
export class BrowserRoute implements Route {
  #browser: OpenBrowser | undefined;
  #closing: Promise<void> | undefined;
  #busy = false;
  #hasLoadedHomePage = false;

  constructor(
    private readonly executable: string,
    private readonly options: BrowserRouteOptions,
  ) {}

  async prepare(): Promise<Readiness> {
    this.#busy = true;
    try {
      const page = await this.#openPage();
      if (this.#hasLoadedHomePage) return 'ready';
      await withCookies(page.context(), this.options, () =>
        untilAborted(this.#visit(page), this.options.signal),
      );
    } catch (error) {
      await this.close();
      throw error instanceof PplxError
        ? error
        : new PplxError(`The browser failed: ${browserProblem(error)}`);
    }
    this.#hasLoadedHomePage = true;
    this.#busy = false;
    return 'turn spent';
  }

  async send(request: HttpRequest, signal: AbortSignal): Promise<HttpReply> {
    // The signal also fires when the reply has been read.
    signal.addEventListener('abort', () => {
      this.#busy = false;
    });
    const page = this.#browser?.page;
    if (!page || page.isClosed()) throw new TransientError('the browser was closed');
    if (request.creates) await untilAborted(closeConnections(page), signal);
    const exchange = () => fetchInPage(page, request, signal);
    return untilAborted(withCookies(page.context(), this.options, exchange), signal);
  }

  meetChallenge(): void {
    throw challengeError();
  }

  async close(): Promise<void> {
    if (this.#browser) {
      const { profile, page, handOverTimer } = this.#browser;
      this.#browser = undefined;
      clearInterval(handOverTimer);
      this.#closing = Promise.allSettled([page.context().close()]).then(() => profile.release());
    }
    await this.#closing;
  }

  async #openPage(): Promise<Page> {
    if (this.#browser && !this.#browser.page.isClosed()) return this.#browser.page;
    await this.close();
    const { stateFolder, userId, origin } = this.options;
    const profile = BrowserProfile.ofUser(stateFolder, userId(), this.executable);
    await profile.acquire(this.options);
    const context = await profile
      .launch(this.executable, origin, { headless: !hasDisplay() })
      .catch((error) => {
        profile.release();
        throw error;
      });
    const page = context.pages()[0] ?? (await context.newPage());
    const handOver = () => !this.#busy && profile.isWanted && this.close();
    this.#browser = { profile, page, handOverTimer: setInterval(handOver, HAND_OVER_CHECK_INTERVAL).unref() };
    await showWorkPage(page, origin);
    return page;
  }

  async #visit(page: Page): Promise<void> {
    const { origin, report } = this.options;
    const outcome = await loadHomePage(page, origin);
    report({ type: 'trace', text: `GET / in the browser: ${outcome}` });
    if (outcome === 'challenged') throw challengeError();
    await showWorkPage(page, origin);
  }
}

function challengeError(): ChallengeError {
  return new ChallengeError(
    `Cloudflare answered the browser with a challenge; this says nothing about your login. Progress is saved. ${CHALLENGE_ADVICE}`,
  );
}
