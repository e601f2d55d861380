import { join } from 'node:path';
import { CONVERSATION } from '../../archive/layout.ts';
import { AppError, SignInError, TryLaterError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { exportThread } from '../../jobs/export.ts';
import { Tally } from '../../jobs/tally.ts';
import { GoneError, ItemRefusedError, RefusedError, RequestError } from '../../net/errors.ts';
import { parseThreadReference } from '../../perplexity/urls.ts';
import type { Context } from '../context.ts';
import { withOnlineJob } from '../online.ts';
import { failureLines, tallyJson, tallyLines } from '../summary.ts';

export async function run(context: Context, _flags: unknown, reference: string): Promise<void> {
  const uuid = parseThreadReference(reference);
  const written = await withOnlineJob(context, (job) =>
    exportThread(job, uuid).catch((error) => {
      throw error instanceof RequestError ? explain(error, uuid) : error;
    }),
  );
  const tally = new Tally();
  tally.add(context.offlineJob, written);

  const { change, stored } = written;
  const { folder, title } = stored;
  const path = join(folder, CONVERSATION);
  const { failures } = tally;
  context.print({ uuid, title, change, folder, path, ...tallyJson(tally), failures }, () => [
    `${{ new: 'Archived', updated: 'Updated', unchanged: 'Unchanged' }[change]}: ${oneLine(title)}`,
    ...tallyLines(tally),
    ...failureLines(failures),
    path,
  ]);
  context.conclude(tally);
}

function explain(error: RequestError, uuid: string): AppError {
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
