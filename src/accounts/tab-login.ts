/** The login of the tab route. It stays in the user's browser, where they can change it at any moment. */
import { SignInError } from '../base/errors.ts';
import type { HttpReply, HttpRequest, Readiness, Route } from '../net/route.ts';
import { ACCOUNT_HEADER } from '../perplexity/service.ts';

const ACCOUNT_USED_HEADER = 'x-pplx-account-used';
const UNAUTHORIZED = 401;

export function tabSignInError(cause: string): SignInError {
  return new SignInError(cause, ' Sign in to the right account in that browser, and run the command again.');
}

export function accountChangedError(addition = ''): SignInError {
  return tabSignInError(
    `Your browser has signed out of Perplexity, or switched to another account, since this command began.${addition} Progress is saved.`,
  );
}

/** Lets no reply through that was made for another account than the request named. */
export class AccountGuard implements Route {
  /** The last reply said that it was made for the account that the request named. */
  isLastReplyConfirmed = false;

  constructor(private readonly route: Required<Route>) {}

  async send(request: HttpRequest, signal: AbortSignal): Promise<HttpReply> {
    const reply = await this.route.send(request, signal);
    const wanted = request.headers[ACCOUNT_HEADER];
    const used = reply.headers.get(ACCOUNT_USED_HEADER);
    this.isLastReplyConfirmed = used === wanted;
    if (wanted && reply.status === UNAUTHORIZED) throw accountChangedError();
    if (wanted && used && used !== wanted)
      throw accountChangedError(request.creates ? ' What was just sent went to that account.' : '');
    return reply;
  }

  prepare(request: HttpRequest): Promise<Readiness> {
    return this.route.prepare(request);
  }

  meetChallenge(challenge: Error): void {
    this.route.meetChallenge(challenge);
  }
}
