// What the `nats` destination publishes, and what it makes of the stream's answers.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';

import { attempts } from './support/forwarding.js';
import { until } from './support/http.js';
import { Inbox, SECRET } from './support/inbox.js';
import { NatsServer, STREAM, Stream, natsDestination } from './support/nats.js';
import { envelope, github, source, token } from './support/senders.js';

const SOURCES = source('github') + source('token') + source('drawings', 'envelope');
const FROM = ['github', 'token', 'drawings'];

async function serve(t, extra = '', { server = '', stream: limits } = {}) {
  const nats = await NatsServer.serve(t, server);
  const stream = await Stream.create(t, nats, limits);
  const inbox = await Inbox.serve(t, SOURCES + natsDestination('bus', FROM, nats, extra));
  return { nats, stream, inbox };
}

const stateOf = async (inbox) => (await inbox.api('/api/destinations')).json.destinations[0];

test("it publishes the stored bytes with the facts and the provider's headers", async (t) => {
  const { stream, inbox } = await serve(t);
  const body = Buffer.from('{"text": "図面",\r\n\r\n"n": 12345678901234567890}\r\n');
  const push = github(body, { id: 'delivery-1' });
  await inbox.post('github', { ...push, headers: { ...push.headers, Cookie: 'a=b' } });
  const [attempt] = await attempts(inbox, 'bus');
  assert.equal(attempt.summary, 'Stored in the stream "WEBHOOKS" as number 1.');

  const [message] = await stream.messages();
  const { 'Ukebako-Received-At': receivedAt, ...headers } = message.headers;
  assert.equal(message.subject, 'webhooks.github.push');
  assert.deepEqual(message.bytes, body);
  assert(Math.abs(Date.parse(receivedAt) - Date.now()) < 120_000);
  assert.deepEqual(headers, {
    'Nats-Msg-Id': inbox.sql('SELECT message_id FROM deliveries')[0].message_id,
    'Ukebako-Source': 'github',
    'Ukebako-Event-Id': 'delivery-1',
    'Ukebako-Event-Type': 'push',
    'X-GitHub-Delivery': 'delivery-1',
    'X-GitHub-Event': 'push',
    'Content-Type': 'application/json',
  });
});

test('a large binary body, an envelope and a request with no body arrive whole', async (t) => {
  const nats = await NatsServer.serve(t);
  const stream = await Stream.create(t, nats);
  const config =
    source('token', 'token', 'methods = ["POST", "GET"]') +
    source('drawings', 'envelope', 'entity = "/data/part"\nsequence = "/data/revision"') +
    natsDestination('bus', ['token', 'drawings'], nats, 'concurrency = 1');
  const inbox = await Inbox.serve(t, config);
  const bytes = randomBytes(900_000);
  await inbox.post('token', token(bytes, { 'Content-Type': 'image/png' }));
  await inbox.post('drawings', envelope({ data: { part: '部品 7', revision: 3 } }));
  await inbox.post(`/webhooks/token?a=1&token=${encodeURIComponent(SECRET)}`, { method: 'GET' });
  await attempts(inbox, 'bus', 3);

  const [image, drawing, get] = await stream.messages();
  assert.deepEqual([image.subject, image.bytes], ['webhooks.token._', bytes]);
  assert.equal(image.headers.Authorization, undefined);
  assert.equal(drawing.subject, 'webhooks.drawings.drawing.released');
  const facts = ['Entity', 'Sequence', 'Version'].map((name) => drawing.headers[`Ukebako-${name}`]);
  assert.deepEqual(facts, ['部品 7', '3', '1']);
  assert.equal(Date.parse(drawing.headers['Ukebako-Occurred-At']), Date.parse('2026-09-24T00:00Z'));
  assert.deepEqual([get.headers['Ukebako-Method'], get.headers['Ukebako-Query']], ['GET', 'a=1']);
});

test("a sender's text changes the form of neither the subject nor the headers", async (t) => {
  const nats = await NatsServer.serve(t);
  const stream = await Stream.create(t, nats, { allow_rollup_hdrs: true });
  const keys = 'subject = "webhooks.{/type}.end"\nconcurrency = 1';
  const config = source('token', 'token', 'type = "/type"') + source('github');
  const inbox = await Inbox.serve(t, config + natsDestination('bus', FROM.slice(0, 2), nats, keys));
  const cases = [
    ['orders/create', 'orders/create', 'orders/create'],
    ['*', '%2A', '*'],
    ['a.>', 'a.%3E', 'a.>'],
    ['a b\tc', 'a%20b%09c', 'a b%09c'],
    ['.a..b.', '_.a._.b._', '.a..b.'],
    ['$JS%', '%24JS%25', '$JS%'],
    ['あ\u3000a', '%E3%81%82%E3%80%80a', 'あ\u3000a'],
    ['a\r\nX-Added: 1', 'a%0D%0AX-Added:%201', 'a%0D%0AX-Added: 1'],
    ['Nats-Rollup: all', 'Nats-Rollup:%20all', 'Nats%2DRollup: all'],
  ];
  for (const [type] of cases) await inbox.post('token', token({ type }));
  const push = github({ type: 'push' });
  await inbox.post('github', {
    ...push,
    headers: { ...push.headers, 'X-GitHub-Nats-Rollup': 'all' },
  });
  await inbox.post('github', github({ type: 'x'.repeat(3000) }));
  const last = (await attempts(inbox, 'bus', cases.length + 2)).at(-1);
  assert.deepEqual([last.status, /subject longer than 2 KiB/.test(last.summary)], ['failed', true]);

  assert.deepEqual(
    (await stream.messages()).map(({ subject, headers }) => [
      subject,
      headers['Ukebako-Event-Type'],
    ]),
    [...cases, ['push', 'push', 'push']].map(([, word, type]) => [`webhooks.${word}.end`, type]),
  );
});

test('filter, transform and try work as for http', async (t) => {
  const keys = `filter = "body.n > 1"\ntransform = '"n is " + body.n'`;
  const { stream, inbox } = await serve(t, keys);
  for (const n of [1, 2]) await inbox.post('github', github({ n }));
  await inbox.settled();
  const tried = await inbox.cli(['try', 'bus', '2']);
  assert.match(
    tried.stdout,
    /PUB webhooks\.github\.push[^]*Nats-Msg-Id: msg_[^]*n is 2/,
    tried.stderr,
  );

  const messages = await stream.messages();
  assert.deepEqual(
    messages.map(({ text, headers }) => [text, headers['Content-Type']]),
    [['n is 2', 'text/plain; charset=utf-8']],
  );
});

test('a replay is stored again, and two destinations do not swallow each other', async (t) => {
  const { nats, stream, inbox } = await serve(t);
  inbox.configure(SOURCES + ['bus', 'copy'].map((n) => natsDestination(n, FROM, nats)).join(''));
  await inbox.reload();
  await inbox.post('github', github());
  await inbox.settled();
  assert.equal((await stream.messages()).length, 2);
  assert.equal((await inbox.cli(['replay', '1'])).status, 0);
  await inbox.settled();
  const ids = (await stream.messages()).map(({ headers }) => headers['Nats-Msg-Id']);
  assert.equal(new Set(ids).size, 4);
});

test('with no stream it says so, holds the destination, and loses nothing', async (t) => {
  const nats = await NatsServer.serve(t);
  const inbox = await Inbox.serve(t, SOURCES + natsDestination('bus', FROM, nats));
  for (let n = 0; n < 6; n++) await inbox.post('github', github({}, { type: 'private-word' }));
  const [first] = await attempts(inbox, 'bus', 5);
  assert.equal(first.outcome, 'retry');
  assert.match(first.summary, /^No stream takes the subject.* "webhooks\.github\.private-word"\.$/);
  await until(async () => (await stateOf(inbox)).state === 'held');
  assert.match((await stateOf(inbox)).reason, /No stream takes the subject/);
  assert.doesNotMatch(
    JSON.stringify(inbox.notices('%')) + (await stateOf(inbox)).reason,
    /private-/,
  );

  const stream = await Stream.create(t, nats);
  await inbox.settled();
  assert.equal((await stream.messages()).length, 6);
});

test('a server that cannot reach the stream is left for one that can', async (t) => {
  const [cutOff, whole] = [await NatsServer.serve(t), await NatsServer.serve(t)];
  const stream = await Stream.create(t, whole);
  await whole.kill();
  const keys = `retry = ${JSON.stringify(Array(500).fill('100ms'))}`;
  const inbox = await Inbox.serve(t, SOURCES + natsDestination('bus', FROM, [cutOff, whole], keys));
  await inbox.post('github', github());
  assert.match((await attempts(inbox, 'bus'))[0].summary, /^No stream takes the subject/);

  await whole.start();
  await until(() => inbox.events()[0].processing_status === 'succeeded', 'the other server');
  assert.equal((await stream.messages()).length, 1);
});

test('a subscriber that is no stream does not make a success', async (t) => {
  const { stream, inbox } = await serve(t, 'subject = "plain.{event:type}"\ntimeout = "1s"');
  stream.connection.subscribe('plain.answers', { callback: (_, message) => message.respond('ok') });
  stream.connection.subscribe('plain.silent');
  await stream.connection.flush();
  for (const type of ['answers', 'silent']) await inbox.post('github', github({}, { type }));
  const [answered, silent] = await attempts(inbox, 'bus', 2);
  assert.deepEqual([answered.outcome, silent.outcome], ['retry', 'retry']);
  assert.match(answered.summary, /not a stream's acknowledgement/);
  assert.match(silent.summary, /No acknowledgement came .* timed out after 1 s/);
});

test('a full stream is retried, and the order holds meanwhile', async (t) => {
  const keys = `order = "arrival"\nretry = ${JSON.stringify(Array(500).fill('100ms'))}`;
  const { stream, inbox } = await serve(t, keys, { stream: { max_msgs: 1, discard: 'new' } });
  for (const n of [1, 2, 3, 4]) await inbox.post('github', github({ n }));
  const [, refused] = await attempts(inbox, 'bus', 2);
  assert.equal(refused.outcome, 'retry');
  assert.match(refused.summary, /^The stream is full: "maximum messages exceeded"/);

  await stream.manager.streams.update(STREAM, { max_msgs: 10 });
  await inbox.settled();
  const numbers = (await stream.messages()).map(({ text }) => JSON.parse(text).n);
  assert.deepEqual(numbers, [1, 2, 3, 4]);
});

test('a message that is too large fails at once, and can be retried with a higher limit', async (t) => {
  const limits = { server: 'max_payload: 4096', stream: { max_msg_size: 2048 } };
  const { nats, stream, inbox } = await serve(t, 'concurrency = 1', limits);
  // The first is over the server's limit only with its headers.
  for (const size of [4000, 3000, 10]) await inbox.post('github', github({ a: 'x'.repeat(size) }));
  const [overServer, overStream, small] = await attempts(inbox, 'bus', 3);
  assert.deepEqual(
    [overServer.outcome, overStream.outcome, small.outcome],
    ['permanent', 'permanent', 'ok'],
  );
  assert.match(overServer.summary, /is 4\d{3} bytes with its headers.* max_payload .* is 4096/);
  assert.match(overStream.summary, /larger than the stream allows/);

  nats.configure('max_payload: 8192');
  nats.process.kill('SIGHUP');
  await until(() => nats.log.includes('Reloaded server configuration'));
  await stream.manager.streams.update(STREAM, { max_msg_size: -1 });
  for (const id of ['1', '2']) await inbox.cli(['retry', id]);
  await inbox.settled();
  assert.equal((await stream.messages()).length, 3);
});

test('check names each mistake in the keys', async (t) => {
  const inbox = await Inbox.create(t, '', { files: { 'bad.creds': 'a token' } });
  const [servers, subject] = ['servers = ["tls://n1"]\n', 'subject = "a.{event:type}"\n'];
  const secret = '{ file = "test.secret" }';
  for (const [keys, cause] of [
    [subject, /servers.*missing/],
    [servers, /subject.*missing/],
    [`${subject}servers = []`, /must not be empty/],
    [`${subject}servers = ["n1:4222"]`, /start with tls:\/\/ or nats:\/\//],
    [`${subject}servers = ["tls://n1:4222,tls://n2:4222"]`, /write a list/],
    [`${subject}servers = ["tls://me:hunter2@n1"]`, /Leave credentials out/],
    [`${subject}servers = ["nats://n1"]`, /does not require TLS/],
    [`${subject}servers = ["tls://127.0.0.1"]`, /loopback.*allow_private/],
    [`${servers}subject = "webhooks.>"`, /Wildcards belong/],
    [`${servers}subject = "web hooks"`, /white space/],
    [`${servers}subject = "webhooks."`, /one dot between/],
    [`${servers}${subject}token = "hunter2"`, /never written in this file/],
    [`${servers}${subject}user = "me"`, /password.*missing/],
    [`${servers}${subject}user = "me"\ntoken = ${secret}`, /only one of these/],
    [`${servers}${subject}credentials = { file = "bad.creds" }`, /not a NATS credentials file/],
  ]) {
    inbox.configure(
      `${source('github')}[destinations.bus]\nkind = "nats"\nfrom = "github"\n${keys}`,
    );
    const { status, stdout, stderr } = await inbox.cli(['check']);
    assert.notEqual(status, 0, keys);
    assert.match(stdout + stderr, cause);
    assert.doesNotMatch(stdout + stderr, /hunter2/);
  }
});
