// Requests that carry many events, as LINE sends them.
import assert from 'node:assert/strict';
import { createHmac, randomUUID } from 'node:crypto';
import fs from 'node:fs';

import { SECRET } from '../../e2e/support/inbox.js';
import { source } from '../../e2e/support/senders.js';
import { inTurns, measure, median, ratio, timed } from '../support/measure.js';
import { drained, ukebako, using } from '../support/servers.js';

const BATCHES = 10;

function batchOf(length) {
  const events = Array.from({ length }, (_, n) => ({
    type: 'message',
    webhookEventId: randomUUID(),
    timestamp: Date.now(),
    source: { type: 'user', userId: `U${n}` },
    message: { type: 'text', id: `${n}`, text: 'こんにちは' },
  }));
  const body = JSON.stringify({ destination: 'U0', events });
  const signature = createHmac('sha256', SECRET).update(body).digest('base64');
  return { body, headers: { 'Content-Type': 'application/json', 'X-Line-Signature': signature } };
}

// A server that stops folds its WAL into the file.
async function sizeAtRest(inbox) {
  await inbox.stop();
  const { size } = fs.statSync(inbox.path('data/ukebako.db'));
  await inbox.start();
  return size;
}

const costOf = (length) => () =>
  using(ukebako(source('line')), async (inbox) => {
    const before = await sizeAtRest(inbox);
    const times = [];
    while (times.length < BATCHES) {
      const batch = batchOf(length);
      times.push(await timed(() => inbox.post('line', batch)));
      await drained(inbox);
    }
    const [{ n }] = inbox.sql(`SELECT count(*) AS n FROM webhook_events WHERE source = 'line'`);
    assert.equal(n, BATCHES * length);
    return { ms: median(times), kB: ((await sizeAtRest(inbox)) - before) / BATCHES / 1000 };
  });

export async function batches({ rounds }) {
  const { 100: few, 1000: many } = await inTurns(rounds, { 100: costOf(100), 1000: costOf(1000) });
  return [
    measure('A batch of 100, to its reply', 'ms', few.ms),
    measure('A batch of 1,000, to its reply', 'ms', many.ms),
    measure('Time for ten times the elements', 'x', ratio(many.ms, few.ms), { atMost: 12 }),
    measure('A batch of 100, on disk', 'kB', few.kB),
    measure('A batch of 1,000, on disk', 'kB', many.kB),
    measure('Space for ten times the elements', 'x', ratio(many.kB, few.kB), { atMost: 12 }),
  ];
}
