// The long form of the soak test: npm run soak -- [kills] [seed]
import { openWorld } from '../support/open-world.js';
import { SOAK_WORLD, soak } from './soak.js';

const [kills = 500, seed = 1] = process.argv.slice(2).map(Number);
const world = await openWorld(SOAK_WORLD);
const onKill = (count) => count % 50 === 0 && console.error(`${count} kills`);
const { problems, ...figures } = await soak(world, { kills, seed, onKill });

console.log({ kills, seed, ...figures });
if (problems.length === 0) {
  await world.close();
} else {
  console.log(`${problems.join('\n')}\nThe archive is kept in ${world.out}`);
  process.exit(1);
}
