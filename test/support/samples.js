import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const repositoryRoot = fileURLToPath(new URL('../..', import.meta.url));

/** A path among the invented samples, such as `madeSample('council')`. */
export const madeSample = (...names) => join(repositoryRoot, 'test/fixtures/made', ...names);

/** A path among the captured replies, which are not part of the repository. */
export const realSample = (...names) => join(repositoryRoot, '../shared/samples/real', ...names);

export const hasRealSamples = existsSync(realSample());
