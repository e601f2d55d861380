import { namedAccount } from '../../accounts/account.ts';
import type { LibraryRow } from '../../archive/library.ts';
import { AppError } from '../../base/errors.ts';
import { count } from '../../base/text.ts';
import { fillFromRaw, lookUpSearchModes } from '../../jobs/backfill/search-mode.ts';
import { type JobResult, openCatalog } from '../../jobs/job.ts';
import { readLibraries } from '../../jobs/libraries.ts';
import { runStep } from '../../jobs/steps.ts';
import type { Context } from '../context.ts';
import { figures, finish } from '../summary.ts';
import { online } from '../upkeep.ts';

/** It signs in only when the raw files leave something open. */
export async function run(
  context: Context,
  { offline, limit = 0 }: { offline?: boolean; limit?: number },
): Promise<void> {
  const job = context.offlineJob;
  const named = namedAccount(context.config, context.flags.account);
  const libraries = readLibraries(job).filter(({ account }) => account === (named ?? account));
  if (libraries.length === 0) {
    throw new AppError(
      `${job.archive.root} has no library${named ? ` of "${named}"` : ''} yet. Run \`pplx-export index\` first.`,
    );
  }
  job.archive.prepareForWriting();
  const catalog = openCatalog(job);
  const result: JobResult = { failures: [] };
  const lacking = new Map<string, LibraryRow[]>();
  let local = 0;
  const hasRoom = () => !limit || local < limit;
  for (const library of libraries) {
    const filled = hasRoom()
      ? await runStep(result, () => fillFromRaw(job, catalog, library, limit && limit - local))
      : undefined;
    local += filled?.filled ?? 0;
    lacking.set(library.account, filled?.lacking ?? []);
  }

  const open = [...lacking.values()].flat().length;
  const lookUp = () =>
    online(context, (signedIn) =>
      lookUpSearchModes(
        signedIn,
        catalog,
        lacking.get(signedIn.session.account.key) ?? [],
        limit && limit - local,
      ),
    );
  const lookedUp = !offline && open > 0 && hasRoom() ? await runStep(result, lookUp) : undefined;
  const { filled = 0, gone = 0 } = lookedUp ?? {};
  const remaining = open - filled - gone;
  finish(context, result, { from_raw: local, looked_up: filled, gone, remaining }, () => [
    `Modes: ${figures({ 'from raw files': local, 'looked up': filled, 'gone from Perplexity': gone })}.`,
    remaining > 0 && `${count(remaining, 'row')} still to look up online.`,
    !hasRoom() && 'The limit is reached; run again to go on.',
  ]);
}
