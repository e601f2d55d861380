/** The last reply of `fetchModels`, always in the default config folder. */
import { join } from 'node:path';
import { readJson, writeAtomically } from '../base/files.ts';
import { isObject, type JsonObject } from '../base/json.ts';
import { userFolders } from '../base/user-folders.ts';

const cachePath = () => join(userFolders().config, 'models_cache.json');

export function readModelsCache(): JsonObject | undefined {
  const cached = readJson(cachePath());
  return isObject(cached) ? cached : undefined;
}

export function writeModelsCache(models: JsonObject): void {
  writeAtomically(cachePath(), `${JSON.stringify(models, null, 2)}\n`, { unlocked: true });
}
