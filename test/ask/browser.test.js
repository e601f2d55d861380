import { expect, test } from 'vitest';
import { browserPath } from '../support/browser.js';
import { ANSWER, questionsSent, worldWith } from './helpers.js';

test.skipIf(!browserPath)(
  'on the browser route a broken stream recovers, with one question sent',
  async () => {
    const settings = { scale: 50, challenge: 'direct', env: { PPLX_EXPORT_BROWSER: browserPath } };
    const world = await worldWith({ pieces: 5, eventGap: 20, breakAfter: 6 }, settings);

    const { code, json, stderr } = await world.ask('ask', 'Why two tides?', '--transport', 'browser');

    expect(code, stderr).toBe(0);
    expect([json.answer, questionsSent(world)]).toEqual([ANSWER, 1]);
    expect(world.sim.requests('reconnect')).toHaveLength(1);
    expect(world.read(json.thread_uuid)).toContain('two bulges');
  },
);

test.skipIf(!browserPath)(
  'on the browser route a question whose reply is lost is not sent again (E8)',
  async () => {
    const world = await worldWith({}, { scale: 50, env: { PPLX_EXPORT_BROWSER: browserPath } });
    world.sim.faults.add({ kind: 'ask', effect: 'lost' });

    const { json } = await world.ask('ask', 'Why?', '--transport', 'browser');

    expect([json.status, questionsSent(world)]).toEqual(['unconfirmed', 1]);
  },
);
