import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EXPORTS, importWorld, perplexityMarkdown, TURNS } from './support.js';

const KILLER = join(import.meta.dirname, '../sync/kill-at-write.cjs');
const ONLY_IMPORTED = { question: 'And neap tides?', answer: 'They come at the quarter moons.' };

test.each(['import', 'sync'])(
  'a kill at any write of the %s loses nothing of a lesser copy',
  { timeout: 300_000 },
  async (killed) => {
    for (let write = 1, wasKilled = true; wasKilled; write++) {
      const { world, save, offline, conversations } = await importWorld();
      const thread = world.sim.library.add({ turns: [TURNS[0]] });
      const files = [
        save('a.md', perplexityMarkdown([TURNS[0], ONLY_IMPORTED])),
        ...(killed === 'import' ? [save('b.json', EXPORTS.deplexity(thread.uuid, [TURNS[0]]))] : []),
      ];
      const env = {
        NODE_OPTIONS: `--require ${KILLER}`,
        KILL_UNDER: join(world.out, 'imported'),
        KILL_AT_WRITE: String(write),
      };
      for (const args of [['import', ...files], ['sync']]) {
        // The reply lacks a turn of the import, so only a second sync saves it.
        if (args[0] === 'sync' && killed === 'sync') expect((await world.export('sync')).code).toBe(3);
        if (args[0] === killed)
          wasKilled = (await world.run(world.signedIn(args), { env })).signal === 'SIGKILL';
        if (args[0] === 'import' || killed === 'sync')
          expect((await world.export(...args)).code, `write ${write}`).toBe(0);
      }
      expect(wasKilled || write > 1).toBe(true);
      expect(conversations(), `write ${write}`).toEqual([
        expect.stringMatching(/two bulges[\s\S]*quarter moons/),
      ]);
      const kinds = (await offline('status', '--check')).json.gaps.map(({ kind }) => kind);
      expect(kinds, `write ${write}`).toEqual(killed === 'import' ? ['lesser-copy'] : []);
    }
  },
);

test('a lesser copy does not take the place of Markdown whose raw reply is lost', async () => {
  const { world, save, importing } = await importWorld();
  const thread = world.sim.library.add({ turns: TURNS });
  await world.export('batch');
  const { raw_files, ...olderRecord } = world.readJson(thread);
  writeFileSync(join(world.folderOf(thread), 'thread.json'), JSON.stringify(olderRecord));
  rmSync(join(world.folderOf(thread), 'raw_entries.json'));
  const before = world.read(thread);
  const { code, json } = await importing(save('a.json', EXPORTS.deplexity(thread.uuid, [TURNS[0]])));
  expect({ code, reason: json.failures[0].reason }).toEqual({
    code: 3,
    reason: expect.stringContaining('damaged'),
  });
  expect(world.read(thread)).toBe(before);
});
