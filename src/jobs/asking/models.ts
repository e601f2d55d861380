/** The service's list of models, from which questions take their defaults. */
import type { Config } from '../../accounts/config.ts';
import { editConfig } from '../../accounts/config-editor.ts';
import { readModelsCache, writeModelsCache } from '../../accounts/models-cache.ts';
import { describeError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { DAY, formatInstant, parseInstant } from '../../base/time.ts';
import { fetchModels } from '../../perplexity/models.ts';
import { API_VERSION } from '../../perplexity/service.ts';
import { type OnlineJob, warn } from '../job.ts';

const STALE_AFTER_DAYS = 7;

export async function refreshCatalogue({ session, clock }: OnlineJob, config: Config): Promise<JsonObject> {
  const catalogue = await fetchModels(session.service);
  writeModelsCache(catalogue);
  const values = { last_refreshed: formatInstant(clock.now()), source_version: API_VERSION };
  await editConfig(config, () => [{ table: ['models'], values }]);
  return catalogue;
}

/** The saved list, if there is one. An old one is renewed when the config says so, and else pointed out. */
export async function currentCatalogue(job: OnlineJob, config: Config): Promise<JsonObject | undefined> {
  const refreshedAt = parseInstant(config.models.lastRefreshed);
  const isStale = job.clock.now() - (refreshedAt ?? 0) > STALE_AFTER_DAYS * DAY;
  if (isStale && config.models.autoRefresh) {
    try {
      return await refreshCatalogue(job, config);
    } catch (error) {
      job.signal.throwIfAborted();
      warn(job, `The list of models was not renewed (${describeError(error)}).`);
    }
  } else if (isStale && refreshedAt !== undefined) {
    warn(
      job,
      `The list of models is over ${STALE_AFTER_DAYS} days old. Renew it with \`pplx-ask models --refresh\`.`,
    );
  }
  return readModelsCache();
}
