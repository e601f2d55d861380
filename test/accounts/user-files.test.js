import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/accounts/config.ts';
import { appendPrivately, readJson, readJsonObject, writeAtomically } from '../../src/base/files.ts';
import { createWorld } from '../support/world.js';

const latin1 = (text) => Buffer.from(text, 'latin1');
const parse = (text) => parseConfig(text, { path: 'config.toml', chosen: true });
const modeOf = (path) => statSync(path).mode & 0o777;

test('text that is not UTF-8 is refused by name', async () => {
  const world = await createWorld();
  const reply = JSON.stringify(world.sim.library.add({ title: 'Café' }).reply());
  const utf16 = Buffer.from(`\ufeff${readFileSync(world.cookies, 'utf8')}`, 'utf16le');
  for (const [args, name, options] of [
    [['list', '--config', world.write('a.toml', latin1('archive_root = "Données"'))], 'a.toml'],
    [['import', world.write('a.json', latin1(reply)), '--out', world.out], 'a.json: it'],
    [['index', '--cookies', world.write('a.txt', utf16), '--out', world.out], 'a.txt'],
    [['index', '--cookies', '-', '--out', world.out], 'standard input cannot be read. It', { input: utf16 }],
    [
      world.signedIn(['ask', '-']),
      'Standard input is binary, or',
      { program: 'pplx-ask', input: latin1('Café?') },
    ],
  ]) {
    const { code, stdout, stderr } = await world.run(args, options);
    expect(code).not.toBe(0);
    expect(stdout + stderr).toContain(`${name} is not UTF-8 text`);
  }
  expect(world.sim.log).toEqual([]);
  expect(world.folders().size).toBe(0);
});

test("our JSON in another encoding is damaged, but the Python tool's batch state opens", async () => {
  const world = await createWorld();
  const path = world.write('ours.json', latin1('{"title":"Café"}'));
  expect([readJson(path), readJsonObject(path)]).toEqual([undefined, undefined]);

  world.sim.library.add({ title: 'Café' });
  await world.export('sync');
  const state = join(world.out, 'index/batch_state.json');
  writeFileSync(state, latin1(readFileSync(state, 'utf8')));
  world.sim.log.length = 0;
  expect((await world.export('sync')).code).toBe(0);
  expect(world.sim.requests('thread')).toEqual([]);
  expect(Object.keys(world.snapshot()).filter((name) => name.includes('corrupt'))).toEqual([]);
});

test.each([
  [String.raw`archive_root = "D:\notes\tea"`, /archive_root holds a control character.*single quotes/],
  [String.raw`archive_root = "\tea"`, /control character/],
  [String.raw`archive_root = "C:\Users\me"`, /not valid TOML.*single quotes/],
  ['archive-root = "x"', /archive-root is not a setting. Did you mean archive_root\?/],
  ['archiveRoot = "x"', /Did you mean archive_root/],
  ['defualt_account = "x"', /Did you mean default_account/],
  ['[account.alice]\nemail = "x"', /Did you mean accounts/],
  ['[accounts.alice]\nuserid = "x"', /accounts.alice.userid .* Did you mean user_id/],
  ['[accounts.alice]\narchive_root = "x"', /no effect under \[accounts.alice\].*top of the file/],
  ['[index_state.alice]\narchive-root = "x"', /archive_root belongs at the top/],
  ['auto_refresh = true', /belongs under \[models\]/],
])('the config %j is refused', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test("keys of the user's own are allowed", () => {
  const text = String.raw`archive_root = 'D:\notes'
archive_root2 = "put aside"
email = "me"
model = "mine"
[backup]
archive_root = "elsewhere"
user_id = "7"`;
  expect(parse(text).archiveRoot).toBe(String.raw`D:\notes`);
});

test('sync and doctor name a misspelt key, and no archive is made in the wrong place', async () => {
  const world = await createWorld();
  world.writeConfig('archive-root = "wanted"');
  for (const command of ['sync', 'doctor']) {
    const { code, stdout, stderr } = await world.run([command, '--cookies', world.cookies]);
    expect(code).toBe(1);
    expect(stdout + stderr).toContain('Did you mean archive_root?');
  }
  expect(existsSync(join(world.dir, 'web_archive'))).toBe(false);
});

test.skipIf(process.platform === 'win32')(
  'what we write is private, and a config keeps its mode',
  async () => {
    const world = await createWorld();
    for (const write of [writeAtomically, appendPrivately]) {
      const path = join(world.dir, write.name, 'file');
      write(path, 'text');
      expect([modeOf(path), modeOf(dirname(path))]).toEqual([0o600, 0o700]);
    }
    chmodSync(world.writeConfig('# mine\n'), 0o664);
    expect((await world.export('login')).code).toBe(0);
    expect(readFileSync(world.configFile, 'utf8')).toContain('[accounts.alice]');
    expect(modeOf(world.configFile)).toBe(0o664);
  },
);
