import { isObject, type JsonObject } from '../base/json.ts';
import { BadReplyError } from '../net/errors.ts';
import type { Service } from './service.ts';

const NOT_FOUND = 404;

/** The service's catalogue of models, as it came. Sources name two addresses for it. */
export async function fetchModels(service: Service): Promise<JsonObject> {
  try {
    return await service.json({ path: '/rest/models/config/v2' }, readCatalogue);
  } catch (error) {
    if (!(error instanceof BadReplyError) || error.status !== NOT_FOUND) throw error;
    return service.json({ path: '/rest/models/config' }, readCatalogue);
  }
}

function readCatalogue(json: unknown): JsonObject {
  if (isObject(json) && isObject(json.models)) return json;
  throw new BadReplyError('the reply is not a list of models');
}
