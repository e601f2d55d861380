import { AppError, needsSignIn, SignInError, TryLaterError } from '../base/errors.ts';
import { hadNoEffect } from '../net/client.ts';
import { BadReplyError, NotSentError, RefusedError, RequestError, TransientError } from '../net/errors.ts';

/** A failed request as a sentence that starts with its `consequence`. Other errors stay as they are. */
export function explainFailure(error: unknown, consequence: string): unknown {
  if (!(error instanceof RequestError)) return error;
  const sentence = `${consequence} (${error.message}).`;
  if (error instanceof RefusedError) return new SignInError(sentence);
  return error instanceof TransientError
    ? new TryLaterError(`${sentence} Try again later.`)
    : new AppError(sentence);
}

/** E8: whether a request that creates something may have done so although it failed this way. */
export function mayHaveArrived(error: unknown): boolean {
  if (error instanceof TryLaterError) return error.cause !== undefined && mayHaveArrived(error.cause);
  if (error instanceof TransientError) return !hadNoEffect(error);
  if (error instanceof BadReplyError) return !String(error.status).startsWith('4');
  return !(error instanceof RequestError || error instanceof NotSentError || needsSignIn(error));
}
