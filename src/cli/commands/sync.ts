export { run } from './batch.ts';
