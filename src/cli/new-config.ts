import { configLocation } from '../accounts/config.ts';
import { PRIVATE_FILE, readText, writeAtomically } from '../base/files.ts';
import type { Context } from './context.ts';

const { rmSync } = process.getBuiltinModule('node:fs');

/** For the commands that write the config: the file that `--config` names need not exist yet. */
export async function allowingNewConfig<T>(context: Context, work: () => Promise<T>): Promise<T> {
  const { path, chosen } = configLocation(context.flags.config);
  if (!chosen || readText(path) !== undefined) return work();
  writeAtomically(path, '', { mode: PRIVATE_FILE, unlocked: true });
  try {
    return await work();
  } finally {
    if (readText(path) === '') rmSync(path);
  }
}
