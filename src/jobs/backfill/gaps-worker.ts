import { serveTasks } from '../../base/worker-pool.ts';
import { findGaps } from './asset-gaps.ts';

serveTasks(findGaps);
