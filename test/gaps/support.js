import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { snapshot } from '../support/tree.js';
import { createWorld } from '../support/world.js';
import { offline, online } from '../upkeep/support.js';

export { kinds, offline, online, requested } from '../upkeep/support.js';

export const ALWAYS = Number.POSITIVE_INFINITY;
export const DAY = 86_400_000;
const GAP_KEYS = ['account', 'final', 'kind', 'name', 'reason', 'remedy', 'title', 'uuid'];

/** A sync whose exit code may be 0 or 3, for runs that leave a gap. The log then holds its requests alone. */
export async function trySync(world, ...flags) {
  world.sim.log.length = 0;
  const result = await world.export('sync', ...flags);
  expect([0, 3], result.stderr).toContain(result.code);
  return result;
}

/** An offline command that may find something. */
export async function tryOffline(world, args) {
  const result = await world.run([...args.split(' '), '--out', world.out]);
  expect([0, 3], result.stderr).toContain(result.code);
  return result;
}

/** The gaps of `status`, or of another command, each checked for its shape. */
export async function gaps(world, command = 'status') {
  const { json, code, stderr } = await tryOffline(world, `${command} --json`);
  if (command === 'status') expect(code, stderr).toBe(0);
  expect(json.gaps, `gaps of ${command}`).toBeInstanceOf(Array);
  for (const gap of json.gaps) {
    expect(Object.keys(gap).sort()).toEqual(GAP_KEYS);
    expect(gap.reason).toMatch(/\w/);
    if (!gap.final) expect(gap.remedy).toMatch(/\w/);
  }
  return json.gaps;
}

/** Matches an open gap, unless `final` says otherwise. */
export const gap = (kind, thread, more) =>
  expect.objectContaining({ kind, ...(thread && { uuid: thread.uuid }), final: false, ...more });

export const naming = (text) => ({ name: expect.stringContaining(text) });

export async function expectGap(world, ...description) {
  expect(await gaps(world)).toContainEqual(gap(...description));
  await offline(world, 'status --check', 3);
}

/** `status --check` is content, and these final gaps are all that it names. */
export async function expectComplete(world, ...finalGaps) {
  expect(await gaps(world, 'status --check')).toEqual(finalGaps);
  return offline(world, 'status --check');
}

export async function found(world, word) {
  return (await offline(world, `search ${word} --json`)).json.hits.map(({ uuid }) => uuid);
}

/** The Markdown files outside hidden folders that have this text. */
export function readableIn(world, text) {
  const files = snapshot(world.out, { only: /^(?!(.*\/)?\.).*\.md$/ });
  return Object.keys(files).filter((path) => files[path].includes(text));
}

export async function expectKept(world, thread, word) {
  expect(readableIn(world, word), `Markdown with ${word}`).not.toEqual([]);
  expect(await found(world, word), `hits for ${word}`).toContain(thread.uuid);
}

/** From now on the programs' clock is so many days ahead, and the service's too. */
export function age(world, days) {
  world.env.NODE_OPTIONS = `--require "${join(import.meta.dirname, '../sync/shift-date.cjs')}"`;
  world.env.DATE_SHIFT = String(days * DAY);
  world.sim.settings.clockOffset = days * DAY;
}

/** Makes the next edit clearly later than all before it. */
export function later(world) {
  world.sim.settings.clockOffset += 5000;
}

export const turnsOf = (...answers) => answers.map((answer) => ({ answer }));
export const pathIn = (world, thread, name) => join(world.folderOf(thread), name);

export function edit(file, change) {
  writeFileSync(file, change(readFileSync(file, 'utf8')));
}

export function firstVersion(folder) {
  return join(folder, '.versions', readdirSync(join(folder, '.versions')).sort()[0]);
}

/** A world whose one thread is archived. */
export async function archived(spec, options) {
  const world = await createWorld(options);
  const thread = world.sim.library.add({ title: 'Tea', ...spec });
  await online(world, 'sync');
  later(world);
  return { world, thread, folder: world.folderOf(thread) };
}
