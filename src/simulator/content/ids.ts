import { createHash } from 'node:crypto';

/** The same seed always gives the same UUID, so that two simulators can hold the same library. */
export function seededUuid(seed: string): string {
  const hex = createHash('sha256').update(seed).digest('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** Title words, then the id in the service's own base64. */
export function slugOf(title: string, uuid: string): string {
  const words = title.toLowerCase().match(/[a-z0-9]+/g) ?? ['untitled'];
  const id = Buffer.from(uuid.replaceAll('-', ''), 'hex').toString('base64');
  return `${words.slice(0, 6).join('-')}-${id.replaceAll('=', '').replaceAll('+', '.').replaceAll('/', '_')}`;
}

/** UTC with microseconds and no zone, as most of the service's times are. */
export function serviceTime(instant: number): string {
  const microseconds = Math.round(instant * 1000);
  const seconds = new Date(Math.floor(microseconds / 1e6) * 1000).toISOString().slice(0, 19);
  return `${seconds}.${String(microseconds % 1e6).padStart(6, '0')}`;
}
