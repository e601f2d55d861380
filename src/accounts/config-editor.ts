import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, modeOf, readUserText, writeIfChanged } from '../base/files.ts';
import type { JsonObject } from '../base/json.ts';
import { Lock } from '../base/lock.ts';
import { userFolders } from '../base/user-folders.ts';
import { type Config, parseConfig } from './config.ts';
import { setKeys } from './toml-editor.ts';

/** Keys to set in one table. `table` is a path such as `['models']`, or empty for the top level. */
export interface ConfigEdit {
  table: string[];
  values: JsonObject;
}

/** Rewrites the file whole or not at all, keeping all else in it. `plan` sees the file as it is now. */
export async function editConfig(location: Config, plan: (current: Config) => ConfigEdit[]): Promise<void> {
  await new Lock(join(userFolders().state, 'config.lock')).hold(() => {
    // A config that is a link into someone's dotfiles stays a link.
    const path = ifPresent(() => realpathSync(location.path)) ?? location.path;
    const before = ifPresent(() => readUserText(path)) ?? '';
    const edits = plan(parseConfig(before, location));
    const after = edits.reduce((text, { table, values }) => setKeys(text, table, values), before);
    // Nothing that cannot be read back replaces the file.
    parseConfig(after, location);
    writeIfChanged(path, after, { mode: modeOf(path), durable: true });
  });
}
