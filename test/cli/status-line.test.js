import { expect, test, vi } from 'vitest';
import { StatusLine } from '../../src/cli/status-line.ts';

test('the living line leaves the cursor at its start, where an echoed key cannot wrap', () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const line = new StatusLine();
  line.show(() => 'A title');
  line.hide();
  const [[drawn]] = write.mock.calls;
  write.mockRestore();
  expect(drawn).toMatch(/A title.*\r$/);
});
