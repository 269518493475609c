// FAULT_ROUNDS and FAULT_SEED make these longer, or different.
import assert from 'node:assert/strict';
import test from 'node:test';

import { FAULTY_EXECUTABLE, Load, ROUNDS, SEED } from './load.js';

const MOST_IN_A_ROUND = 300;

test(`${ROUNDS} rounds of kill -9 under load lose nothing`, async (t) => {
  const load = await Load.create(t);
  for (let round = 0; round < ROUNDS; round++) {
    await load.inbox.start();
    await load.run(1 + load.random(MOST_IN_A_ROUND), () => load.inbox.kill());
  }
  await load.inbox.start();
  t.diagnostic(await load.audit());
  assert.deepEqual([...load.refusals], []);
});

async function cutPowerUnderLoad(t, rounds, env) {
  const load = await Load.create(t, { executable: FAULTY_EXECUTABLE });
  for (let round = 0; round < rounds; round++) {
    await load.inbox.start({ env: { DISK_SEED: SEED + round, ...env } });
    await load.run(1 + load.random(MOST_IN_A_ROUND), () => load.cutPower());
  }
  await load.inbox.start();
  return load;
}

test(`${ROUNDS} power cuts under load lose nothing`, async (t) => {
  const load = await cutPowerUnderLoad(t, ROUNDS);
  t.diagnostic(await load.audit());
  assert.deepEqual([...load.refusals], []);
});

test('with synchronous=NORMAL, the same power cuts do lose acknowledged events', async (t) => {
  const load = await cutPowerUnderLoad(t, 2, { DISK_WEAKEN: '1' });
  t.diagnostic(`${load.lost().length} of ${load.acknowledged.size} acknowledged events were lost`);
  assert.notDeepEqual(load.lost(), []);
  await assert.rejects(load.audit(), assert.AssertionError);
});
