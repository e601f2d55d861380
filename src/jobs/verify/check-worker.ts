import { serveTasks } from '../../base/worker-pool.ts';
import { checkFolders } from './check-folder.ts';

serveTasks(checkFolders);
