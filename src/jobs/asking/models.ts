import { editConfig } from '../../accounts/config-editor.ts';
import { readModelsCache, writeModelsCache } from '../../accounts/models-cache.ts';
import { describeError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { oneLine } from '../../base/text.ts';
import { DAY, formatInstant, parseInstant } from '../../base/time.ts';
import { RequestError } from '../../net/errors.ts';
import { fetchModels, modelsIn } from '../../perplexity/models.ts';
import { API_VERSION } from '../../perplexity/service.ts';
import { type OnlineJob, warn } from '../job.ts';
import { nearest } from './nearest.ts';

const STALE_AFTER_DAYS = 7;

export async function refreshModelList({ session, clock, config }: OnlineJob): Promise<JsonObject> {
  const modelList = await fetchModels(session.service);
  writeModelsCache(modelList);
  const values = { last_refreshed: formatInstant(clock.now()), source_version: API_VERSION };
  await editConfig(config(), () => [{ table: ['models'], values }]);
  return modelList;
}

/** The saved list, if there is one. An old one is renewed when the config says so, and else pointed out. */
export async function currentModelList(job: OnlineJob): Promise<JsonObject | undefined> {
  const { models } = job.config();
  const refreshedAt = parseInstant(models.lastRefreshed);
  const isStale = job.clock.now() - (refreshedAt ?? 0) > STALE_AFTER_DAYS * DAY;
  if (isStale && models.autoRefresh) {
    try {
      return await refreshModelList(job);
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

/** Only a warning, since the service takes models that it does not list. Without a saved list, one is fetched. */
export async function warnOfUnknownModels(
  job: OnlineJob,
  wanted: string[],
  saved: JsonObject | undefined,
): Promise<void> {
  if (wanted.length === 0) return;
  const modelList =
    saved ??
    (await fetchModels(job.session.service).catch((error) => {
      if (!(error instanceof RequestError)) throw error;
      return {};
    }));
  const known = modelsIn(modelList).map(({ id }) => id);
  for (const model of wanted.filter((id) => !known.includes(id))) {
    const meant = nearest(model, known);
    if (meant) warn(job, `Perplexity lists no model "${oneLine(model)}". The nearest is ${oneLine(meant)}.`);
  }
}
