// Two ukebakos with the same configuration, in front of one inbox or of one stream.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { attempts, destination } from './support/forwarding.js';
import { until } from './support/http.js';
import { Inbox } from './support/inbox.js';
import { NatsServer, Stream, natsDestination } from './support/nats.js';
import { signed, KEYS } from './support/providers.js';
import { envelope, github, source, token } from './support/senders.js';

const twoOf = async (t, config, options) => [
  await Inbox.serve(t, config, options),
  await Inbox.serve(t, config, options),
];

test('two receivers forward to one inbox, which keeps each event once', async (t) => {
  const names = ['github', 'stripe'];
  const sources = names
    .map((name) => source(name).replace('test.secret', `${name}.secret`))
    .join('');
  const files = Object.fromEntries(names.map((name) => [`${name}.secret`, KEYS[name].secret]));
  const inbox = await Inbox.serve(t, sources, { files });
  const forward = (name) =>
    destination(
      `inbox-${name}`,
      'http',
      name,
      `${inbox.url}/webhooks/${name}`,
      'sign = "original"',
    );
  const [a, b] = await twoOf(t, sources + names.map(forward).join(''), { files });

  // Each event reaches one receiver, or both as after a lost reply.
  const sent = [];
  const send = async (receivers) => {
    for (const name of names) {
      const id = `evt_${sent.length}`;
      const request = await signed(name, { id });
      for (const receiver of receivers) assert((await receiver.post(name, request)).status < 300);
      sent.push({ source: name, event_id: id, body: request.body });
    }
  };
  for (const receivers of [[a], [b], [a, b]]) await send(receivers);
  await Promise.all([a.settled(), b.settled()]);

  // The inbox is down, and a receiver dies with events that it has acknowledged.
  await inbox.stop();
  for (const receivers of [[a], [b], [a, b]]) await send(receivers);
  await a.kill();
  await send([b]);
  await inbox.start();
  await a.start();
  await until(() => inbox.events().length === sent.length, 'every event');
  await Promise.all([a.settled(), b.settled()]);

  const stored = inbox.sql(
    `SELECT source, event_id, CAST(body AS TEXT) AS body FROM webhook_events JOIN payloads ON event = id
     ORDER BY CAST(substr(event_id, 5) AS INTEGER)`,
  );
  assert.deepEqual(stored, sent);
  const types = (each) => new Set(each.events().map((event) => event.event_type));
  assert.deepEqual(types(inbox), types(b));
});

test('two receivers put an event into a stream once, if it has an id', async (t) => {
  const nats = await NatsServer.serve(t);
  const stream = await Stream.create(t, nats);
  const sources = {
    github: source('github'),
    drawings: source('drawings', 'envelope'),
    hashed: source('hashed', 'token', 'id = "event:body"'),
    windowed: source('windowed', 'token', 'dedup_window = "1h"'),
    anonymous: source('anonymous', 'token'),
  };
  const table = natsDestination('bus', Object.keys(sources), nats, 'concurrency = 1');
  const [a, b] = await twoOf(t, Object.values(sources).join('') + table);
  for (const [n, receiver] of [a, b].entries()) {
    await receiver.post('github', github({}, { id: 'same' }));
    // Some senders count their retries in the body.
    await receiver.post('drawings', envelope({ event_id: 'same', data: { retry: n } }));
    for (const name of ['hashed', 'windowed', 'anonymous']) await receiver.post(name, token({}));
    await receiver.settled();
  }

  assert.deepEqual(
    (await stream.messages()).map(({ headers }) => headers['Ukebako-Source']),
    ['github', 'drawings', 'hashed', 'windowed', 'anonymous', 'windowed', 'anonymous'],
  );
  const repeat = (n) =>
    `A duplicate, so not stored again: the stream "WEBHOOKS" has this message id as number ${n}.`;
  const repeats = (await attempts(b, 'bus', 3)).slice(0, 3);
  assert.deepEqual(
    repeats.map(({ status, summary }) => [status, summary]),
    [1, 2, 3].map((n) => ['succeeded', repeat(n)]),
  );
});
