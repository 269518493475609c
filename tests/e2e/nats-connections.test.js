// How the `nats` destination reaches a server: credentials, TLS, the address guard and failing over.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { test } from 'node:test';

import * as jwt from '@nats-io/jwt';
import { credsAuthenticator } from '@nats-io/transport-node';

import { attempts } from './support/forwarding.js';
import { freePort, until } from './support/http.js';
import { Inbox } from './support/inbox.js';
import { NatsServer, Stream, natsDestination } from './support/nats.js';
import { selfSigned } from './support/self_signed.js';
import { github, source } from './support/senders.js';

const TLS = 'tls { cert_file: "cert.pem", key_file: "key.pem" }';
const overTls = ({ port }, host = '127.0.0.1') => ({ url: `tls://${host}:${port}` });

// Sends one event to a destination for each entry, and resolves to their first attempts by name.
async function firstAttempts(t, destinations, files = {}) {
  const tables = Object.entries(destinations).map(([name, [servers, keys = '']]) =>
    natsDestination(name, 'github', servers, keys),
  );
  const inbox = await Inbox.serve(t, source('github') + tables.join(''), { files });
  await inbox.post('github', github());
  const first = { inbox };
  for (const name of Object.keys(destinations)) [first[name]] = await attempts(inbox, name);
  return first;
}

// A loopback server that calls `serve` with each socket, and counts them.
async function listen(t, serve, server = net.createServer(serve)) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => [server.close(), ...sockets.map((socket) => socket.destroy())]);
  const { port } = server.address();
  return { url: `nats://127.0.0.1:${port}`, port, sockets };
}

function relay(socket, { port }) {
  const onward = net.connect(port, '127.0.0.1').on('error', () => socket.destroy());
  socket.pipe(onward).pipe(socket);
  socket.on('close', () => onward.destroy());
}

test('a token is accepted, and a wrong or missing one is named', async (t) => {
  const nats = await NatsServer.serve(t, 'authorization { token: "the-right-token" }');
  const stream = await Stream.create(t, nats, {}, { token: 'the-right-token' });
  const { inbox, right, wrong, none } = await firstAttempts(
    t,
    {
      right: [nats, 'token = { file = "right" }'],
      wrong: [nats, 'token = { file = "wrong" }'],
      none: [nats],
    },
    { right: '\ufeffthe-right-token\r\n', wrong: 'the-wrong-token' },
  );
  assert.deepEqual([right.outcome, wrong.outcome, none.outcome], ['ok', 'retry', 'retry']);
  assert.match(wrong.summary, /refused the credentials: "Authorization Violation"/);
  assert.match(none.summary, /asks for credentials/);

  inbox.write('wrong', 'the-right-token');
  await inbox.reload();
  await inbox.cli(['try-now', '--destination', 'wrong']);
  await until(async () => (await stream.info()).state.messages === 2);
  assert.doesNotMatch(inbox.log + JSON.stringify(inbox.sql('SELECT * FROM attempts')), /-token/);
});

test('a user and a password are accepted, and missing permissions are named', async (t) => {
  const password = 'pass"wörd\\';
  const user = (name, permissions) => ({ user: name, password, permissions });
  const users = [
    user('admin'),
    user('least', { publish: ['webhooks.>'], subscribe: ['_INBOX.>'] }),
    user('mute', { publish: ['other'] }),
    user('deaf', { subscribe: ['other'] }),
  ];
  const nats = await NatsServer.serve(t, `authorization { users: ${JSON.stringify(users)} }`);
  await Stream.create(t, nats, {}, { user: 'admin', pass: password });
  const as = (name) => [nats, `user = "${name}"\npassword = { file = "password" }`];
  const { least, mute, deaf, stranger } = await firstAttempts(
    t,
    Object.fromEntries(['least', 'mute', 'deaf', 'stranger'].map((name) => [name, as(name)])),
    { password },
  );
  assert.equal(least.outcome, 'ok', least.summary);
  assert.match(mute.summary, /no permission to publish/);
  assert.match(deaf.summary, /no permission to subscribe to _INBOX/);
  assert.match(stranger.summary, /refused the credentials/);
});

test("a credentials file signs the server's challenge", async (t) => {
  const [operator, system, account] = [
    jwt.createOperator(),
    jwt.createAccount(),
    jwt.createAccount(),
  ];
  const limits = { conn: -1, subs: -1, data: -1, payload: -1, wildcards: true };
  const storage = { disk_storage: -1, mem_storage: -1, streams: -1, consumer: -1 };
  const signed = async (key, own) =>
    `${key.getPublicKey()}: "${await jwt.encodeAccount('a', key, { limits: own }, { signer: operator })}"`;
  const nats = await NatsServer.serve(
    t,
    `operator: "${await jwt.encodeOperator('o', operator)}"
     system_account: ${system.getPublicKey()}
     resolver: MEMORY
     resolver_preload: {
       ${await signed(system, limits)}
       ${await signed(account, { ...limits, ...storage })}
     }`,
  );
  const user = jwt.createUser();
  const claim = await jwt.encodeUser('ukebako', user, account);
  const creds = (key, text = claim) => Buffer.from(jwt.fmtCreds(text, key)).toString();
  await Stream.create(t, nats, {}, { authenticator: credsAuthenticator(Buffer.from(creds(user))) });

  const files = {
    right: creds(user),
    windows: `\ufeff${creds(user).replaceAll('\n', '\r\n')}`,
    forged: creds(jwt.createUser()),
    limited: creds(user, await jwt.encodeUser('ukebako', user, account, { payload: 10 })),
  };
  const keys = Object.keys(files).map((name) => [
    name,
    [nats, `credentials = { file = "${name}" }`],
  ]);
  const { inbox, ...first } = await firstAttempts(t, Object.fromEntries(keys), files);
  assert.deepEqual([first.right.outcome, first.windows.outcome], ['ok', 'ok']);
  assert.match(first.forged.summary, /refused the credentials/);
  assert.match(first.limited.summary, /max_payload/);
  assert.doesNotMatch(inbox.log, /white space/);

  const changed = (_, start, letter) => start + (letter === 'A' ? 'B' : 'A');
  inbox.write('right', files.right.replace(/^(SU.{10})(.)/m, changed));
  const { stdout, stderr } = await inbox.cli(['check']);
  assert.match(stdout + stderr, /seed in the credentials file is damaged/);
});

test('TLS is verified, and tls:// never falls back to plain text', async (t) => {
  const { cert, key } = selfSigned('localhost', { address: null });
  const nats = await NatsServer.serve(t, TLS, { files: { 'cert.pem': cert, 'key.pem': key } });
  await Stream.create(t, nats, {}, { tls: { ca: cert } });
  let heard = '';
  const plain = await listen(t, (socket) => {
    socket.on('data', (bytes) => (heard += bytes)).write('INFO {"headers":true}\r\n');
  });
  const trusting = 'ca_file = "ca.pem"';
  const first = await firstAttempts(
    t,
    {
      verified: [overTls(nats, 'localhost'), trusting],
      upgraded: [{ url: `nats://localhost:${nats.port}` }, trusting],
      unknown: [overTls(nats, 'localhost')],
      misnamed: [overTls(nats), trusting],
      downgraded: [overTls(plain), 'token = { file = "test.secret" }'],
    },
    { 'ca.pem': cert },
  );
  assert.deepEqual([first.verified.outcome, first.upgraded.outcome], ['ok', 'ok']);
  assert.match(first.unknown.summary, /TLS handshake .* self-signed/);
  assert.match(first.misnamed.summary, /TLS handshake .* IP address mismatch/);
  assert.match(first.downgraded.summary, /does not offer TLS/);
  assert.equal(heard, '');
});

test('a server that is not NATS, is silent or is absent is named, and passed over', async (t) => {
  const nats = await NatsServer.serve(t);
  await Stream.create(t, nats);
  const ssh = await listen(t, (socket) => socket.write('SSH-2.0-OpenSSH\r\n'));
  const endless = await listen(t, (socket) => socket.write('x'.repeat(200_000)));
  const silent = await listen(t, () => {});
  const absent = { url: `nats://127.0.0.1:${await freePort()}` };
  const first = await firstAttempts(t, {
    ssh: [ssh],
    endless: [endless],
    silent: [silent, 'timeout = "300ms"'],
    absent: [absent],
    all: [[ssh, silent, absent, nats]],
  });
  assert.match(first.ssh.summary, /not that of a NATS server/);
  assert.match(first.endless.summary, /not that of a NATS server/);
  assert.match(first.silent.summary, /No answer came .* timed out after 300 ms/);
  assert.match(first.absent.summary, /Cannot connect to .* refused/);
  assert.equal(first.all.outcome, 'ok');
});

test('a duplicate with no place in the stream yet is not a success', async (t) => {
  // Servers of version 2.10 answer so while they replicate the first copy.
  const ack = '{"stream":"S","seq":0,"duplicate":true}';
  const mock = await listen(t, (socket) => {
    socket.write('INFO {"headers":true}\r\n');
    socket.setEncoding('utf8').on('data', (text) => {
      if (text.includes('PING\r\n')) socket.write('PONG\r\n');
      const replyTo = text.match(/^HPUB \S+ (\S+)/m)?.[1];
      if (replyTo) socket.write(`MSG ${replyTo} 1 ${ack.length}\r\n${ack}\r\n`);
    });
  });
  const { bus } = await firstAttempts(t, { bus: [mock] });
  assert.deepEqual([bus.outcome, /not stored the message yet/.test(bus.summary)], ['retry', true]);
});

test('a connection is reused, and one that has ended costs no attempt', async (t) => {
  const nats = await NatsServer.serve(t);
  const stream = await Stream.create(t, nats);
  const counter = await listen(t, (socket) => relay(socket, nats));
  const config = source('github') + natsDestination('bus', 'github', counter, 'concurrency = 1');
  const inbox = await Inbox.serve(t, config);
  for (let n = 0; n < 10; n++) await inbox.post('github', github());
  await inbox.settled();
  assert.equal(counter.sockets.length, 1);

  counter.sockets[0].destroy();
  await inbox.post('github', github());
  await inbox.settled();
  assert.deepEqual(inbox.sql('SELECT DISTINCT attempts FROM deliveries'), [{ attempts: 1 }]);
  assert.equal((await stream.messages()).length, 11);
});

test('an outage holds the destination, and uses no retries', async (t) => {
  const nats = await NatsServer.serve(t);
  const stream = await Stream.create(t, nats);
  await nats.kill();
  const keys = 'retry = ["10ms", "10ms", "10ms"]\nconcurrency = 1';
  const inbox = await Inbox.serve(
    t,
    source('github') + natsDestination('bus', 'github', nats, keys),
  );
  await inbox.post('github', github());
  await attempts(inbox, 'bus', 5);
  assert.equal((await inbox.api('/api/destinations')).json.destinations[0].state, 'held');
  await nats.start();
  await inbox.settled();
  assert.equal((await stream.messages()).length, 1);
});

test('it goes on with a server that the cluster announced', async (t) => {
  const [n1, n2, n3] = await NatsServer.cluster(t);
  const stream = await Stream.create(t, [n2, n3], { num_replicas: 3 });
  const keys = `timeout = "2s"\nretry = ${JSON.stringify(Array(100).fill('500ms'))}`;
  const inbox = await Inbox.serve(t, source('github') + natsDestination('bus', 'github', n1, keys));
  await inbox.post('github', github());
  await inbox.settled();
  await n1.kill();
  await inbox.post('github', github());
  await inbox.settled();
  assert.equal((await stream.info()).state.messages, 2);
});

// Without allow_private, only a proxy can lead to a server on loopback.
test('an announced server must pass the guard, and prove the configured name', async (t) => {
  const serveAs = (name, config = '') => {
    const { cert, key } = selfSigned(name, { address: null });
    const files = { 'cert.pem': cert, 'key.pem': key };
    return NatsServer.serve(t, `${TLS}\n${config}`, { files }).then((nats) => ({ nats, cert }));
  };
  const [known, other] = [await serveAs('n1.test'), await serveAs('n2.test')];
  const inside = await listen(t, () => {});
  const announced = [`127.0.0.1:${inside.port}`, 'n2.test:4222'];

  // The greeting comes before TLS, so the proxy can add announcements to it.
  const tunnels = http.createServer().on('connect', async ({ url }, socket) => {
    const { nats } = url === 'n1.test:4222' ? known : other;
    const onward = net.connect(nats.port, '127.0.0.1').on('error', () => socket.destroy());
    const greeting = await new Promise((resolve) => onward.once('data', resolve));
    const info = { ...JSON.parse(greeting.toString().slice(5)), connect_urls: announced };
    socket.write(`HTTP/1.1 200 OK\r\n\r\nINFO ${JSON.stringify(info)}\r\n`);
    socket.pipe(onward).pipe(socket);
  });
  const proxy = await listen(t, null, tunnels);
  const keys = `proxy = "http://127.0.0.1:${proxy.port}"\nca_file = "ca.pem"\nretry = []`;
  const table = natsDestination('bus', 'github', { url: 'tls://n1.test' }, keys);
  const config = source('github') + table.replace('allow_private = true', '');
  const inbox = await Inbox.serve(t, config, { files: { 'ca.pem': known.cert + other.cert } });

  await inbox.post('github', github());
  assert.match((await attempts(inbox, 'bus'))[0].summary, /No stream takes the subject/);
  await known.nats.kill();
  await inbox.post('github', github());
  const [, { summary }] = await attempts(inbox, 'bus', 2);
  assert.match(summary, /Refused to connect to 127\.0\.0\.1:\d+: 127\.0\.0\.1 is a loopback/);
  assert.match(summary, /handshake with n2\.test:4222 failed: hostname mismatch/);
  assert.equal(inside.sockets.length, 0);
});
