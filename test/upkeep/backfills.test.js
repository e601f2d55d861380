import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { madeSample } from '../support/samples.js';
import { createWorld } from '../support/world.js';
import { archived, expectNoChange, interruptAt, kinds, offline, online, requested } from './support.js';

describe('search-mode-backfill', () => {
  const modes = (world) => archived(world, 'index/library_alice.json').threads.map((row) => row.search_mode);

  test('reads the raw files first and asks only about the rest (P1)', async () => {
    const world = await createWorld({ scale: 200 });
    for (const mode of ['study', 'council', 'deep-research']) world.sim.library.add({ mode });
    await online(world, 'batch --limit 1');

    await offline(world, 'search-mode-backfill --offline');
    expect(modes(world)).toEqual(['RESEARCH', undefined, undefined]);
    await online(world, 'search-mode-backfill');

    expect(kinds(world)).toEqual(['probe', 'thread', 'thread']);
    expect(world.pacingViolations()).toEqual([]);
    await expectNoChange(world, () => offline(world, 'search-mode-backfill'));
    await online(world, 'index --full');
    expect(modes(world)).toEqual(['RESEARCH', 'AGENTIC_RESEARCH', 'STUDY']);
  });

  test('resumes after a kill, fails on a 404 and never asks again about an expired thread (C1, E4)', async () => {
    const world = await createWorld();
    const [missing, expired] = world.sim.library.addMany(4);
    expired.expire();
    missing.missingReads = 1;
    await online(world, 'index');
    await interruptAt(world, 'search-mode-backfill', { kind: 'thread', nth: 2 });
    await online(world, 'search-mode-backfill', 3);
    expect(requested(world, 'thread')).toHaveLength(3);
    await online(world, 'search-mode-backfill');
    expect(requested(world, 'thread')).toEqual([missing.uuid]);
  });
});

describe('usage-backfill', () => {
  const usage = (world, thread) => archived(world, 'index/credit_usage_alice.json')[thread.uuid];

  test('records each figure once, retries a refusal, and renews the figure of a changed thread (P4)', async () => {
    const world = await createWorld({ scale: 200 });
    const threads = world.sim.library.addMany(3);
    await online(world, 'batch');
    world.sim.faults.add({ kind: 'usage', status: 403, code: 'thread_usage_forbidden' });

    await online(world, 'usage-backfill', 3);
    expect(world.pacingViolations()).toEqual([]);
    await online(world, 'usage-backfill');
    expect(kinds(world)).toEqual(['probe', 'usage']);
    const cents = usage(world, threads[0]).usage_cents;
    expect(threads.map((thread) => usage(world, thread))).toMatchObject(
      threads.map(({ contextUuid }) => ({ psc_uuid: contextUuid, usage_cents: cents, mode: 'search' })),
    );
    await expectNoChange(world, () => online(world, 'usage-backfill'));

    threads[1].appendTurn();
    await online(world, 'batch');
    await online(world, 'usage-backfill');
    expect(kinds(world)).toEqual(['probe', 'usage']);
    expect(usage(world, threads[1]).usage_cents).toBe(2 * cents);
  });

  test('stops for a dead login, and resumes after that and after a kill (A2, C1)', async () => {
    const world = await createWorld();
    world.sim.library.addMany(5);
    await online(world, 'batch');
    await interruptAt(world, 'usage-backfill', { kind: 'usage', nth: 2 });
    world.sim.faults.add({ kind: 'usage', times: 3, status: 401 });
    await online(world, 'usage-backfill', 4);
    expect(world.sim.requests('usage')).toHaveLength(3);
    expect((await online(world, 'usage-backfill --json')).json.fetched).toBe(4);
  });
});

describe('assets-backfill', () => {
  const filesOf = (world, thread) => {
    const folder = join(world.folderOf(thread), 'assets/files');
    return existsSync(folder) ? readdirSync(folder).sort() : [];
  };
  const names = (amount) => Array.from({ length: amount }, (_, index) => `part-${index + 10}.txt`);

  /** An archive whose downloads all failed, and whose stored links no longer work. */
  async function withMissingFiles(spec, options) {
    const world = await createWorld(options);
    const thread = world.sim.library.add({ mode: 'computer', ...spec });
    world.sim.faults.add({ kind: 'download', times: Number.POSITIVE_INFINITY, status: 403 });
    await online(world, 'batch', 3);
    world.sim.faults.clear();
    world.sim.files.expireLinks();
    return { world, thread };
  }

  test('writes out inline files with no login', async () => {
    const world = await createWorld();
    await offline(world, `import ${madeSample('computer')}`);
    const [[uuid, folder]] = world.folders();
    const before = world.snapshot({ only: /assets\/files|\.md$/ });
    expect(filesOf(world, uuid)).not.toEqual([]);
    rmSync(join(folder, 'assets'), { recursive: true });

    await offline(world, 'assets-backfill');

    expect(world.snapshot({ only: /assets\/files|\.md$/ })).toEqual(before);
    await expectNoChange(world, () => offline(world, 'assets-backfill'));
  });

  test('names the remedy for a damaged thread, which running again would not mend', async () => {
    const world = await createWorld();
    const thread = world.sim.library.add();
    await online(world, 'batch');
    world.write(join(world.folderOf(thread), 'raw_entries.json'), '{"cut');
    const { stdout } = await offline(world, 'assets-backfill', 3);
    expect(stdout).toMatch(/raw_entries\.json is damaged\n`pplx-export verify --repair`/);
  });

  test('renews links one by one and downloads six at once, before renewing more (P4, P6)', async () => {
    const { world, thread } = await withMissingFiles({ files: names(14) }, { scale: 100 });
    world.sim.faults.add({ kind: 'download', times: 14, delay: 150 });

    await online(world, 'assets-backfill --online');

    expect(filesOf(world, thread)).toEqual(names(14));
    expect(world.read(thread)).toContain('assets/files/part-23.txt');
    const downloads = world.sim.requests('download');
    const inFlightAt = ({ start }) =>
      downloads.filter((other) => other.start <= start && start < other.end).length;
    expect(Math.max(...downloads.map(inFlightAt))).toBe(6);
    expect(downloads[0].start).toBeLessThan(world.sim.requests('asset')[6].start);
    expect(world.pacingViolations({ ignore: ['P5'] })).toEqual([]);
    await expectNoChange(world, () => offline(world, 'assets-backfill --online'));
    await offline(world, 'verify');
    await online(world, 'batch');
    expect(kinds(world)).toEqual(['probe', 'list']);
  });

  test('gets new links to uploads by reading the thread', async () => {
    const { world, thread } = await withMissingFiles({ mode: 'search', turns: [{ uploads: ['scan.pdf'] }] });
    await online(world, 'assets-backfill --online');
    expect(kinds(world)).toEqual(['probe', 'thread']);
    expect(filesOf(world, thread)).toEqual(['scan.pdf']);
  });

  test('gives up on a file that is gone, and retries one that failed', async () => {
    const { world, thread } = await withMissingFiles({ files: names(3) });
    world.sim.faults.add({ kind: 'asset', status: 404, code: 'ASSET_NOT_FOUND' });
    world.sim.faults.add({ kind: 'download', status: 500 });
    const { json } = await online(world, 'assets-backfill --online --json', 3);
    expect(json).toMatchObject({ files: 1, files_lost: 1, missing_files: 1 });
    await online(world, 'assets-backfill --online');
    expect(kinds(world)).toEqual(['probe', 'asset']);
    expect(filesOf(world, thread)).toEqual(names(3).slice(1));
  });

  test.each(['SIGKILL', 'SIGINT'])(
    'resumes after %s in a download and leaves nothing behind (C1)',
    async (signal) => {
      const { world, thread } = await withMissingFiles({ files: names(8) }, { scale: 200 });
      await interruptAt(world, 'assets-backfill --online', { kind: 'download', nth: 7, signal });
      await online(world, 'assets-backfill --online');
      expect(world.sim.requests('asset').length).toBeLessThanOrEqual(2);
      expect(filesOf(world, thread)).toEqual(names(8));
      expect(readdirSync(join(world.out, 'index')).filter((name) => name.startsWith('.downloads'))).toEqual(
        [],
      );
    },
  );

  test('--fetch-blocks adds the second reply, and hides no later change from the next sync (P3, C1)', async () => {
    const world = await createWorld({ scale: 200 });
    const threads = world.sim.library.addMany(3, { mode: 'computer', files: ['plan.pdf'] });
    world.sim.library.add();
    await online(world, 'batch');
    for (const thread of threads) {
      rmSync(join(world.folderOf(thread), 'raw_blocks.json'));
      rmSync(join(world.folderOf(thread), 'assets'), { recursive: true });
    }
    const plain = readFileSync(join(world.folderOf(threads[0]), 'raw_entries.json'), 'utf8');
    threads[0].appendTurn();

    await interruptAt(world, 'assets-backfill --fetch-blocks', { kind: 'blocks', nth: 2 });
    await online(world, 'assets-backfill --fetch-blocks --online');

    expect(requested(world, 'thread', 'blocks')).toEqual([threads[1].uuid, threads[2].uuid]);
    expect(world.pacingViolations({ ignore: ['P5'] })).toEqual([]);
    expect(threads.map((thread) => filesOf(world, thread))).toEqual(threads.map(() => ['plan.pdf']));
    expect(world.read(threads[0], 'raw_entries.json')).toBe(plain);
    await expectNoChange(world, () => offline(world, 'assets-backfill --fetch-blocks'));
    await online(world, 'batch');
    expect(requested(world, 'thread')).toEqual([threads[0].uuid]);
  });
});
