// What becomes of stored events: routing, order, restarts, holds and notices.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { freePort, receiver, until } from './support/http.js';
import { Inbox } from './support/inbox.js';
import { envelope, github, source } from './support/senders.js';

// Logs its start and its end, and in between waits for as long as the file `hold` exists.
const JOB = `#!/bin/sh
echo "start $UKEBAKO_EVENT_ID" >> runs
echo "$UKEBAKO_MESSAGE_ID" >> ids
while [ -e hold ]; do sleep 0.02; done
echo "end $UKEBAKO_EVENT_ID" >> runs
`;
const HELD = { files: { 'job.sh': JOB, hold: '' } };
const FREE = { files: { 'job.sh': JOB } };

const job = (name, from, extra = '') =>
  `[destinations.${name}]\nkind = "command"\nfrom = ["${from}"]\nrun = ["./job.sh"]\n${extra}\n`;

const forward = (name, from, url, extra = '') =>
  `[destinations.${name}]\nkind = "http"\nfrom = ["${from}"]\nurl = "${url}"\n` +
  `allow_private = true\nsign = "none"\n${extra}\n`;

const lines = (inbox, name = 'runs') => inbox.read(name).split('\n').filter(Boolean);
const letGo = (inbox) => fs.rmSync(inbox.path('hold'));
const fates = (inbox) =>
  inbox.sql('SELECT coalesce(reason, status) AS x FROM deliveries ORDER BY event').map(({ x }) => x);

const push = (id, ref = 'refs/heads/main') =>
  github({ ref, repository: { id: 1, full_name: 'team/site' } }, { id });

test('events are routed by source, type and content, and an unwanted one says why', async (t) => {
  const rules = 'types = ["push"]\nwhen = { "/ref" = "refs/heads/main" }';
  const config = source('github') + source('envelope') + job('deploy', 'github', rules);
  const inbox = await Inbox.serve(t, config, FREE);
  await inbox.post('github', push('main'));
  await inbox.post('github', push('branch', 'refs/heads/dev'));
  await inbox.post('github', github({}, { type: 'issues' }));
  await inbox.post('envelope', envelope());

  const events = await inbox.settled();
  assert.deepEqual(lines(inbox), ['start main', 'end main']);
  assert(events.every((event) => event.processing_status === 'succeeded'));
  assert.equal(events[0].note, null);
  assert.match(events[1].note, /\/ref to be "refs\/heads\/main", and it is "refs\/heads\/dev"/);
  assert.match(events[2].note, /takes the type "push", and this one is "issues"/);
  assert.match(events[3].note, /No destination takes events from this source/);
});

test('three quick pushes under latest never overlap, and the newest deploys last', async (t) => {
  const deploy = job('deploy', 'github', 'order = "latest"\nconcurrency = 4');
  const inbox = await Inbox.serve(t, source('github') + deploy, HELD);
  await inbox.post('github', push('one'));
  await until(() => lines(inbox).length === 1);
  await inbox.post('github', push('two'));
  await inbox.post('github', push('three'));
  await until(() => fates(inbox).length === 3);
  letGo(inbox);

  await inbox.settled();
  assert.deepEqual(lines(inbox), ['start one', 'end one', 'start three', 'end three']);
  assert.deepEqual(fates(inbox), ['succeeded', 'superseded', 'succeeded']);
});

test('a lower sequence after a higher one is skipped, also after a restart', async (t) => {
  const drawings = source('envelope', 'envelope', 'entity = "/data/id"\nsequence = "/data/n"');
  const inbox = await Inbox.serve(t, drawings + job('app', 'envelope', 'order = "sequence"'), FREE);
  const send = (id, n) => inbox.post('envelope', envelope({ event_id: id + n, data: { id, n } }));
  await send('a', 10);
  await inbox.settled();
  await inbox.kill();
  await inbox.start();
  assert.equal((await send('a', 9)).status, 202);
  await send('b', 1);

  await inbox.settled();
  assert.deepEqual(lines(inbox), ['start a10', 'end a10', 'start b1', 'end b1']);
  assert.deepEqual(fates(inbox), ['succeeded', 'stale', 'succeeded']);
});

test('a test event does not make the real ones after it stale', async (t) => {
  const counted = source('envelope', 'envelope', 'sequence = "/data/n"');
  const inbox = await Inbox.serve(t, counted + job('app', 'envelope', 'order = "sequence"'), FREE);
  for (const send of [
    () => inbox.cli(['send', 'envelope']),
    () => inbox.cli(['send', 'envelope']),
    () => inbox.post('envelope', envelope({ data: { n: 0 } })),
  ]) {
    await send();
    await inbox.settled();
  }
  assert.deepEqual(fates(inbox), ['succeeded', 'succeeded', 'succeeded']);
});

test("an event's own type, id and source can give its entity and sequence", async (t) => {
  const inbox = await Inbox.serve(
    t,
    source('a', 'envelope', 'entity = "event:type"\nsequence = "event:id"') +
      source('b', 'envelope', 'entity = "event:source"'),
  );
  for (const name of 'ab') await inbox.post(name, envelope({ event_id: '7', event_type: 'x' }));
  assert.deepEqual(inbox.sql('SELECT entity, sequence FROM webhook_events ORDER BY id'), [
    { entity: 'x', sequence: 7 },
    { entity: 'b', sequence: null },
  ]);
});

test('after kill -9, a restart finishes what ran and what waited', async (t) => {
  const inbox = await Inbox.serve(t, source('github') + job('app', 'github', 'retry = []'), HELD);
  await inbox.post('github', push('one'));
  await inbox.post('github', push('two'));
  await until(() => lines(inbox, 'ids').length === 1);
  await inbox.kill();
  letGo(inbox);
  await inbox.start();

  await inbox.settled();
  assert.deepEqual(fates(inbox), ['succeeded', 'succeeded']);
  const outcomes = inbox.sql('SELECT outcome FROM attempts ORDER BY delivery, number');
  assert.deepEqual(outcomes.map(({ outcome }) => outcome), ['interrupted', 'ok', 'ok']);
  const [first, again, other] = lines(inbox, 'ids');
  assert.equal(again, first);
  assert.notEqual(other, first);
});

test('through crashes, reloads and failures under load, each entity keeps its order', async (t) => {
  const busy = new Set();
  const overlaps = [];
  const app = await receiver(t, async ({ json: { data } }, response) => {
    if (busy.has(data.id)) overlaps.push(data);
    busy.add(data.id);
    await pause(2);
    busy.delete(data.id);
    response.writeHead(app.requests.length % 17 === 0 ? 500 : 200).end();
  });
  const retries = `retry = [${Array(20).fill('"10ms"')}]`;
  const config =
    source('envelope', 'envelope', 'entity = "/data/id"') +
    forward('app', 'envelope', app.url, `order = "arrival"\n${retries}`);
  const inbox = await Inbox.serve(t, config);

  // Like a provider, each sender repeats an event until it is acknowledged.
  const acknowledged = Array(8).fill(0);
  let isOver = false;
  const senders = acknowledged.map(async (_, id) => {
    while (!isOver) {
      const n = acknowledged[id];
      const event = envelope({ event_id: `${id}-${n}`, data: { id, n } });
      await until(async () => (await inbox.post('envelope', event).catch(() => ({}))).status < 300);
      acknowledged[id]++;
    }
  });
  try {
    for (let round = 0; round < 3; round++) {
      const goal = app.requests.length + 60;
      await inbox.reload();
      await until(() => app.requests.length > goal);
      await inbox.kill();
      await inbox.start();
    }
  } finally {
    isOver = true;
    await Promise.all(senders);
  }

  const events = await inbox.settled();
  assert(events.every((event) => event.processing_status === 'succeeded'));
  assert.deepEqual(overlaps, []);
  for (const [id, count] of acknowledged.entries()) {
    const seen = app.requests.flatMap(({ json: { data } }) => (data.id === id ? [data.n] : []));
    const lessRepeats = seen.filter((n, place) => n !== seen[place - 1]);
    assert.deepEqual(lessRepeats, [...Array(count).keys()]);
  }
});

test('headers that are not UTF-8 block neither the router nor a destination', async (t) => {
  const rules = 'when = { "header:X-Name" = "caf*" }';
  const inbox = await Inbox.serve(t, source('github') + job('app', 'github', rules), FREE);
  const { body, headers } = push('one');
  headers['X-Name'] = 'caf\xe9\t"\\';
  await inbox.post('github', { body: Buffer.from(body), headers });
  await inbox.settled();
  assert.deepEqual(lines(inbox), ['start one', 'end one']);
});

test('on_interrupt = "fail" leaves an interrupted attempt to the operator', async (t) => {
  const config = source('github') + job('app', 'github', 'on_interrupt = "fail"');
  const inbox = await Inbox.serve(t, config, HELD);
  await inbox.post('github', push('one'));
  await until(() => lines(inbox, 'ids').length === 1);
  await inbox.kill();
  letGo(inbox);
  await inbox.start();

  const [event] = await inbox.settled();
  assert.equal(event.processing_status, 'failed');
  assert.deepEqual(fates(inbox), ['interrupted']);
  assert.equal(lines(inbox, 'ids').length, 1);

  assert.equal((await inbox.cli(['retry', String(event.id)])).status, 0);
  assert.equal((await inbox.settled())[0].processing_status, 'succeeded');
});

test('a reload that renames a destination keeps its running attempt and its queue', async (t) => {
  const inbox = await Inbox.serve(t, source('github') + job('old', 'github'), HELD);
  await inbox.post('github', push('one'));
  await inbox.post('github', push('two'));
  await until(() => lines(inbox).length === 1 && fates(inbox).length === 2);
  inbox.configure(source('github') + job('new', 'github', 'renamed_from = "old"'));
  assert.match(await inbox.reload(), /Reloaded/);
  letGo(inbox);

  await inbox.settled();
  assert.deepEqual(lines(inbox), ['start one', 'end one', 'start two', 'end two']);
  assert.deepEqual(inbox.sql('SELECT DISTINCT destination FROM deliveries'), [
    { destination: 'new' },
  ]);
});

test('an outage loses nothing, and makes one notice at each end', async (t) => {
  const alerts = await receiver(t);
  const port = await freePort();
  const config =
    source('github') +
    forward('app', 'github', `http://127.0.0.1:${port}/`, 'retry = ["1h"]') +
    forward('alerts', 'ukebako', alerts.url);
  const inbox = await Inbox.serve(t, config, { admin: 'public_url = "https://inbox.example.com"' });
  for (let n = 0; n < 30; n++) await inbox.post('github', push(`push-${n}`));
  await until(() => alerts.requests.length === 1);

  const app = await receiver(t, () => 200, { port });
  await until(() => alerts.requests.length === 2);
  await inbox.settled();
  assert.equal(app.requests.length, 30);
  const [down, recovered] = alerts.requests.map(({ json }) => json);
  assert.equal(down.event_type, 'destination.down');
  assert.match(down.data.message, /^The destination app is down\..*\nhttps:\/\/inbox\.example\.com/);
  assert.equal(recovered.event_type, 'destination.recovered');
});

test('fifty quarantined events make one notice at once, and a stop keeps the summary', async (t) => {
  const alerts = await receiver(t);
  const inbox = await Inbox.serve(t, source('envelope') + forward('alerts', 'ukebako', alerts.url));
  for (let n = 0; n < 50; n++) await inbox.post('envelope', envelope({ schema_version: 2 }));
  await until(() => alerts.requests.length === 1);
  await inbox.settled();
  assert.equal(await inbox.stop(), 0);
  await inbox.start();

  await inbox.settled();
  const notices = alerts.requests.map(({ json }) => [json.event_type, json.data.count]);
  assert.deepEqual(notices, [
    ['event.quarantined', 1],
    ['event.quarantined', 49],
  ]);
});

test('a source that falls silent raises a notice', async (t) => {
  const alerts = await receiver(t);
  const quiet = source('github', 'github', 'silent_after = "1s"');
  await Inbox.serve(t, quiet + forward('alerts', 'ukebako', alerts.url));
  const { json } = await until(() => alerts.requests[0]);
  assert.equal(json.event_type, 'source.silent');
  assert.match(json.data.message, /Nothing has arrived at the source github/);
});
