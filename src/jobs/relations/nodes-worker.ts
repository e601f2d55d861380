import { serveTasks } from '../../base/worker-pool.ts';
import { readNodes } from './nodes.ts';

serveTasks(readNodes);
