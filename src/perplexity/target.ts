import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { isLoopback } from '../net/addresses.ts';
import { SERVICE_ORIGIN } from './urls.ts';

/** Whom requests go to: the real service, or a simulator on this machine. */
export interface Target {
  origin: string;
  simulated: boolean;
  timeScale: number;
}

export function targetFrom(environment: NodeJS.ProcessEnv): Target {
  const { PPLX_EXPORT_BASE_URL: base, PPLX_EXPORT_TIME_SCALE: scale } = environment;
  if (!base) {
    if (!scale) return { origin: SERVICE_ORIGIN, simulated: false, timeScale: 1 };
    throw new UsageError(
      'PPLX_EXPORT_TIME_SCALE works only with PPLX_EXPORT_BASE_URL: the real pauses are never shortened.',
    );
  }
  const url = URL.parse(base);
  if (!url || !/^https?:$/.test(url.protocol) || !isLoopback(url.hostname)) {
    throw new UsageError('PPLX_EXPORT_BASE_URL must be a loopback address, such as http://127.0.0.1:8080.');
  }
  const timeScale = Number(scale || 1);
  if (!Number.isFinite(timeScale) || timeScale <= 0)
    throw new UsageError('PPLX_EXPORT_TIME_SCALE must be a number above 0.');
  return { origin: url.origin, simulated: true, timeScale };
}

/** Logins and the pacer's state are kept for each origin, so a simulator never sees the real ones. */
export function stateFolderFor({ origin }: Target, stateFolder: string): string {
  return join(stateFolder, new URL(origin).host.replace(/[^\w.-]/g, '_'));
}
