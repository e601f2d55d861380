import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scrubStoredMessages } from '../../src/archive/legacy/scrub-messages.ts';
import { describeError, PplxError } from '../../src/base/errors.ts';
import { withoutLoginSecrets } from '../../src/base/secrets.ts';
import { createWorld } from '../support/world.js';

const NAME = '__Secure-next-auth.session-token';
const TOKEN = 'simsecret-0123456789abcdefghij';
const PASTED = [
  TOKEN,
  TOKEN.repeat(200),
  JSON.stringify({ [NAME]: TOKEN }),
  `# Netscape HTTP Cookie File\n.perplexity.ai\tTRUE\t/\tTRUE\t0\t${NAME}\t${TOKEN}\n`,
];
const ADVICE = 'Sign in with `pplx-export login`, or pass fresh cookies with --cookies FILE.';

test('an argument that names no file is neither shown nor stored', async () => {
  const world = await createWorld();
  world.sim.library.add();
  await world.export('sync');
  for (const args of [
    ...PASTED.map((pasted) => ['sync', '--cookies', pasted]),
    ['sync', '--cookies-from', TOKEN],
    ['sync', '--cookies-from', `firefox:${TOKEN}`],
    ['doctor', '--cookies', TOKEN],
    ['sync', `--cookie=${TOKEN}`],
    ['sync', '--cookies', ...PASTED[3].trim().split(/\s+/)],
    ['--cookies', 'Bearer', TOKEN, 'sync'],
  ]) {
    const { code, stdout, stderr } = await world.run([...args, '--out', world.out, '-v', '--log-file']);
    expect([2, 4], stderr).toContain(code);
    expect(stdout + stderr + JSON.stringify(world.snapshot())).not.toContain('simsecret');
  }
});

test.each([
  `cookie: a=b; ${NAME}.0=${TOKEN}; c=d`,
  `${NAME}\t${TOKEN}`,
  `${NAME} ${TOKEN}`,
  `{"name": "${NAME}", "value": "${TOKEN}"}`,
  `{"cf_clearance":"${TOKEN}"}`,
  "open 'eyJhbGciOiJkaXIifQ..iv.simsecret.tag'",
])('no message holds the login in %j', (text) => {
  const clean = withoutLoginSecrets(text);
  expect(clean).not.toContain('simsecret');
  expect([new PplxError(text).message, describeError(new Error(text)), withoutLoginSecrets(clean)]).toEqual(
    Array(3).fill(clean),
  );
});

test('what earlier versions stored is scrubbed, and nothing else is touched', async () => {
  const world = await createWorld();
  const index = (name, content) => world.write(join(world.out, 'index', name), content);
  const messages = PASTED.map(
    (pasted) =>
      `The cookie file ${pasted} cannot be read. There is no such file or folder (ENOENT): ${pasted}. ${ADVICE}`,
  );
  const scrubbed = `The file given with --cookies could not be read. ${ADVICE}`;
  const harmless = `[1/2] The cookie file format, café\nthe cookie ${NAME} is missing or cut short\n`;
  const log = (errors) =>
    Buffer.from(errors.map((error) => `${harmless}Error: ${error}\n`).join(''), 'latin1');
  const record = index('sync_alice.json', JSON.stringify({ user_id: 'a', last_run: { error: messages[3] } }));
  const logs = ['cron_alice.log', 'logs/sync-1.log'].map((name) => index(name, log(messages)));
  const clean = [index('sync_bob.json', '{"a":1}'), index('logs/sync-2.log', harmless)];
  const times = () => clean.map((path) => statSync(path, { bigint: true }).mtimeNs);
  const before = times();

  scrubStoredMessages(world.out);

  expect(JSON.parse(readFileSync(record, 'utf8'))).toEqual({ user_id: 'a', last_run: { error: scrubbed } });
  for (const path of logs) expect(readFileSync(path)).toEqual(log(Array(4).fill(scrubbed)));
  expect(times()).toEqual(before);
});
