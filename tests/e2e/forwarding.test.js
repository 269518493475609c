// The `http` destination, against loopback receivers that verify with the providers' own packages.
import assert from 'node:assert/strict';
import net from 'node:net';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { verify as verifyGitHub } from '@octokit/webhooks-methods';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';

import { attempts, destination, inTurn } from './support/forwarding.js';
import { receiver, until } from './support/http.js';
import { Inbox, SECRET } from './support/inbox.js';
import { selfSigned } from './support/self_signed.js';
import { github, source, token } from './support/senders.js';

const APP_SECRET = `whsec_${Buffer.from('the secret of the app, number 1').toString('base64')}`;
const OLD_SECRET = `whsec_${Buffer.from('the secret of the app, number 0').toString('base64')}`;
const files = { 'app.secret': APP_SECRET, 'old.secret': OLD_SECRET };
const SIGNED = 'secret = { file = "app.secret" }\n';

const http = (name, url, extra = '') => destination(name, 'http', 'github', url, SIGNED + extra);

// Serves these destinations behind a GitHub source, and posts one event.
async function forward(t, destinations, more = {}) {
  const inbox = await Inbox.serve(t, source('github') + destinations, {
    files: { ...files, ...more },
  });
  assert.equal((await inbox.post('github', github({ ref: 'main' }))).status, 202);
  return inbox;
}

test('the stored bytes go out signed with each secret, and without credentials', async (t) => {
  const app = await receiver(t);
  const extra =
    'secret = [{ file = "app.secret" }, { file = "old.secret" }]\n' +
    'headers = { X-Team = "ops" }\nconcurrency = 1';
  const config =
    source('github') + destination('app', 'http', 'github', `${app.url}/in?a=%7e+b`, extra);
  const inbox = await Inbox.serve(t, config, { files });
  let connections = 0;
  app.server.on('connection', () => connections++);
  const body = '{ "zen" : "\\u627f認",\r\n"id": 12345678901234567890 }\n';
  await inbox.cli(['pause', 'app']);
  for (let i = 0; i < 5; i++) {
    const { headers } = github(body);
    await inbox.post('github', { body, headers: { ...headers, Authorization: 'x', Cookie: 'y' } });
  }
  await inbox.cli(['resume', 'app']);
  assert((await inbox.settled()).every((event) => event.processing_status === 'succeeded'));

  const [{ url, text, headers }] = app.requests;
  assert.equal(url, '/in?a=%7e+b');
  assert.equal(text, body);
  for (const secret of [APP_SECRET, OLD_SECRET]) new Webhook(secret).verify(text, headers);
  assert.throws(() => new Webhook(SECRET).verify(text, headers));
  assert.match(headers['webhook-id'], /^msg_[^.]+$/);
  assert.equal(headers['content-type'], 'application/json');
  assert.equal(headers['x-github-event'], 'push');
  assert.equal(headers['x-team'], 'ops');
  for (const name of ['authorization', 'cookie', 'x-hub-signature-256']) {
    assert.equal(headers[name], undefined, name);
  }
  assert.equal(new Set(app.requests.map((each) => each.headers['webhook-id'])).size, 5);
  assert(connections < 5, 'connections are reused');
});

test('binary bytes, in chunks and with no type, are forwarded as they are', async (t) => {
  const app = await receiver(t);
  const config = source('token') + destination('app', 'http', 'token', app.url, 'sign = "none"');
  const inbox = await Inbox.serve(t, config);
  const body = Buffer.alloc(3_000_000, Buffer.from([0x93, 0xfa, 0, 0x96, 0x7b]));
  const headers = { Authorization: `Bearer ${SECRET}`, 'Transfer-Encoding': 'chunked' };
  await inbox.post('token', { body, headers });
  await inbox.settled();
  const [got] = app.requests;
  assert(got.bytes.equals(body));
  assert.equal(got.headers['content-length'], String(body.length));
  assert.match(got.headers['webhook-id'], /^msg_/);
  for (const name of ['content-type', 'authorization', 'webhook-signature']) {
    assert.equal(got.headers[name], undefined, name);
  }
});

test('sign = "original" passes the checks of GitHub and Stripe, freshly signed', async (t) => {
  const [hub, shop] = [await receiver(t), await receiver(t)];
  const config =
    source('github') +
    source('stripe', 'stripe', 'tolerance = "1h"') +
    destination('hub', 'http', 'github', hub.url, `sign = "original"\n${SIGNED}`) +
    destination('shop', 'http', 'stripe', shop.url, 'sign = "original"');
  const inbox = await Inbox.serve(t, config, { files });
  const payload = '{"id":"evt_1","object":"event","type":"invoice.paid"}';
  const timestamp = Math.floor(Date.now() / 1000) - 1800;
  const stale = Stripe.webhooks.generateTestHeaderString({ payload, secret: SECRET, timestamp });
  await inbox.post('stripe', { body: payload, headers: { 'Stripe-Signature': stale } });
  await inbox.post('github', github({ zen: '承認' }));
  await inbox.settled();

  const [push] = hub.requests;
  assert(await verifyGitHub(APP_SECRET, push.text, push.headers['x-hub-signature-256']));
  const [paid] = shop.requests;
  const check = (header) => Stripe.webhooks.constructEvent(paid.bytes, header, SECRET);
  assert.equal(check(paid.headers['stripe-signature']).id, 'evt_1');
  assert.throws(() => check(stale), /tolerance/);
});

test('a 503 is retried after its Retry-After, under the same id and a new signature', async (t) => {
  const busy = { status: 503, headers: { 'Retry-After': '2' }, body: 'back soon' };
  const app = await receiver(t, inTurn(busy, 204));
  const inbox = await forward(t, http('app', app.url, 'retry = ["10ms"]'));
  const [first, second] = await attempts(inbox, 'app', 2);
  assert.deepEqual([first.outcome, first.code, first.excerpt], ['retry', 503, 'back soon']);
  assert.deepEqual([second.outcome, second.code], ['ok', 204]);
  assert(second.started_at - first.started_at >= 2000);
  const [before, after] = app.requests.map((each) => each.headers);
  assert.equal(after['webhook-id'], before['webhook-id']);
  assert(Number(after['webhook-timestamp']) > Number(before['webhook-timestamp']));
  new Webhook(APP_SECRET).verify(app.requests[1].text, after);
});

test('kill -9 between a send and its record repeats the same webhook-id', async (t) => {
  const app = await receiver(t, inTurn(undefined, 200));
  const inbox = await forward(t, http('app', app.url, 'timeout = "10m"'));
  await until(() => app.requests.length === 1);
  await inbox.kill();
  await inbox.start();
  const outcomes = (await attempts(inbox, 'app', 2)).map((attempt) => attempt.outcome);
  assert.deepEqual(outcomes, ['interrupted', 'ok']);
  assert.equal(app.requests[1].headers['webhook-id'], app.requests[0].headers['webhook-id']);
});

test('a 410 disables the destination, and its events wait for resume', async (t) => {
  const app = await receiver(t, inTurn(410, 200));
  const inbox = await forward(t, http('app', app.url, 'retry = []'));
  await attempts(inbox, 'app');
  await inbox.post('github', github());
  await until(() => inbox.events().at(-1).processing_status === 'processing');
  const [{ state, reason }] = inbox.sql('SELECT * FROM destination_state');
  assert.equal(state, 'disabled');
  assert.match(reason, /410/);
  assert.equal(app.requests.length, 1);

  assert.equal((await inbox.cli(['resume', 'app'])).status, 0);
  const statuses = (await inbox.settled()).map((event) => event.processing_status);
  assert.deepEqual(statuses, ['succeeded', 'succeeded']);
});

test('a redirect is a failure and is not followed', async (t) => {
  const app = await receiver(t, inTurn({ status: 301, headers: { Location: '/moved' } }, 200));
  const inbox = await forward(t, http('app', app.url, 'retry = []'));
  const [attempt] = await attempts(inbox, 'app');
  assert.deepEqual([attempt.code, attempt.status], [301, 'failed']);
  assert.match(attempt.summary, /redirect/);
  assert.equal(app.requests.length, 1);
});

test('a redirect shows where it leads, less its query', async (t) => {
  const app = await receiver(t, () => ({ status: 308, headers: { Location: '/hooks/?key=1' } }));
  const inbox = await forward(t, http('app', `${app.url}/hooks`));
  assert.equal((await attempts(inbox, 'app'))[0].excerpt, 'Location: /hooks/');
});

test("Cloudflare's answers for an app that it cannot reach hold the destination", async (t) => {
  const app = await receiver(t, inTurn(520, 524, 530));
  const inbox = await forward(t, http('app', app.url, 'retry = ["1h"]'));
  for (const n of [2, 3]) await inbox.post('github', github({ n }));
  await until(async () => /"held"/.test((await inbox.api('/api/destinations')).text));
});

test('a gzip body is forwarded in a form that its headers describe', async (t) => {
  const app = await receiver(t);
  const inbox = await Inbox.serve(t, source('github') + http('app', app.url), { files });
  const { headers, body } = github({ ref: 'main' });
  const zipped = { headers: { ...headers, 'Content-Encoding': 'gzip' }, body: gzipSync(body) };
  assert.equal((await inbox.post('github', zipped)).status, 202);
  const got = await until(() => app.requests[0]);
  assert.equal(got.headers['content-encoding'], undefined);
  assert.equal(got.text, String(body));
});

test('a reply that never ends is read only at its start, and silence times out', async (t) => {
  const app = await receiver(t, ({ url }, response) => {
    if (url === '/silent') return;
    const more = () => response.write('x'.repeat(url === '/flood' ? 100_000 : 1));
    if (url === '/drip') {
      const timer = setInterval(more, 50);
      response.on('close', () => clearInterval(timer));
    }
    response.on('drain', more);
    more();
  });
  const inbox = await forward(
    t,
    http('flood', `${app.url}/flood`, 'timeout = "10m"') +
      http('drip', `${app.url}/drip`, 'timeout = "3s"') +
      http('silent', `${app.url}/silent`, 'timeout = "300ms"\nretry = []'),
  );
  const [flood] = await attempts(inbox, 'flood');
  assert.equal(flood.outcome, 'ok');
  assert.match(flood.excerpt, /^x{1000,16384}$/);
  assert.equal((await attempts(inbox, 'drip'))[0].outcome, 'ok');
  const [silent] = await attempts(inbox, 'silent');
  assert.equal(silent.outcome, 'retry');
  assert.match(silent.summary, /timed out after 300 ms/);
});

test('a certificate must be trusted and bear the name; ca_file adds an authority', async (t) => {
  const [own, misnamed] = [selfSigned(), selfSigned('other.test', { address: null })];
  const app = await receiver(t, () => 200, { tls: own });
  const other = await receiver(t, () => 200, { tls: misnamed });
  const inbox = await forward(
    t,
    http('untrusted', `${app.url}/untrusted`) +
      http('trusted', `${app.url}/trusted`, 'ca_file = "ca.pem"') +
      http('misnamed', other.url, 'ca_file = "ca.pem"'),
    { 'ca.pem': own.cert + misnamed.cert },
  );
  assert.match((await attempts(inbox, 'untrusted'))[0].summary, /TLS.*self-signed certificate/);
  assert.match((await attempts(inbox, 'misnamed'))[0].summary, /TLS.*mismatch/);
  assert.equal((await attempts(inbox, 'trusted'))[0].outcome, 'ok');
  const urls = [...app.requests, ...other.requests].map((each) => each.url);
  assert.deepEqual(urls, ['/trusted']);
});

test('a proxy gets plain requests whole, and tunnels TLS that is still verified', async (t) => {
  const tls = selfSigned();
  const app = await receiver(t, () => 200, { tls });
  const bypassed = await receiver(t);
  const proxy = await receiver(t);
  const tunnels = [];
  proxy.server.on('connect', ({ url, headers }, socket) => {
    tunnels.push(headers['proxy-authorization']);
    socket.on('error', () => {});
    if (url !== `127.0.0.1:${app.port}`) return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const upstream = net.connect(app.port, '127.0.0.1').on('error', () => {});
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(upstream).pipe(socket);
  });
  const through = `proxy = "http://me:word@127.0.0.1:${proxy.port}"\n`;
  const inbox = await forward(
    t,
    http('plain', `${bypassed.url}/in`, through) +
      http('secure', app.url, `${through}ca_file = "ca.pem"`) +
      http('untrusted', app.url, through) +
      http('filtered', `https://127.0.0.1:${bypassed.port}`, through),
    { 'ca.pem': tls.cert },
  );
  assert.equal((await attempts(inbox, 'plain'))[0].outcome, 'ok');
  assert.equal((await attempts(inbox, 'secure'))[0].outcome, 'ok');
  assert.match((await attempts(inbox, 'untrusted'))[0].summary, /self-signed/);
  assert.match((await attempts(inbox, 'filtered'))[0].summary, /proxy.*403/);

  const credentials = `Basic ${btoa('me:word')}`;
  assert.equal(proxy.requests[0].url, `${bypassed.url}/in`);
  assert.equal(proxy.requests[0].headers['proxy-authorization'], credentials);
  assert.deepEqual([...new Set(tunnels)], [credentials]);
  assert.equal(app.requests[0].headers['proxy-authorization'], undefined);
  assert.equal(bypassed.requests.length, 0);
});

test('secrets that an answer repeats reach neither the record nor the log', async (t) => {
  const app = await receiver(t, ({ url, headers }) => ({
    status: 404,
    body: `Cannot POST ${url} as ${headers.authorization.slice('Bearer '.length)}`,
  }));
  const inbox = await forward(
    t,
    http(
      'app',
      `${app.url}/hush-in-the-path?key=hush-in-the-query`,
      'headers = { Authorization = { file = "bearer" } }',
    ),
    { bearer: 'Bearer hush-in-a-header' },
  );
  const [attempt] = await attempts(inbox, 'app');
  assert.equal(attempt.excerpt, 'Cannot POST [secret] as [secret]');
  assert.doesNotMatch(attempt.summary + inbox.log, /hush/);
});

test('check and serve refuse a private URL, and name allow_private', async (t) => {
  const app = await receiver(t);
  const guarded = http('app', `https://127.0.0.1:${app.port}/hush`).replace(/allow_private.*/, '');
  const inbox = await Inbox.create(t, source('github') + guarded, { files });
  for (const command of ['check', 'serve']) {
    const { status, stdout, stderr } = await inbox.cli([command], { timeout: 60_000 });
    assert.equal(status, 2);
    assert.match(stdout + stderr, /loopback.*allow_private/);
    assert.doesNotMatch(stdout + stderr, /hush/);
  }
});

test("with reply_from, the app's answer goes to the sender", async (t) => {
  const answer = { headers: { 'Content-Type': 'application/json' }, body: '{"text":"done"}' };
  const app = await receiver(t, () => answer);
  const config =
    source('token', 'token', 'reply_from = "app"') +
    destination('app', 'http', 'token', app.url, 'sign = "none"');
  const reply = await (await Inbox.serve(t, config)).post('token', token());
  assert.equal(reply.text, answer.body);
  assert.equal(reply.headers['content-type'], 'application/json');
});
