import { expect, test } from 'vitest';
import { targetFrom } from '../../src/perplexity/target.ts';

test.each([
  'http://example.com',
  'http://127.0.0.1.example.com',
  'http://127.0.0.1@example.com',
  'ftp://127.0.0.1',
  'nonsense',
])('the base URL %s is bad usage', (url) => {
  expect(() => targetFrom({ PPLX_EXPORT_BASE_URL: url })).toThrow(expect.objectContaining({ exitCode: 2 }));
});

test('time is scaled only for a simulator', () => {
  expect(() => targetFrom({ PPLX_EXPORT_TIME_SCALE: '100' })).toThrow('only with PPLX_EXPORT_BASE_URL');
  expect(targetFrom({})).toEqual({ origin: 'https://www.perplexity.ai', simulated: false, timeScale: 1 });
  expect(targetFrom({ PPLX_EXPORT_BASE_URL: 'http://[::1]:81/', PPLX_EXPORT_TIME_SCALE: '100' })).toEqual({
    origin: 'http://[::1]:81',
    simulated: true,
    timeScale: 100,
  });
});
