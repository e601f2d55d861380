import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Scratch } from '../../src/base/scratch.ts';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  const readSync = (file, buffer, offset, length, position) =>
    fs.readSync(file, buffer, offset, Math.min(length, 50_000), position);
  return { ...fs, readSync };
});

test.each([0, 70_000, 2 ** 20, 3e6])(
  '%d bytes are read whole from a drive that gives them in parts',
  (size) => {
    const folder = mkdtempSync(join(tmpdir(), 'pplx-scratch-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const content = Buffer.alloc(size, 'abcdefg');
    writeFileSync(join(folder, 'file'), content);
    expect(new Scratch().read(join(folder, 'file')).equals(content)).toBe(true);
  },
);
