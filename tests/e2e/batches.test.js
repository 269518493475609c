// Requests with several events, and events that have no lasting id.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, before, test } from 'node:test';

import { until } from './support/http.js';
import { deliver, inboxOfAll, newId, signed } from './support/providers.js';
import { source } from './support/senders.js';

const MORE =
  source('picky', 'line', 'types = ["message"]\nentity = "/events/0/source/userId"') +
  source('brief', 'alertmanager', 'dedup_window = "200ms"') +
  `[sources.sensors]
  provider = "token"
  secret = [{ file = "new.secret" }, { file = "old.secret" }]
  dedup_window = "1h"
  `;

let inbox;
before(async () => {
  inbox = await inboxOfAll(null, MORE, { 'new.secret': 'new', 'old.secret': 'old' });
  await inbox.start();
});
after(() => inbox.close());

const send = async (name, body, target = name) =>
  deliver(inbox, target, await signed(name, { body }));
const bodies = ({ events }) => events.map((event) => JSON.parse(event.body));
const ids = ({ events }) => events.map((event) => event.event_id);
const lineEvent = (more) => ({ type: 'message', webhookEventId: newId(), ...more });

test('each LINE event gets its own wrapper, and the request is kept once', async () => {
  const events = [lineEvent({ text: '承認' }), lineEvent({ type: 'follow' })];
  const body = JSON.stringify({ destination: 'U1', events }, null, 1);
  const reply = await send('line', body);
  assert.deepEqual(
    bodies(reply),
    events.map((event) => ({ destination: 'U1', events: [event] })),
  );
  assert.deepEqual(
    reply.events.map((event) => event.event_type),
    ['message', 'follow'],
  );

  const [first, second] = reply.events;
  assert.equal(first.batch, second.batch);
  const kept = inbox.sql(
    `SELECT CAST(body AS TEXT) AS body FROM batches WHERE id = ${first.batch}`,
  );
  assert.deepEqual(kept, [{ body }]);
});

test('each event of a batch is deduplicated alone, within the batch too', async () => {
  const [a, b, c] = [lineEvent(), lineEvent(), lineEvent()];
  await send('line', { events: [a, b] });
  const redelivered = { ...b, deliveryContext: { isRedelivery: true } };
  const reply = await send('line', { events: [redelivered, c, c] });
  assert.deepEqual([reply.status, ids(reply)], [200, [c.webhookEventId]]);
});

test("a source's rules apply to each event, and one fault spoils no other", async () => {
  const events = [
    lineEvent({ source: { userId: 'U7' } }),
    lineEvent({ type: 'beacon' }),
    { type: 'message' },
  ];
  const reply = await send('line', { events }, 'picky');
  assert.equal(reply.status, 200);
  assert.deepEqual(
    reply.events.map((event) => event.quarantine),
    [null, 'unknown_type', 'missing_id'],
  );
  assert.equal(reply.events[0].entity, 'U7');
});

test("SendGrid's elements keep their exact bytes, and need no id", async () => {
  const elements = ['{"sg_event_id":"a", "n":12345678901234567890}', '{"event":"\\u006fpen"}'];
  const body = `[${elements.join(',\r\n')}]\r\n`;
  const first = await send('sendgrid', body);
  assert.equal(first.status, 202);
  assert.deepEqual(
    first.events.map((event) => event.body),
    elements.map((text) => `[${text}]`),
  );
  assert.equal((await send('sendgrid', body)).text, 'duplicate');
});

test("HubSpot's retry is known in other company and under another attempt number", async () => {
  const event = (objectId, attemptNumber) => ({ eventId: 1, objectId, attemptNumber });
  assert.equal((await send('hubspot', [event(1, 0), event(2, 0)])).events.length, 2);
  assert.equal((await send('hubspot', ` [ ${JSON.stringify(event(2, 10))} ]\n`)).text, 'duplicate');
  assert.deepEqual(bodies(await send('hubspot', [event(1, 1), event(3, 0)])), [[event(3, 0)]]);
});

test("WhatsApp's messages and statuses are split, each with its own contact", async () => {
  const wrap = (...values) => ({
    object: 'whatsapp_business_account',
    entry: [{ id: '1', changes: values.map((value) => ({ field: 'messages', value })) }],
  });
  const [ann, ben] = [{ wa_id: '1' }, { wa_id: '2' }];
  const [m1, m2] = [
    { id: 'wamid.1', from: '2' },
    { id: 'wamid.2', from: '1' },
  ];
  const [sent, read] = ['sent', 'read'].map((status) => ({ id: 'wamid.0', status }));
  const metadata = { phone_number_id: '9' };

  const reply = await send(
    'meta',
    wrap(
      { metadata, contacts: [ann, ben], messages: [m1, m2], statuses: [sent] },
      { statuses: [read] },
      { errors: [{ code: 1 }] },
    ),
  );
  assert.deepEqual(bodies(reply), [
    wrap({ metadata, contacts: [ben], messages: [m1] }),
    wrap({ metadata, contacts: [ann], messages: [m2] }),
    wrap({ metadata, contacts: [], statuses: [sent] }),
    wrap({ statuses: [read] }),
    wrap({ errors: [{ code: 1 }] }),
  ]);
  assert.deepEqual(ids(reply).slice(0, 4), ['wamid.1', 'wamid.2', 'wamid.0:sent', 'wamid.0:read']);
});

test("Messenger's entries are split too", async () => {
  const entry = (...mids) => ({ id: 'p', messaging: mids.map((mid) => ({ message: { mid } })) });
  const reply = await send('meta', { object: 'page', entry: [entry('a', 'b'), entry('c')] });
  assert.deepEqual(ids(reply), ['a', 'b', 'c']);
  assert.deepEqual(bodies(reply)[1], { object: 'page', entry: [entry('b')] });
});

test("one message's id at Meta can stand for several events", async () => {
  const read = (member) => ({ id: 'wamid.9', status: 'read', recipient_participant_id: member });
  const group = { entry: [{ changes: [{ value: { statuses: ['1', '2', '1'].map(read) } }] }] };
  assert.deepEqual(ids(await send('meta', group)), ['wamid.9:read:1', 'wamid.9:read:2']);

  const instagram = (message) => ({ entry: [{ messaging: [{ message }] }] });
  for (const [message, added] of [
    [{ mid: 'm', text: 'oops' }, 1],
    [{ mid: 'm', is_deleted: true }, 1],
    [{ mid: 'm', is_deleted: true }, 0],
  ]) {
    assert.equal((await send('meta', instagram(message))).events.length, added);
  }
});

test('a thousand events take little more space than their request', async () => {
  const body = JSON.stringify({
    destination: 'U1',
    events: Array.from({ length: 1000 }, lineEvent),
  });
  const { events } = await send('line', body);
  assert.equal(events.length, 1000);
  assert(events.reduce((sum, event) => sum + event.body.length, 0) < 2 * body.length);
});

test('a batch past a limit is kept whole in quarantine', async () => {
  const many = (length) => Array.from({ length }, lineEvent);
  for (const [body, cause] of [
    [{ events: many(10_001) }, /more than 10000 events/],
    [{ destination: 'x'.repeat(100_000), events: many(200) }, /wrapper .* 16 MiB/],
  ]) {
    const { status, events } = await send('line', body);
    assert.deepEqual([status, events.length, events[0].quarantine], [200, 1, 'invalid_schema']);
    assert.match(events[0].note, cause);
    assert.equal(events[0].body, JSON.stringify(body));
  }
});

test('an identical alert is a retry within the window, and a new event after it', async () => {
  const request = await signed('alertmanager');
  assert.equal((await inbox.post('alertmanager', request)).status, 202);
  assert.equal((await inbox.post('brief', request)).status, 202);
  await until(async () => (await inbox.post('brief', request)).status === 202);
  assert.equal((await inbox.post('alertmanager', request)).status, 200);
});

test('the query is part of the content, but only where the proof vouches for it', async () => {
  const added = async (target, request) =>
    (await deliver(inbox, `/webhooks/${target}`, request)).events.length;
  for (const body of ['on', '']) {
    const device = (n, secret) => added(`sensors?device=${n}&token=${secret}`, { body });
    assert.deepEqual([await device(1, 'old'), await device(2, 'old')], [1, 1]);
    assert.equal(await device(2, 'new'), 0, 'The secret is no part of the content.');
  }
  const alert = await signed('grafana');
  assert.deepEqual([await added('grafana', alert), await added('grafana?n=2', alert)], [1, 0]);
});

test("Chatwork's stored signature does not let an event run again a month later", async (t) => {
  const own = await inboxOfAll(t);
  await own.start();
  const request = await signed('chatwork');
  const [{ event_id: id }] = (await deliver(own, 'chatwork', request)).events;
  await own.stop();
  const earlier = id.replace(/\d+$/, (time) => String(time - 30 * 86_400_000));
  const update = `UPDATE webhook_events SET event_id = '${earlier}'`;
  execFileSync('sqlite3', [own.path('data/ukebako.db'), update]);
  await own.start();
  assert.deepEqual((await deliver(own, 'chatwork', request)).events, []);
});

test("Mailgun's test events share an id, and a subaccount's are signed for the parent", async () => {
  const id = newId();
  for (const event of ['opened', 'clicked']) {
    const { signature } = JSON.parse((await signed('mailgun')).body);
    if (event === 'clicked') {
      Object.assign(signature, { 'parent-signature': signature.signature, signature: 'ab' });
    }
    const { events } = await send('mailgun', { signature, 'event-data': { id, event } });
    assert.equal(events[0]?.event_type, event);
  }
});

test("Mailgun's token vouches for one body only, but a retry may bring a new token", async () => {
  const id = newId();
  const request = await signed('mailgun', { id });
  assert.equal((await deliver(inbox, 'mailgun', request)).events.length, 1);
  const forged = await deliver(inbox, 'mailgun', {
    ...request,
    body: request.body.replace(id, '1'),
  });
  assert.deepEqual([forged.status, forged.events], [401, []]);
  const retry = await deliver(inbox, 'mailgun', await signed('mailgun', { id }));
  assert.deepEqual([retry.status, retry.events], [200, []]);
});
