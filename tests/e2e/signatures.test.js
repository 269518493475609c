// The ordinary variety of signed requests, and what must not pass for one.
import assert from 'node:assert/strict';
import crypto from 'node:crypto';
import { after, before, test } from 'node:test';

import { Webhook as Svix } from 'svix';
import twilio from 'twilio';

import { Inbox, SECRET } from './support/inbox.js';
import {
  FORM,
  PUBLIC_URL,
  deliver,
  ed25519,
  formFields,
  inboxOfAll,
  mac,
  newId,
  signed,
} from './support/providers.js';
import { envelope, source } from './support/senders.js';

const PAIR = ed25519();
const PUBLIC_KEY = `whpk_${Buffer.from(PAIR.secret, 'hex').toString('base64')}`;
const SLASHED = 'ab+cd/ef+gh/0123456789=';
const keyed = (name, provider, secret) =>
  `[sources.${name}]\nprovider = "${provider}"\nsecret = ${secret}\n`;
const MORE = [
  keyed('rotating', 'github', '[{ file = "new.secret" }, { file = "test.secret" }]'),
  keyed('asymmetric', 'standard-webhooks', '{ file = "public.key" }'),
  keyed('slashed', 'token', '{ file = "slashed.secret" }'),
  keyed('old-gitlab', 'gitlab', '{ file = "new.secret" }'),
  source('registered', 'twilio', 'url = "https://example.com:8443/sms?a=1#rc=2"'),
  source('by-body', 'github', 'id = "event:body"'),
  source('ordered', 'envelope', 'sequence = "/data/n"'),
  source(
    'listed',
    'hmac',
    `signature = { header = "Sig", prefix = "s=", separator = ",", key = "base64", \
signed = "{timestamp}.{header:Kind}.{body}", timestamp = "header:Sig", timestamp_prefix = "t=", \
timestamp_format = "milliseconds" }`,
  ),
].join('');

let inbox;
before(async () => {
  const files = { 'new.secret': 'new', 'public.key': PUBLIC_KEY, 'slashed.secret': SLASHED };
  inbox = await inboxOfAll(null, MORE, files);
  await inbox.start();
});
after(() => inbox.close());

const statusOf = async (target, request) => (await inbox.post(target, request)).status;
const send = async (name, options, target = name) =>
  deliver(inbox, target, await signed(name, options));
const now = () => String(Math.floor(Date.now() / 1000));

test('any of several secrets may match', async () => {
  for (const [key, status] of [
    ['new', 202],
    [SECRET, 202],
    ['older', 401],
  ]) {
    assert.equal((await send('github', { key }, 'rotating')).status, status);
  }
});

test('any of several signatures may match, in any position', async () => {
  const zeros = '0'.repeat(64);
  for (const [name, header, separator, decoys] of [
    ['stripe', 'Stripe-Signature', ',', `v1=${zeros},v0=zz,secret=x`],
    ['paddle', 'Paddle-Signature', ';', `h1=${zeros}`],
    ['pagerduty', 'X-PagerDuty-Signature', ', ', `v1=${zeros}`],
    ['standard-webhooks', 'webhook-signature', ' ', 'v1,AAAA v9,???'],
  ]) {
    for (const first of [true, false]) {
      const request = await signed(name);
      const entries = [request.headers[header], decoys];
      request.headers[header] = (first ? entries : entries.reverse()).join(separator);
      assert.equal((await deliver(inbox, name, request)).events.length, 1, name);
    }
  }
});

test('an emoji passes escaped or not, each against its own bytes', async () => {
  const escaped = await signed('github', { body: '{"a":"\\uD83E\\uDD28"}' });
  const literal = await signed('github', { body: '{"a":"🤨"}' });
  assert.equal(await statusOf('github', escaped), 202);
  assert.equal(await statusOf('github', literal), 202);
  assert.equal(await statusOf('github', { ...escaped, body: literal.body }), 401);
});

const PUSH = '{"ref":"refs/heads/a b","repository":{"full_name":"example/site"}}';
const PUSH_FORM = new URLSearchParams({ payload: PUSH }).toString();

test('GitHub signs its form as sent, and the JSON is read from `payload`', async () => {
  const headers = { 'Content-Type': 'Application/X-WWW-Form-Urlencoded; charset=UTF-8' };
  const [event] = (await send('github', { body: PUSH_FORM, headers })).events;
  assert.deepEqual([event.body, event.entity], [PUSH_FORM, 'example/site:refs/heads/a b']);
});

test('Gitea signs the JSON inside its form or query, and nothing may ride along', async () => {
  const withBody = async (body, more) => ({
    ...(await signed('gitea', { body: PUSH, headers: FORM })),
    body,
    ...more,
  });
  assert.equal(await statusOf('gitea', await withBody(PUSH_FORM)), 202);
  const get = await withBody('', { method: 'GET' });
  const { events } = await deliver(inbox, `/webhooks/gitea?${PUSH_FORM}`, get);
  assert.deepEqual([events[0].body, events[0].quarantine], [PUSH, null]);

  for (const forged of [`{"ref":"evil","x":"&${PUSH_FORM}&"}`, `${PUSH_FORM}&ref=evil`]) {
    assert.equal(await statusOf('gitea', await withBody(forged)), 401);
  }
});

test('a provider is known under its other header names', async () => {
  for (const [name, from, to] of [
    ['gitea', 'X-Gitea-', 'X-Forgejo-'],
    ['shopify', 'X-Shopify-', 'Shopify-'],
    ['standard-webhooks', 'webhook-', 'svix-'],
  ]) {
    const id = newId();
    const { body, headers } = await signed(name, { id });
    const renamed = Object.entries(headers).map(([key, value]) => [key.replace(from, to), value]);
    const reply = await deliver(inbox, name, { body, headers: Object.fromEntries(renamed) });
    assert.equal(reply.events[0]?.event_id, id, name);
  }
});

test('what Svix signs passes, but not again under an id that it did not sign', async () => {
  const headers = {
    'svix-id': 'msg_1',
    'svix-timestamp': now(),
  };
  const at = new Date(headers['svix-timestamp'] * 1000);
  headers['svix-signature'] = new Svix(SECRET).sign('msg_1', at, '{}');
  assert.equal(await statusOf('standard-webhooks', { body: '{}', headers }), 202);
  const again = { body: '{}', headers: { ...headers, 'webhook-id': 'msg_2' } };
  assert.equal(await statusOf('standard-webhooks', again), 200);
  const mirrored = await signed('standard-webhooks', { headers: { 'svix-id': 'msg_3' } });
  assert.equal(await statusOf('standard-webhooks', mirrored), 401);
});

test('Standard Webhooks takes Ed25519, and the public key makes no HMAC', async () => {
  const request = (sign) => {
    const [id, time] = [newId(), now()];
    const signature = sign(Buffer.from(`${id}.${time}.{}`));
    const headers = { 'webhook-id': id, 'webhook-timestamp': time, 'webhook-signature': signature };
    return { body: '{}', headers };
  };
  const by = (key) => request((text) => `v1a,${crypto.sign(null, text, key).toString('base64')}`);
  assert.equal(await statusOf('asymmetric', by(PAIR.key)), 202);
  assert.equal(await statusOf('asymmetric', by(ed25519().key)), 401);
  for (const key of [Buffer.from(PUBLIC_KEY, 'base64'), Buffer.from(PAIR.secret, 'hex')]) {
    const forged = request((text) => `v1,${mac(key, text, 'base64')}`);
    assert.equal(await statusOf('asymmetric', forged), 401);
  }
  assert.match((await inbox.cli(['send', 'asymmetric'])).stderr, /private key/);
});

test("GitLab's plain token passes, from a version that sends no id too", async () => {
  const headers = { 'X-Gitlab-Token': 'new', 'X-Gitlab-Event': 'Push Hook' };
  const { events } = await deliver(inbox, 'old-gitlab', { body: '{}', headers });
  assert.equal(events[0].id_origin, 'content');
  assert.doesNotMatch(events[0].request, /token/i);
  assert.equal((await inbox.cli(['send', 'old-gitlab'])).status, 0);
});

test('bodies that are not UTF-8 are verified and kept as bytes', async () => {
  const shiftJis = Buffer.from([0x93, 0xfa, 0x96, 0x7b]);
  const fields = () => {
    const [timestamp, token] = [now(), newId()];
    return { timestamp, token, signature: mac(SECRET, timestamp + token) };
  };
  const part = ([name, value]) =>
    `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;
  const parts = Object.entries({ ...fields(), subject: shiftJis.toString('latin1') }).map(part);
  const multipart = {
    body: Buffer.from(`${parts.join('')}--b--\r\n`, 'latin1'),
    headers: { 'Content-Type': 'multipart/form-data; boundary=b' },
  };
  for (const [name, request] of [
    ['standard-webhooks', await signed('standard-webhooks', { body: shiftJis })],
    ['mailgun', { body: `body-mime=caf%E9&${new URLSearchParams(fields())}`, headers: FORM }],
    ['mailgun', multipart],
  ]) {
    assert((await statusOf(name, request)) < 300, name);
    const [{ hex }] = inbox.sql(`SELECT hex(body) AS hex FROM payloads JOIN webhook_events
      ON id = event WHERE source = '${name}' AND quarantine IS NULL ORDER BY id DESC LIMIT 1`);
    assert.deepEqual(Buffer.from(hex, 'hex'), Buffer.from(request.body));
  }
});

test('Twilio may sign its URL with or without the port, and in SHA-256', async () => {
  const body = 'b=2&a=z&a=y&a=z&B=1';
  const request = (url, algorithm) => {
    const signature = twilio.getExpectedTwilioSignature(SECRET, url, formFields(body), algorithm);
    return { body, headers: { ...FORM, 'X-Twilio-Signature': signature } };
  };
  for (const [target, url, status, algorithm] of [
    ['twilio', `${PUBLIC_URL}:443/webhooks/twilio`, 200],
    ['twilio', `${PUBLIC_URL}/webhooks/twilio`, 200, 'HMAC_SHA256'],
    ['twilio', 'http://hooks.example.com/webhooks/twilio', 401],
    ["/webhooks/twilio?n=a+b'c", `${PUBLIC_URL}/webhooks/twilio?n=a%20b'c`, 200],
    ['registered', 'https://example.com:8443/sms?a=1', 200],
    ['registered', 'https://example.com/sms?a=1', 200],
    ['/webhooks/registered?a=2', 'https://example.com/sms?a=1', 401],
  ]) {
    assert.equal(await statusOf(target, request(url, algorithm)), status, url);
  }
});

test("Twilio's JSON is bound by its hash in the URL, and its GET by the URL alone", async () => {
  const post = (query, body, method = 'POST') => {
    const target = `/webhooks/twilio?${query}`;
    const signature = twilio.getExpectedTwilioSignature(SECRET, PUBLIC_URL + target, {});
    const headers = { 'Content-Type': body ? 'application/json' : 'text/plain' };
    return deliver(inbox, target, {
      method,
      body,
      headers: { ...headers, 'X-Twilio-Signature': signature },
    });
  };
  const hash = `bodySHA256=${twilio.getExpectedBodyHash('{"a":1}')}`;
  assert.equal((await post(hash, '{"a":1}')).status, 200);
  assert.equal((await post(hash, '{"a":2}')).status, 401);
  assert.equal((await post('n=1', '{"a":2}')).status, 401);
  for (const status of ['ringing', 'completed']) {
    assert.equal((await post(`CallStatus=${status}`, '', 'GET')).events[0].event_type, status);
  }
});

test('each status of one Twilio message is an event, and a retry is not', async () => {
  const headers = { 'I-Twilio-Idempotency-Token': undefined };
  const added = async (status) =>
    (await send('twilio', { body: `MessageSid=SM1&MessageStatus=${status}`, headers })).events;
  assert.equal((await added('sent'))[0].event_id, 'SM1:sent');
  assert.equal((await added('delivered')).length, 1);
  assert.equal((await added('sent')).length, 0);
});

test('a signed URL keeps its final slash, and HubSpot signs some escapes decoded', async () => {
  const url = `${PUBLIC_URL}/webhooks/square/`;
  assert.equal((await send('square', { url }, '/webhooks/square/')).status, 202);
  assert.equal((await send('square', {}, '/webhooks/square/')).status, 401);
  const decoded = `${PUBLIC_URL}/webhooks/hubspot?to=a@b%20c`;
  const reply = await send('hubspot', { url: decoded }, '/webhooks/hubspot?to=a%40b%20c');
  assert.equal(reply.status, 202);
});

test('a token passes in any one place, encoded or not, and only it is cut out', async () => {
  const encoded = encodeURIComponent(SLASHED);
  const basic = `basic ${Buffer.from(`anyone:${SLASHED}`).toString('base64')}`;
  for (const [tail, headers, kept] of [
    [`?a=1&token=${encoded}&b=2`, {}, '?a=1&token=&b=2'],
    [`?token=${SLASHED}`, {}, '?token='],
    [`/${encoded}?token=own`, {}, '/?token=own'],
    [`/${SLASHED}/`, { Referer: `https://example.com/${encoded}`, Cookie: 'a=b' }, '//'],
    ['', { Authorization: basic }, ''],
    ['?token=own', { Authorization: `bearer ${SLASHED}` }, '?token=own'],
  ]) {
    const { events } = await deliver(inbox, `/webhooks/slashed${tail}`, { body: 'x', headers });
    const { path, query, headers: stored } = JSON.parse(events[0].request);
    assert.equal(query ? `${path}?${query}` : path, `/webhooks/slashed${kept}`);
    assert.equal(events[0].id_origin, 'random');
    assert.doesNotMatch(String(stored), /referer|cookie|authorization/i);
  }
  for (const tail of ['?token=', `?token=${encoded}x`, `?other=${encoded}`, `/${encoded}/x`]) {
    assert.equal(await statusOf(`/webhooks/slashed${tail}`, {}), 401, tail);
  }
  assert.equal(await statusOf(`/macros/s/${encodeURIComponent(SECRET)}/exec`, {}), 200);
});

test('a `signature` table can describe a list with its timestamp inside', async () => {
  const key = Buffer.from(SECRET.slice('whsec_'.length), 'base64');
  const time = Date.now();
  const headers = { Kind: 'a', Sig: `t=${time},s=00,s=${mac(key, `${time}.a.not json`)}` };
  assert.equal(await statusOf('listed', { body: 'not json', headers }), 202);
  assert.equal(
    await statusOf('listed', { body: 'not json', headers: { ...headers, Kind: 'b' } }),
    401,
  );
  assert.equal((await inbox.cli(['send', 'listed'])).status, 0);
});

test('`check` names each fault of a `signature` table or a secret', async (t) => {
  const table = (name, keys) => source(name, 'hmac', `signature = { ${keys} }`);
  const faulty = await Inbox.create(
    t,
    table('a', 'algorithm = "sha265", encoding = "binary"') +
      table('b', 'header = "S", signed = "{timestamp}.{bodi}"') +
      table('c', 'header = "S", signed = "{url}"') +
      table('d', 'header = "S", timestamp = "header:T"') +
      source('discord') +
      source('sendgrid') +
      source('chatwork'),
  );
  const { status, stdout, stderr } = await faulty.cli(['check']);
  assert.equal(status, 2);
  for (const fault of [
    /`header` must name/,
    /"sha265".*Did you mean "sha256"/,
    /"binary", and must be one of hex/,
    /"bodi".*Did you mean "body"/,
    /`timestamp` must say where/,
    /must contain \{body\}/,
    /must contain \{timestamp\}/,
    /public key in hex/,
    /public key in base64/,
    /must be base64/,
  ]) {
    assert.match(stdout + stderr, fault);
  }
  assert(!(stdout + stderr).includes(SECRET));
});

test('what is wrong with a verified event is named, and only some of it earns a 400', async () => {
  const nested = `${'['.repeat(129)}${']'.repeat(129)}`;
  const noDelivery = { headers: { 'X-GitHub-Delivery': undefined }, body: { n: 1 } };
  const slackEvent = { body: { type: 'event_callback' } };
  for (const [name, request, status, reason, note] of [
    ['github', await signed('github', { body: '{"a":' }), 400, 'invalid_json', /ends too early/],
    ['stripe', await signed('stripe', { body: nested }), 400, 'invalid_json', /deeper than 128/],
    ['github', await signed('github', noDelivery), 400, 'missing_id', /X-GitHub-Delivery/],
    ['slack', await signed('slack', slackEvent), 400, 'missing_id', /event_id/],
    ['line', await signed('line', { body: { a: 1 } }), 400, 'missing_id', /webhookEventId/],
    ['pagerduty', await signed('pagerduty', { body: '{' }), 202, 'invalid_json', /not valid/],
    ['envelope', envelope({ event_id: 7 }), 400, 'missing_id', /event_id is 7,/],
    ['envelope', envelope({ event_id: 'あ'.repeat(256) }), 400, 'missing_id', /1 to 255/],
    [
      'envelope',
      envelope({ event_type: undefined }),
      202,
      'invalid_schema',
      /event_type is missing/,
    ],
    [
      'envelope',
      envelope({ occurred_at: 'today' }),
      202,
      'invalid_schema',
      /occurred_at is "today"/,
    ],
    ['envelope', envelope({ schema_version: undefined }), 202, 'invalid_schema', /schema_version/],
    ['envelope', envelope({ data: [] }), 202, 'invalid_schema', /data is \[\], .* an object/],
    ['envelope', envelope({ schema_version: 2, data: [] }), 202, 'unknown_version', /2/],
    ['ordered', envelope({ data: { n: 1.5 } }), 202, 'invalid_schema', /\/data\/n, is "1.5"/],
    ['ordered', envelope(), 202, 'invalid_schema', /\/data\/n, is missing/],
  ]) {
    const reply = await deliver(inbox, name, request);
    assert.deepEqual([reply.status, reply.events[0]?.quarantine], [status, reason], String(note));
    assert.match(reply.events[0].note, note);
  }
});

test('an envelope of version "1" is one of version 1', async () => {
  for (const [version, quarantine] of [
    ['1', null],
    ['2', 'unknown_version'],
    [[1], 'unknown_version'],
  ]) {
    const { events } = await deliver(inbox, 'envelope', envelope({ schema_version: version }));
    assert.equal(events[0].quarantine, quarantine);
  }
});

test('a missing or misspelt Content-Type is no fault', async () => {
  for (const name of ['token', 'hmac', 'github']) {
    for (const type of [undefined, 'applications/json', 'Application/JSON; charset=UTF-8']) {
      const { events } = await send(name, { body: '{"a":1}', headers: { 'Content-Type': type } });
      assert.deepEqual([events[0].body, events[0].quarantine], ['{"a":1}', null]);
    }
  }
});

test('ids, sequences and times are read exactly', async () => {
  const [update] = (await send('telegram', { body: '{"update_id":18446744073709551617}' })).events;
  assert.equal(update.event_id, '18446744073709551617');

  const fields = { event_id: 'あ'.repeat(255), data: { n: '42' } };
  const [event] = (await deliver(inbox, 'ordered', envelope(fields))).events;
  assert.deepEqual(
    [event.event_id, event.sequence, event.occurred_at],
    [fields.event_id, 42, Date.parse('2026-09-24T00:00:00Z')],
  );
  const [paid] = (await send('stripe', { body: { id: 'x'.repeat(2000), created: 1_790_000_000 } }))
    .events;
  assert.deepEqual([paid.event_id.length, paid.occurred_at], [64, 1_790_000_000_000]);
});

test('with the body as its id, an event cannot come again under a new delivery id', async () => {
  const [event] = (await send('github', { body: '{}' }, 'by-body')).events;
  assert.equal(event.event_id, crypto.createHash('sha256').update('{}').digest('hex'));
  assert.equal((await send('github', { body: '{}' }, 'by-body')).text, 'duplicate');
});
