// What differs by system. Where this machine cannot show it, the system or the failing call is faked.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { getCookies } from '@steipete/sweet-cookie';
import { afterEach, expect, test, vi } from 'vitest';
import { readBrowserStore } from '../../src/accounts/browser-stores.ts';
import { namedSource } from '../../src/accounts/sources.ts';
import { browserFlags, noBrowserMessage, snapOf } from '../../src/net/browser/installed.ts';
import { findDebuggableBrowsers } from '../../src/net/tab/debuggable-browsers.ts';
import { repositoryRoot } from '../support/samples.js';
import { createWorld } from '../support/world.js';

vi.mock('@steipete/sweet-cookie', async (original) => ({ ...(await original()), getCookies: vi.fn() }));

const ORIGIN = 'http://127.0.0.1:1';
const TOKEN = '__Secure-next-auth.session-token';
const { platform } = process;
const isLinux = platform === 'linux';
const runOn = (value) => Object.defineProperty(process, 'platform', { value });
const storeHolds = (cookies, warnings = []) => getCookies.mockResolvedValue({ cookies, warnings });
const fromChrome = (options) =>
  namedSource({ cookiesFrom: 'chrome', target: { origin: ORIGIN }, ...options });

afterEach(() => {
  runOn(platform);
  vi.unstubAllEnvs();
});

async function worldWithBrowser(script) {
  const world = await createWorld();
  world.env.PPLX_EXPORT_BROWSER = world.write('chromium-browser', `#!/bin/sh\n${script}\n`);
  chmodSync(world.env.PPLX_EXPORT_BROWSER, 0o755);
  return world;
}

test('a warning about partitioned cookies does not hide that nobody is signed in', async () => {
  storeHolds([], ['1 partitioned Chromium cookie(s) were excluded.']);
  await expect(fromChrome()).rejects.toThrow('chrome: It is not signed in to Perplexity.');
});

test('a person gets two minutes for the keychain prompt, and cron does not wait', async () => {
  storeHolds([{ name: TOKEN, value: 'a' }]);
  await fromChrome({ attended: true });
  expect(getCookies.mock.lastCall[0].timeoutMs).toBe(120_000);
  await fromChrome({ attended: false });
  expect(getCookies.mock.lastCall[0].timeoutMs).toBeUndefined();
});

test('two profiles of one browser stay apart, and a profile is looked for in its own browser', async () => {
  storeHolds(
    ['Default', 'Profile 1'].map((profile) => ({
      name: TOKEN,
      value: profile,
      source: { storeId: 'chrome', profile },
    })),
  );
  const { offers } = await readBrowserStore('chrome', ORIGIN);
  expect(offers.map(({ cookies }) => cookies[0].value)).toEqual(['Default', 'Profile 1']);

  for (const system of ['linux', 'darwin', 'win32']) {
    runOn(system);
    await readBrowserStore('vivaldi:Profile 2', ORIGIN);
    expect(getCookies.mock.lastCall[0].profile).toMatch(/vivaldi\/(User Data\/)?Profile 2$/i);
  }
});

test.runIf(isLinux && spawnSync('script', ['--version']).status === 0).each([
  ['\r\x04', 0],
  ['\x03', 130],
])('a long paste into a terminal is read whole and not shown; %j then exits %i', async (keys, code) => {
  const world = await createWorld();
  const pairs = world.sim.logins.signIn('alice').map(({ name, value }) => `${name}=${value}`);
  const inTerminal = ['sh', '-c', 'exec script --quiet --return --command "$*" /dev/null', 'sh'];
  const run = world.start(['login', '--cookies', '-'], { under: inTerminal, input: null });
  await run.printed(/Paste the cookies/);
  run.child.stdin.write([`other=${'x'.repeat(6000)}`, ...pairs].join('; ') + keys);

  const result = await run.done;
  expect(result.code, result.stdout).toBe(code);
  expect(result.stdout).not.toMatch(/simsecret|xxx/);
});

test('on macOS, the messages name Full Disk Access and the Enter key', async () => {
  const world = await worldWithBrowser('exit 1');
  const asMac = world.write('mac.cjs', "Object.defineProperty(process, 'platform', { value: 'darwin' });");
  const script = `require(${JSON.stringify(join(repositoryRoot, 'node_modules/libsql'))});`;
  // The SQLite of Node 20 picks its binary by the system, so it is loaded before that is faked.
  const first = process.versions.node.startsWith('20.')
    ? `--require ${world.write('sqlite.cjs', script)} `
    : '';
  const { stderr } = await world.run(['login'], { env: { NODE_OPTIONS: `${first}--require ${asMac}` } });
  expect(stderr).toContain('press Enter here: on macOS, closing the window does not end the browser');

  runOn('darwin');
  storeHolds([], ['Permission denied reading Chromium profile data at /Users/alice/Library.']);
  await expect(fromChrome()).rejects.toThrow('Full Disk Access');
});

test.runIf(isLinux)('a Snap gets a profile that it may open, and a Flatpak is named', async () => {
  const world = await worldWithBrowser(
    '# As on Ubuntu: exec /snap/bin/chromium\necho "$1" > "$HOME/flag"; exit 1',
  );
  await world.run(['login']);
  const flag = readFileSync(join(world.home, 'flag'), 'utf8');
  expect(flag).toContain(`--user-data-dir=${world.home}/snap/chromium/common/pplx-export/`);
  expect(existsSync(flag.trim().split('=')[1])).toBe(false);
  symlinkSync('/snap/bin/brave', join(world.dir, 'link'));
  expect([snapOf(join(world.dir, 'link')), snapOf(process.execPath)]).toEqual(['brave', undefined]);

  vi.stubEnv('HOME', world.home);
  vi.stubEnv('XDG_CONFIG_HOME', world.env.XDG_CONFIG_HOME);
  world.write(join(world.home, '.local/share/flatpak/app/com.google.Chrome/current'), '');
  world.write(
    join(world.home, '.var/app/com.google.Chrome/config/google-chrome/DevToolsActivePort'),
    '1\n/devtools/browser/a',
  );
  expect(noBrowserMessage()).toMatch(/Chrome is a Flatpak.*--transport tab/);
  expect(findDebuggableBrowsers().browsers.map(({ name }) => name)).toEqual(['Chrome']);
});

test('on Windows, the browser is kept from starting itself again', () => {
  runOn('win32');
  expect(browserFlags(ORIGIN)).toEqual(
    expect.arrayContaining(['--do-not-de-elevate', '--edge-skip-compat-layer-relaunch']),
  );
});

test('files that a scanner holds for a moment end no run', async () => {
  const world = await createWorld();
  const thread = world.sim.library.add({ files: ['plan.pdf'] });
  world.env.NODE_OPTIONS = `--require ${join(repositoryRoot, 'test/accounts/file-in-use.cjs')}`;

  for (const answer of ['First answer', 'Second answer']) {
    thread.rewriteAnswer(0, answer);
    const { code, stderr } = await world.export('sync');
    expect(code, stderr).toBe(0);
    expect(world.read(thread)).toContain(answer);
  }
  expect((await world.export('verify')).code).toBe(0);
});
