import { serveTasks } from '../base/worker-pool.ts';
import { readFolders } from './documents.ts';

serveTasks(readFolders);
