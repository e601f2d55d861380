import { serveTasks } from '../../base/worker-pool.ts';
import { inspectFolders } from './inspect.ts';

serveTasks(inspectFolders);
