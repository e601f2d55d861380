import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tryParseJson } from '../../src/base/json.ts';
import { isKnownConstant, isKnownField } from '../../src/jobs/doctor/sample/allow-list.ts';
import { anonymize } from '../../src/jobs/doctor/sample/anonymize.ts';
import { parseThread } from '../../src/thread/parse.ts';
import { threadsInExport } from '../../src/thread/raw/exports.ts';
import { seededRandom } from '../support/random.js';
import { realSample } from '../support/samples.js';
import { entry, hasRealSamples, madeNames, madeRaw, readReal, reply, workflowEntry } from './samples.js';
import { shapeOf } from './shape.js';

const sampleOf = (raw) => anonymize(raw, parseThread(raw)).replies;
const sampleOfEntry = (fields) => sampleOf({ plain: reply(entry(fields)) });

/** Every word that a sample may make up or keep around a placeholder. */
const OWN_WORDS = new RegExp(
  '^(?:(?:toolu|text|host)\\d{0,5}|A[A-J]{4}|https|www|invalid|q|token|Signature|removed|ext|file|memory|control' +
    '|answer|workflow|item|content|block|payload|image|upload|md|txt|csv|json|pdf|png|jpe?g|gif|webp|svg|zip|py|html?|php|aspx?' +
    '|\\d{1,4})$',
  'i',
);
const UUIDS = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const INVENTED_TIME = /^(?:2020-01-0\dT[\d:.]+(?:Z|\+00:?00)?|157[78]\d+)$/;

/** The keys and values that are not the service's constants, also those in JSON held in strings. */
function contentIn(value, key = '') {
  const nested = typeof value === 'string' && /^[[{]/.test(value) ? tryParseJson(value) : undefined;
  if (nested) return contentIn(nested, key);
  if (Array.isArray(value)) return value.flatMap((item) => contentIn(item, key));
  if (value && typeof value === 'object')
    return Object.entries(value).flatMap(([name, item]) => [
      ...(isKnownField(name) ? [] : [name]),
      ...contentIn(item, name),
    ]);
  return ['string', 'number'].includes(typeof value) && !isKnownConstant(key, String(value))
    ? [String(value)]
    : [];
}

function expectSafeAndAlike(raw) {
  const sample = sampleOf(raw);
  const content = contentIn(Object.values(sample)).filter((text) => !INVENTED_TIME.test(text));
  const words = content.flatMap((text) => text.replace(UUIDS, '').match(/[\p{L}\p{N}]+|[^\0-~]/gu) ?? []);
  const original = JSON.stringify(raw);

  expect([...new Set(words)].filter((word) => !OWN_WORDS.test(word))).toEqual([]);
  expect(
    JSON.stringify(sample)
      .match(UUIDS)
      .filter((uuid) => original.includes(uuid)),
  ).toEqual([]);
  expect(shapeOf(parseThread(sample))).toEqual(shapeOf(parseThread(raw)));
}

test.each(madeNames)('the sample of the %s thread has its shape and none of its content', (name) => {
  expectSafeAndAlike(madeRaw(name));
});

test.skipIf(!hasRealSamples)('so has the sample of each captured thread', () => {
  for (const name of readdirSync(realSample('threads')))
    expectSafeAndAlike({ plain: threadsInExport(JSON.parse(readReal(`threads/${name}`)))[0] });
});

test.skipIf(!hasRealSamples)('so has the sample of the last event of each captured stream', () => {
  for (const name of readdirSync(realSample('streams'))) {
    const text = readReal(`streams/${name}`);
    const events =
      tryParseJson(text) ?? text.split('\n').map((line) => tryParseJson(line.replace(/^data:/, '')));
    const last = Object.values(events).findLast((event) => event?.backend_uuid);
    expectSafeAndAlike({ plain: reply(last) });
  }
});

const SECRETS = [
  'zqsecret',
  'ZQSECRET',
  'WORKFLOW_ITEM_ZQSECRET',
  'toolu_zqsecret:answer',
  'file:zqsecret/zqsecret.zqsecret',
  'zqsecret@zqsecret.org',
  'https://zqsecret:zqsecret@zqsecret.org:7355/zqsecret.zqsecret?zqsecret=1&Signature=zqsecret#zqsecret',
  '## See [zqsecret](https://zqsecret.org/a) [7355]\n7355. zqsecret[^7355]\n[^7355]: zqsecret',
  '{"zqsecret": ["zqsecret", 73557355], "step_type": "zqsecret"}',
  '[{"zqsecret": "cut short',
  'ask_text_7355_markdown',
  '秘密 секрет سر 🤫',
  '7355-07-03T05:55:00+07:35',
  '+1 555 7355 7355',
  '73557355',
  73557355,
  -48.73557355,
];

/** Puts a secret in place of some values, and under some new keys, at every depth. */
function withSecrets(value, random, odds) {
  const plant = (item) => withSecrets(item, random, odds);
  if (random.chance(odds)) return random.pick(SECRETS);
  const nested = typeof value === 'string' && /^[[{]/.test(value) ? tryParseJson(value) : undefined;
  if (nested) return JSON.stringify(plant(nested));
  if (Array.isArray(value)) return value.map(plant);
  if (!value || typeof value !== 'object') return random.chance(4 * odds) ? random.pick(SECRETS) : value;
  const added = random.chance(4 * odds) ? [[random.pick(SECRETS), random.pick(SECRETS)]] : [];
  return Object.fromEntries([...Object.entries(value).map(([key, item]) => [key, plant(item)]), ...added]);
}

test.each(madeNames)('no secret survives, wherever in the %s thread it is planted', (name) => {
  for (let seed = 1; seed <= 25; seed++) {
    const random = seededRandom(seed);
    const planted = Object.entries(madeRaw(name)).map(([form, each]) => [
      form,
      withSecrets(each, random, seed / 100),
    ]);
    const text = JSON.stringify(sampleOf(Object.fromEntries(planted))).replace(UUIDS, '');

    expect(text.match(/zqsecret|(?<!\d)7355|\+07:35|[^\0-~]/gi), `seed ${seed}`).toBeNull();
  }
});

test("a constant is kept only where the service puts it, and not in the user's words or a tool's arguments", () => {
  const tool_args = { status: 'COMPLETED', email: true };
  const steps = [{ step_type: 'MCP_TOOL_INPUT', content: { tool_args } }];
  const text = JSON.stringify(sampleOfEntry({ question: '{"mode": "ASI"}', answer: 'FAILED', steps }));

  expect(text).toContain('MCP_TOOL_INPUT');
  expect(text).not.toMatch(/COMPLETED|email|mode|ASI|FAILED/);
});

test('placeholders do not depend on the content, and ids differ from one sample to the next', () => {
  const id = '394bb289-371d-4144-9e8b-a0fde92d52b0';
  const [first, second] = [1, 2].map(() =>
    sampleOfEntry({ id, thread_url_slug: 'tides-OUuyiTcdQUSei6D96S1SsA' }),
  );

  expect(sampleOfEntry({ question: 'Yes?', answer: 'No.' })).toEqual(
    sampleOfEntry({ question: 'Is it far?', answer: '很远' }),
  );
  expect(first.plain.entries[0].thread_url_slug).toBe(first.plain.entries[0].backend_uuid);
  expect(first.plain.entries[0].backend_uuid).not.toBe(second.plain.entries[0].backend_uuid);
});

test('citations and footnotes stay, and other numbers in brackets go', () => {
  const sources = ['a', 'b', 'c'].map((name) => ({ url: `https://example.com/${name}` }));
  const answer = 'So.[2] PIN [4711], `x[3]`.[^7]\n\n## References\n\n7. [Tides](https://example.org/tides)';

  const [turn] = parseThread(sampleOfEntry({ question: 'Is it [1]?', answer, sources })).turns;

  expect(turn.question).toMatch(/^text\d+$/);
  expect(turn.answer.text).toMatch(/^text\d+\.\[2\]\[\^7\]\n\n## text\d+\n\n7\. text\d+ https:\S+$/);
});

test('uploads are still told from pages that the question names, and a table keeps its columns', () => {
  const attachments = ['https://www.a.example/paper.pdf', 'https://files.example/notes.tex'].map((url) => ({
    url,
  }));
  const steps = [{ step_type: 'ATTACHMENT', content: { attachments } }];
  const table_payload = {
    columns: ['name', 'value'],
    rows: [{ cells: { name: 'Ada', value: { value: 3 } } }],
  };
  const table = workflowEntry([{ type: 'WORKFLOW_ITEM_TABLE', payload: { table_payload } }]);
  const raw = { plain: reply(entry({ question: 'Compare with a.example/paper.pdf', steps }), table) };

  const sample = parseThread(sampleOf(raw));

  expect(sample.turns[0].uploads).toHaveLength(1);
  expect(shapeOf(sample)).toEqual(shapeOf(parseThread(raw)));
});
