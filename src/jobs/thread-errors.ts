import { AppError, SignInError, TryLaterError } from '../base/errors.ts';
import { GoneError, ItemRefusedError, RefusedError, RequestError } from '../net/errors.ts';

/** Says what a failed request for a thread that the user named means. Other errors stay as they are. */
export function explainThreadError(error: unknown, uuid: string): unknown {
  if (!(error instanceof RequestError)) return error;
  if (error instanceof GoneError) {
    return new AppError(
      `Perplexity no longer has thread ${uuid} (${error.code}). Any archived copy is kept.`,
    );
  }
  if (error instanceof ItemRefusedError) {
    return new SignInError(
      `This account may not see thread ${uuid} (${error.message}); it may be another account's.`,
    );
  }
  if (error instanceof RefusedError)
    return new SignInError(`Perplexity refuses the login (${error.message}).`);
  return new TryLaterError(
    `Could not fetch thread ${uuid}: ${error.message}. Check the address, or try again later.`,
  );
}
