import { asObject, asString, isObject, type JsonObject } from '../base/json.ts';
import { BadReplyError, isNotFound } from '../net/errors.ts';
import type { Service } from './service.ts';

/** The service's catalogue of models, as it came. Sources name two addresses for it. */
export async function fetchModels(service: Service): Promise<JsonObject> {
  try {
    return await service.json({ path: '/rest/models/config/v2' }, readCatalogue);
  } catch (error) {
    if (!isNotFound(error)) throw error;
    return service.json({ path: '/rest/models/config' }, readCatalogue);
  }
}

export function modelsIn(catalogue: JsonObject) {
  return Object.entries(asObject(catalogue.models)).map(([id, details]) => {
    const { label, mode, provider } = asObject(details);
    return { id, label: asString(label), mode: asString(mode), provider: asString(provider) };
  });
}

function readCatalogue(json: unknown): JsonObject {
  if (isObject(json) && isObject(json.models)) return json;
  throw new BadReplyError('the reply is not a list of models');
}
