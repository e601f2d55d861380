import { describe, expect, test, vi } from 'vitest';
import { fetchThreadPages } from '../../src/perplexity/threads.ts';
import { settle, virtualService } from './virtual-service.js';

const page = (id, next) => ({
  body: { entries: [{ backend_uuid: id }], has_next_page: !!next, next_cursor: next },
});
const times = (count, reply) => Array(count).fill(reply);

async function repeat(count, work) {
  for (let done = 0; done < count; done++) await work();
}

describe('pauses', () => {
  test('threads are a random 10 to 20 s apart, counted from the end of the reply (P1)', async () => {
    const world = virtualService();
    const draws = [0, 0.25, 0.9999, 0];
    const { openThread } = world.command({ random: () => draws.shift() });
    world.script(...times(4, { takes: 7000 }));
    await settle(repeat(4, openThread));
    expect(world.pauses()).toEqual([10, 12.5, 19.999]);
  });

  test('local work counts toward a pause, and nothing waits after the last request (P1)', async () => {
    const world = virtualService();
    const { openThread } = world.command();
    await settle(openThread());
    await vi.advanceTimersByTimeAsync(9000);
    await settle(openThread());
    expect(world.pauses()).toEqual([15]);
    expect(performance.now()).toBe(world.sent[1].end);
  });

  test('pages are 3 s apart and the second reply waits 4 s (P2, P3)', async () => {
    const world = virtualService();
    const { service, pacer } = world.command();
    const visit = pacer.newVisit();
    world.script(page('a', 'more'), page('b'), page('a', 'more'), page('b'));
    await settle(fetchThreadPages(service, 'a', 'plain', visit));
    await settle(fetchThreadPages(service, 'a', 'blocks', visit));
    expect(world.pauses()).toEqual([3, 4, 3]);
  });

  test('any two requests are 3 s apart, except the first after the probe (P9)', async () => {
    const world = virtualService();
    const { get } = world.command();
    await settle(get({ probe: true }).then(() => repeat(3, () => get())));
    expect(world.pauses()).toEqual([0, 3, 3]);
  });

  test("one command's probe lets no other command go early (P9, P10)", async () => {
    const world = virtualService();
    await settle(world.command().get({ probe: true }));
    await settle(world.command().get());
    expect(world.pauses()).toEqual([3]);
  });

  test('one request is in flight at a time, and the waiter says for whom (P7, P10)', async () => {
    const world = virtualService();
    world.script({ takes: 20_000 });
    await settle(
      Promise.all([world.command({ name: 'batch' }).get(), world.command({ name: 'export' }).get()]),
    );
    expect(world.pauses()).toEqual([3]);
    expect(world.eventsOf('queued').map(({ behind }) => behind)).toEqual([`batch (process ${process.pid})`]);
  });

  test('a restart with a shorter delay does not shorten the pause that was drawn (P10)', async () => {
    const world = virtualService();
    await settle(world.command({ delay: { min: 60_000, max: 60_000 } }).openThread());
    await settle(world.command({ delay: { min: 3000, max: 3000 } }).openThread());
    await settle(world.command({ delay: { min: 40_000, max: 40_000 } }).openThread());
    expect(world.pauses()).toEqual([60, 40]);
  });

  test('commands take turns, so a slow one is not starved by a quick one (P10)', async () => {
    const world = virtualService();
    const quick = world.command({ name: 'quick', random: () => 0 });
    const slow = world.command({ name: 'slow', delay: { min: 30_000, max: 30_000 } });
    const running = repeat(4, quick.openThread);
    await vi.advanceTimersByTimeAsync(1000);
    await settle(Promise.all([running, slow.openThread()]));
    expect(world.sent.map(({ path }) => path).join('')).toBe('/quick/quick/slow/quick/quick');
    expect(Math.min(...world.pauses())).toBeGreaterThanOrEqual(10);
  });

  test('a run of short requests lets a waiting thread through (P10)', async () => {
    const world = virtualService();
    const batch = world.command({ name: 'batch' });
    const backfill = world.command({ name: 'backfill' });
    await settle(Promise.all([repeat(2, batch.openThread), repeat(12, () => backfill.get())]));
    expect(world.sent.findLastIndex(({ path }) => path === '/batch')).toBeLessThan(7);
    expect(Math.min(...world.pauses())).toBeGreaterThanOrEqual(3);
  });

  test.each([
    ['forward', 86_400_000],
    ['back', -86_400_000],
  ])('setting the date %s neither shortens nor lengthens a pause (P10)', async (_, jump) => {
    const world = virtualService();
    await settle(world.command().openThread());
    vi.setSystemTime(Date.now() + jump);
    await settle(world.command().openThread());
    expect(world.pauses()).toEqual([15]);
  });
});

describe('backoff', () => {
  test.each([
    [0, [48, 144]],
    [0.5, [60, 180]],
    [0.99999, [72, 216]],
  ])('is delay_max × 3^N with a jitter of a fifth (B1, draw %d)', async (draw, expected) => {
    const world = virtualService();
    world.script({ status: 503 }, { status: 503 });
    await settle(world.command({ random: () => draw }).get());
    expect(world.pauses().map(Math.round)).toEqual(expected);
  });

  test('does not follow the last attempt, and is capped at 300 s (B1, B2)', async () => {
    const world = virtualService();
    const { get } = world.command();
    world.script(...times(4, { status: 500 }));
    expect((await settle(get())).message).toBe('HTTP 500');
    expect(performance.now()).toBe(world.sent[2].end);
    await settle(get());
    expect(world.pauses()).toEqual([60, 180, 3, 300]);
  });

  test('starts over after a success (B2, E1)', async () => {
    const world = virtualService();
    const { get } = world.command();
    world.script({ status: 500 }, {}, { status: 500 });
    await settle(repeat(2, () => get()));
    expect(world.pauses()).toEqual([60, 3, 60]);
  });

  test('after a last 429 binds the next request of another command (B2, B3)', async () => {
    const world = virtualService();
    world.script(...times(3, { status: 429 }));
    await settle(world.command().get());
    await settle(world.command().get());
    expect(world.pauses()).toEqual([60, 180, 300]);
  });

  test('is not cut short by an interruption and a restart (P10, C1)', async () => {
    const world = virtualService();
    const first = world.command();
    world.script({ status: 429 });
    setTimeout(() => first.interruption.abort(new Error('stop')), 5000);
    expect((await settle(first.get())).message).toBe('stop');
    await settle(world.command().get());
    expect(world.pauses()).toEqual([60]);
  });

  test('forgets its count after an idle hour (B3)', async () => {
    const world = virtualService();
    world.script(...times(4, { status: 500 }));
    await settle(world.command().get());
    await vi.advanceTimersByTimeAsync(3_600_000);
    await settle(world.command().get());
    expect(world.pauses().at(-1)).toBe(60);
  });

  test.each([
    ['seconds', '200', 200],
    ['a date', 'Fri, 01 Jan 2027 00:04:00 GMT', 240],
    ['less than our own', '5', 60],
    ['nonsense', 'soon', 60],
  ])('yields to a longer Retry-After: %s (B4)', async (_, header, expected) => {
    const world = virtualService();
    world.script({ status: 429, headers: { 'retry-after': header } });
    await settle(world.command().get());
    expect(world.pauses()).toEqual([expected]);
  });

  test('beyond 300 s stops this run and later ones, for at most a day (B4)', async () => {
    const world = virtualService();
    world.script({ status: 429, headers: { 'retry-after': '999999' } });
    expect(await settle(world.command().get())).toMatchObject({
      exitCode: 3,
      message: /come back after 2027-01-0/,
    });
    await vi.advanceTimersByTimeAsync(23 * 3_600_000);
    expect((await settle(world.command().get())).exitCode).toBe(3);
    expect(world.sent).toHaveLength(1);
    await vi.advanceTimersByTimeAsync(3_600_000);
    expect(await settle(world.command().get())).toEqual({ ok: true });
  });

  test('a rest neither ends nor outlasts its length when the date is set back (B4)', async () => {
    const world = virtualService();
    world.script({ status: 429, headers: { 'retry-after': '3600' } });
    await settle(world.command().get());
    vi.setSystemTime(Date.now() - 365 * 86_400_000);
    expect((await settle(world.command().get())).exitCode).toBe(3);
    await vi.advanceTimersByTimeAsync(3_600_000);
    expect(await settle(world.command().get())).toEqual({ ok: true });
  });

  test('names its cause and length, then counts down every 10 s (H1)', async () => {
    const world = virtualService();
    world.script({ status: 429 });
    await settle(world.command().get());
    expect(world.eventsOf('backoff')).toMatchObject([{ cause: 'HTTP 429', duration: 60_000 }]);
    expect(world.eventsOf('countdown').map(({ left }) => left / 1000)).toEqual([50, 40, 30, 20, 10]);
  });
});

describe('replies', () => {
  const challenge = '<!DOCTYPE html><title>Just a moment...</title>';
  test.each([
    ['E2', { status: 429 }, 'TransientError', 3],
    ['E2', { status: 502, body: '<html>Bad gateway</html>' }, 'TransientError', 3],
    ['E2', { error: 'ECONNRESET' }, 'TransientError', 3],
    ['E2', { body: { error_code: 'RATE_LIMITED' } }, 'TransientError', 3],
    ['E2', { breaks: true }, 'TransientError', 3],
    ['E3', { status: 401 }, 'RefusedError', 1],
    ['E3', { status: 401, breaks: true }, 'RefusedError', 1],
    [
      'E3',
      { status: 403, body: { detail: { error_code: 'VIEW_THREAD_NOT_ALLOWED' } } },
      'ItemRefusedError',
      1,
    ],
    ['E4', { status: 400, body: { error_code: 'ENTRY_EXPIRED' } }, 'GoneError', 1],
    ['E4', { status: 400, body: { _response_type: 'ENTRY_DELETED' } }, 'GoneError', 1],
    ['E4', { status: 400, body: 'Error: ENTRY_DELETED' }, 'GoneError', 1],
    ['E5', { status: 404, body: { error_code: 'ENTRY_DELETED' } }, 'BadReplyError', 1],
    ['E5', { status: 400, body: { error_code: 'ENTRY_NOT_FOUND' } }, 'BadReplyError', 1],
    ['E5', { status: 302, body: '' }, 'PortalError', 1],
    ['E6', { body: '<html>Welcome</html>' }, 'PortalError', 1],
    ['E6', { body: { status: 'failed' } }, 'BadReplyError', 1],
    ['E6', { body: '{"entries":[{"te' }, 'TransientError', 3],
    ['E6', { body: `${'['.repeat(50_000)}${']'.repeat(50_000)}` }, 'BadReplyError', 1],
    ['E6', { headers: { 'content-length': '900000000' } }, 'BadReplyError', 1],
    ['E7', { status: 403, body: challenge }, 'ChallengeError', 1],
    ['E7', { status: 200, body: challenge }, 'ChallengeError', 1],
    ['E7', { status: 503, body: challenge }, 'ChallengeError', 1],
  ])('%s: reply %$ is classified and tried as often as it may be', async (_, reply, kind, attempts) => {
    const world = virtualService();
    world.script(...times(5, reply));
    expect((await settle(world.command().get())).constructor.name).toBe(kind);
    expect(world.sent).toHaveLength(attempts);
  });

  test('an answer that talks about errors and challenges is a good reply (E1)', async () => {
    const world = virtualService();
    const body = { entries: [{ text: 'Just a moment... RATE_LIMITED or ENTRY_DELETED?' }] };
    world.script({ body });
    expect(await settle(world.command().get())).toEqual(body);
  });

  test('silence is reported every 10 s and ends the attempt after 60 s (H2, E2)', async () => {
    const world = virtualService();
    world.script({ takes: 1e9 });
    await settle(world.command().get());
    expect(world.sent[0].end - world.sent[0].start).toBe(60_000);
    expect(
      world
        .eventsOf('silence')
        .slice(0, 5)
        .map(({ at }) => at / 1000),
    ).toEqual([10, 20, 30, 40, 50]);
  });

  test.each([
    [{ status: 429 }, 2],
    [{ error: 'ECONNREFUSED' }, 2],
    [{ error: 'ECONNRESET' }, 1],
    [{ status: 502 }, 1],
  ])(
    'a request that creates something is repeated only if it cannot have arrived: %j (E8)',
    async (reply, sent) => {
      const world = virtualService();
      world.script(reply);
      await settle(world.command().get({ creates: true, body: {} }));
      expect(world.sent).toHaveLength(sent);
    },
  );
});
