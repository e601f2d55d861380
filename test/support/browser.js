// The Chromium that browser tests run in. Without one they are skipped, except in CI.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

const onPath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)));

/** The executable, if there is one. Use it as `describe.skipIf(!browserPath)`. */
export const browserPath = [process.env.PPLX_EXPORT_BROWSER, ...onPath, MAC_CHROME].find(
  (path) => path && existsSync(path),
);

if (!browserPath) {
  const problem = 'No Chromium was found: install one, or name it in PPLX_EXPORT_BROWSER.';
  if (process.env.CI === 'true') throw new Error(problem);
  process.stderr.write(`${problem} The browser tests are skipped.\n`);
}
