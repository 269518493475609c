// FAULT_ROUNDS and FAULT_SEED make these longer, or different.
import assert from 'node:assert/strict';
import test from 'node:test';

import { run } from '../e2e/support/inbox.js';
import { FAULTY_EXECUTABLE, Load, ROUNDS, SEED } from './load.js';
import { Operator } from './operator.js';

const MOST_IN_A_ROUND = 300;

test(`${ROUNDS} rounds of kill -9 under load lose nothing`, async (t) => {
  const load = await Load.create(t);
  const operator = new Operator(load);
  await operator.prepare();
  for (let round = 0; round < ROUNDS; round++) {
    await load.inbox.start();
    const count = 1 + load.random(MOST_IN_A_ROUND);
    const actsAt = 1 + load.random(count);
    let action;
    const act = (left) => (action ??= left === actsAt ? operator.act(round) : undefined);
    await load.run(count, () => load.inbox.kill(), act);
    await action;
    operator.inspect();
  }
  await operator.finish();
  t.diagnostic(await load.audit());
  t.diagnostic(operator.audit());
  assert.deepEqual([...load.refusals], []);
  for (const [task, kills] of Object.entries(operator.cutShort)) {
    assert(kills >= Math.floor(ROUNDS / 100), `too few kills met ${task}`);
  }

  await t.test('and the audit notices a torn import, a stranded book and a repeated action', async () => {
    await load.inbox.api('/api/sheets/imported/List.csv', { method: 'PUT', body: '0,0\n' });
    assert.throws(() => operator.audit(), /one whole import/);
    await load.inbox.stop();
    const damage = (sql) => run('sqlite3', [load.inbox.path('data/ukebako.db'), sql]);
    await damage(`UPDATE sheets SET book = 'table' WHERE book = 'sheet'`);
    assert.throws(() => operator.audit(), /under an old name/);
    await damage(`INSERT INTO history (event, at, action)
                  SELECT min(id), 0, 'replay' FROM webhook_events WHERE event_type = 'status'`);
    assert.throws(() => operator.audit(), /each event once/);
  });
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
