import { serveTasks } from '../../base/worker-pool.ts';
import { renderFolders } from './render-folder.ts';

serveTasks(renderFolders);
