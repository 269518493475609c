// Two receivers behind nginx publish to a stream on three NATS servers, while a sender that retries
// keeps them busy. Each round kills a receiver and the stream's leader, and brings them back.
// CLUSTER_ROUNDS makes it longer.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { freePort, request, until } from '../e2e/support/http.js';
import { Inbox } from '../e2e/support/inbox.js';
import { NatsServer, Stream, natsDestination } from '../e2e/support/nats.js';
import { startNginx } from '../e2e/support/nginx.js';
import { github, source } from '../e2e/support/senders.js';

const ROUNDS = Number(process.env.CLUSTER_ROUNDS ?? 2);
const SENDERS = 8;
const DAY_IN_NANOSECONDS = 86_400e9;

const bodyOf = (id) => JSON.stringify({ id, filler: 'x'.repeat(1000) });

// It sends each event until it is acknowledged. One in ten is then sent again, as if the reply had
// been lost, and so most likely reaches the other receiver.
function startSending(url) {
  const sender = { acknowledged: new Set(), retries: 0, isStopped: false };
  const post = (id) =>
    request(url, { method: 'POST', ...github(bodyOf(id), { id }) }).then(
      ({ status }) => status >= 200 && status < 300,
      () => false,
    );
  let next = 0;
  const loops = Array.from({ length: SENDERS }, async () => {
    while (!sender.isStopped) {
      const number = next++;
      const id = `event-${number}`;
      await until(async () => (await post(id)) || void sender.retries++, `a 2xx for ${id}`);
      sender.acknowledged.add(id);
      if (number % 10 === 0) await post(id);
      await pause(40);
    }
  });
  sender.stop = () => ((sender.isStopped = true), Promise.all(loops));
  return sender;
}

test('every acknowledged event is in the stream exactly once', async (t) => {
  const servers = await NatsServer.cluster(t);
  const limits = { num_replicas: 3, duplicate_window: DAY_IN_NANOSECONDS };
  const stream = await Stream.create(t, servers, limits);
  // The default waits would make the test last for minutes after its last round.
  const keys = `timeout = "3s"\nretry = ${JSON.stringify(Array(100).fill('1s'))}`;
  const config = source('github') + natsDestination('bus', 'github', servers, keys);
  const receivers = [await Inbox.serve(t, config), await Inbox.serve(t, config)];
  const port = await freePort();
  await startNginx(
    t,
    receivers[0],
    `upstream receivers { ${receivers.map((each) => `server 127.0.0.1:${each.port} max_fails=0;`).join(' ')} }
     server { listen 127.0.0.1:${port}; location / { proxy_pass http://receivers; } }`,
  );

  const sender = startSending(`http://127.0.0.1:${port}/webhooks/github`);
  t.after(() => (sender.isStopped = true));
  const storesMore = async () => {
    const count = async () => (await stream.info()).state.messages;
    const goal = (await count()) + randomInt(100, 300);
    await until(async () => (await count()) >= goal, 'the stream to grow');
  };
  const leaderOfAll = async () => {
    const { leader, replicas = [] } = (await stream.info()).cluster;
    const isWhole = replicas.filter(({ current, offline }) => current && !offline).length === 2;
    return isWhole && servers.find(({ name }) => name === leader);
  };
  for (let round = 0; round < ROUNDS; round++) {
    await storesMore();
    const leader = await until(leaderOfAll, 'a leader with two current replicas');
    const receiver = receivers[round % 2];
    await Promise.all([leader, receiver].map((it) => pause(randomInt(50)).then(() => it.kill())));
    await storesMore();
    await Promise.all([leader.start(), receiver.start()]);
  }
  await storesMore();
  await sender.stop();
  for (const receiver of receivers) await receiver.settled();

  const copies = new Map([...sender.acknowledged].map((id) => [id, 0]));
  await stream.forEach(({ headers, text }) => {
    const id = headers['Ukebako-Event-Id'];
    assert.equal(text, bodyOf(id));
    copies.set(id, copies.get(id) + 1);
  });
  const total = (query) => receivers.reduce((sum, each) => sum + each.sql(query)[0].n, 0);
  const attempts = (where) => total(`SELECT count(*) AS n FROM attempts WHERE ${where}`);
  const duplicates = attempts(`summary LIKE 'A duplicate%'`);
  t.diagnostic(
    `${ROUNDS} rounds: ${copies.size} events acknowledged, ${sender.retries} retries by the sender, ` +
      `${attempts(`outcome <> 'ok'`)} attempts that failed, ${duplicates} duplicates dropped`,
  );
  assert.deepEqual(
    [...copies].filter(([, count]) => count !== 1),
    [],
  );
  assert(duplicates > 0, 'No event reached both receivers.');
});
