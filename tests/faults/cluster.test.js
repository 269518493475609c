// Two receivers behind nginx publish to a stream on three NATS servers, while a sender that retries
// keeps them busy. Each round kills a receiver and the stream's leader, and brings them back.
// CLUSTER_ROUNDS makes it longer.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { freePort, request, until } from '../e2e/support/http.js';
import { Inbox } from '../e2e/support/inbox.js';
import { NatsServer, STREAM, Stream, natsDestination } from '../e2e/support/nats.js';
import { startNginx } from '../e2e/support/nginx.js';
import { github, source } from '../e2e/support/senders.js';

const ROUNDS = Number(process.env.CLUSTER_ROUNDS ?? 2);
const SENDERS = 8;
const ELECTION_MS = 45_000;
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

const logsOf = (servers) => servers.map(({ name, log }) => `${name}: ${log.slice(-2500)}`).join('\n');

// Shows which side has stopped.
async function describeStall(stream, servers, receivers) {
  const { state, cluster } = await stream.info();
  const attempts = 'SELECT started_at, summary FROM attempts ORDER BY started_at DESC LIMIT 8';
  return [
    JSON.stringify({ now: Date.now(), state, cluster }),
    ...receivers.map((each) => JSON.stringify(each.sql(attempts))),
    logsOf(servers),
  ].join('\n');
}

// The stream's answers that name one number for different events. Then NATS has lost one of them.
function contradictions(receivers) {
  const answers = `SELECT event_id, summary FROM attempts JOIN deliveries ON deliveries.id = delivery
                   JOIN webhook_events ON webhook_events.id = event WHERE outcome = 'ok'`;
  const owners = new Map();
  const found = [];
  for (const { event_id: id, summary } of receivers.flatMap((each) => each.sql(answers))) {
    const [, number] = summary.match(/number (\d+)/);
    if (!owners.has(number)) owners.set(number, id);
    if (owners.get(number) !== id) found.push(`${number} for ${owners.get(number)} and ${id}`);
  }
  return found;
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
    await until(async () => (await count()) >= goal, 'the stream to grow').catch(async (error) => {
      t.diagnostic(await describeStall(stream, servers, receivers));
      throw error;
    });
  };
  const leaderOfAll = async () => {
    const { leader, replicas = [] } = (await stream.info()).cluster;
    const isWhole = replicas.filter(({ current, offline }) => current && !offline).length === 2;
    return isWhole && servers.find(({ name }) => name === leader);
  };
  // Now and then, the two servers that are left elect nobody until the third is back.
  const hasElected = async (killed) => {
    for (const end = Date.now() + ELECTION_MS; Date.now() < end; await pause(200)) {
      const info = await stream.manager.streams.info(STREAM).catch(() => null);
      if (info?.cluster.leader && info.cluster.leader !== killed.name) return true;
    }
    return false;
  };
  let failovers = 0;
  for (let round = 0; round < ROUNDS; round++) {
    await storesMore();
    const leader = await until(leaderOfAll, 'a leader with two current replicas');
    const receiver = receivers[round % 2];
    await Promise.all([leader, receiver].map((it) => pause(randomInt(50)).then(() => it.kill())));
    if (await hasElected(leader)) {
      await storesMore();
      failovers++;
    } else {
      t.diagnostic(`Round ${round}: NATS has no leader.\n${logsOf(servers)}`);
    }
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
    `${ROUNDS} rounds, ${failovers} with a new leader: ${copies.size} events acknowledged, ` +
      `${sender.retries} retries by the sender, ` +
      `${attempts(`outcome <> 'ok'`)} attempts that failed, ${duplicates} duplicates dropped`,
  );
  const wrong = [...copies].filter(([, count]) => count !== 1);
  for (const line of contradictions(receivers)) t.diagnostic(`NATS gave the number ${line}.`);
  assert.deepEqual(wrong, []);
  assert(failovers >= ROUNDS / 2, 'NATS elected too few leaders to show that publishing goes on.');
  assert(duplicates > 0, 'No event reached both receivers.');
});
