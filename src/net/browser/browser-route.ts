import type { Page } from 'playwright-core';
import { PplxError } from '../../base/errors.ts';
import { MINUTE } from '../../base/time.ts';
import type { WaitContext } from '../clock.ts';
import { ChallengeError, TransientError } from '../errors.ts';
import type { CookieStore, HttpReply, HttpRequest, Readiness, Route } from '../route.ts';
import { withCookies } from './cookies.ts';
import { hasDisplay } from './installed.ts';
import { BrowserProfile, browserProblem } from './profile.ts';
import {
  challengeAnswered,
  closeConnections,
  fetchInPage,
  loadHomePage,
  showWorkPage,
  untilAborted,
} from './service-page.ts';

const HAND_OVER_CHECK_INTERVAL = 100;
const TIME_TO_ANSWER = 10 * MINUTE;

export interface BrowserRouteOptions extends WaitContext {
  origin: string;
  stateFolder: string;
  cookies: CookieStore;
  /** Whose login is in use, if that is known. */
  userId: () => string | undefined;
  /** A person is there to answer a challenge. */
  attended: boolean;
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
  /** The home page is loaded once at the start, and again to show the user a challenge. */
  #homePage: 'due' | 'due for a challenge' | 'loaded' = 'due';

  constructor(
    private readonly executable: string,
    private readonly options: BrowserRouteOptions,
  ) {}

  async prepare(): Promise<Readiness> {
    this.#busy = true;
    try {
      const page = await this.#openPage();
      if (this.#homePage === 'loaded') return 'ready';
      await withCookies(page.context(), this.options, () =>
        untilAborted(this.#visit(page), this.options.signal),
      );
    } catch (error) {
      await this.close();
      throw error instanceof PplxError
        ? error
        : new PplxError(`The browser failed: ${browserProblem(error)}`);
    }
    this.#homePage = 'loaded';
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
    if (!this.#canAskUser) throw unansweredChallenge();
    this.#homePage = 'due for a challenge';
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

  get #canAskUser(): boolean {
    return this.options.attended && hasDisplay();
  }

  async #openPage(): Promise<Page> {
    if (this.#browser && !this.#browser.page.isClosed()) return this.#browser.page;
    await this.close();
    const { stateFolder, userId, origin } = this.options;
    const profile = BrowserProfile.ofUser(stateFolder, userId());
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
    if (outcome === 'challenged') {
      if (!this.#canAskUser) throw unansweredChallenge();
      const text = 'Cloudflare shows a challenge. Answer it in the browser window.';
      report({ type: 'notice', level: 'warning', text });
      if (!(await challengeAnswered(page, TIME_TO_ANSWER))) throw unansweredChallenge();
    } else if (this.#homePage === 'due for a challenge') {
      // With nothing for the user to answer, a retry would only be challenged again (E7).
      throw new ChallengeError(
        'Cloudflare challenges the browser too, but shows nothing to answer. Try again later.',
      );
    }
    await showWorkPage(page, origin);
  }
}

function unansweredChallenge(): ChallengeError {
  return new ChallengeError(
    'Cloudflare answered the browser with a challenge; this says nothing about your login. Progress is saved. ' +
      'Run the command in a terminal on a desktop, and answer the challenge in the window.',
  );
}
