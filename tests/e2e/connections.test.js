// Honest requests beside idle and slow connections, too few descriptors, and many large bodies.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { test } from 'node:test';
import tls from 'node:tls';

import { request, until } from './support/http.js';
import { Inbox, run } from './support/inbox.js';
import { checkPeakMemory } from './support/memory.js';
import { selfSigned } from './support/self_signed.js';
import { github, source } from './support/senders.js';

const MB = 1_000_000;
const HEAD = 'POST /webhooks/github HTTP/1.1\r\nHost: a\r\n';
const STALLS = {
  idle: '',
  'slow-head': `${HEAD}X-Padding: ${'x'.repeat(30_000)}`,
  'slow-body': `${HEAD}Content-Length: 20000000\r\n\r\n${'x'.repeat(30_000)}`,
};

const identity = selfSigned();
const WITH_TLS = {
  intake: 'tls_cert = "cert.pem"\ntls_key = "key.pem"',
  files: { 'cert.pem': identity.cert, 'key.pem': identity.key },
};
const secureContext = tls.createSecureContext({ ca: identity.cert });

// Opens `count` connections that send `text` and then nothing.
async function stall(inbox, count, text, { secure = false } = {}) {
  const sockets = [];
  const open = async () => {
    const place = { host: '127.0.0.1', port: inbox.port };
    const socket = secure ? tls.connect({ ...place, secureContext }) : net.connect(place);
    sockets.push(socket.on('error', () => {}).resume());
    await once(socket, secure ? 'secureConnect' : 'connect');
    socket.write(text);
  };
  while (sockets.length < count) await Promise.all(Array.from({ length: 100 }, open));
  return sockets;
}

async function postHonestly(t, url, count, payload = {}) {
  let slowest = 0;
  for (let i = 0; i < count; i++) {
    const start = performance.now();
    const options = { method: 'POST', ca: identity.cert, ...github(payload) };
    assert.equal((await request(`${url}/webhooks/github`, options)).status, 202);
    slowest = Math.max(slowest, performance.now() - start);
  }
  t.diagnostic(`slowest honest request: ${Math.round(slowest)} ms`);
}

for (const secure of [false, true]) {
  for (const [kind, text] of Object.entries(STALLS)) {
    test(`1,000 ${kind} ${secure ? 'TLS' : 'plain'} connections starve nobody`, async (t) => {
      const inbox = await Inbox.serve(t, source('github'), secure ? WITH_TLS : {});
      const sockets = await stall(inbox, 1000, text, { secure });
      await postHonestly(t, secure ? inbox.url.replace('http', 'https') : inbox.url, 10);
      assert(!sockets.at(-1).readableEnded, 'the answers did not wait for a timeout');
      checkPeakMemory(t, inbox, 100);
      for (const socket of sockets) socket.destroy();
    });
  }
}

for (const kind of ['idle', 'slow-body']) {
  test(`${kind} connections leave descriptors for senders, commands and the API`, async (t) => {
    const command = '[destinations.job]\nkind = "command"\nfrom = ["github"]\nrun = ["true"]';
    const inbox = await Inbox.create(t, source('github') + command);
    await inbox.start({ prefix: ['prlimit', '--nofile=128'] });
    const sockets = await stall(inbox, 400, STALLS[kind]);
    await postHonestly(t, inbox.url, 5);
    assert.equal((await inbox.api('/api/events?q=source:github')).json.events.length, 5);
    assert((await inbox.settled()).every((event) => event.processing_status === 'succeeded'));
    assert(sockets[0].readableEnded || sockets[0].destroyed, 'the longest idle made room');
    for (const socket of sockets) socket.destroy();
  });
}

test('the listener outlives a time with no descriptors at all', async (t) => {
  const inbox = await Inbox.serve(t, source('github'));
  const limit = async (count) => {
    const args = ['--pid', String(inbox.process.pid), `--nofile=${count}:`];
    assert.equal((await run('prlimit', args)).status, 0);
  };
  await limit(3);
  const waiting = inbox.post('github', github());
  const sockets = await stall(inbox, 100, '');
  await limit(1024);
  assert.equal((await waiting).status, 202);
  for (const socket of sockets) socket.destroy();
});

test('badly signed 25 MB bodies take bounded memory, and honest ones pass', async (t) => {
  const inbox = await Inbox.serve(t, source('github'));
  const forged = { ...github(), body: Buffer.alloc(25 * MB, '{}') };
  const chunked = { ...forged, headers: { ...forged.headers, 'Transfer-Encoding': 'chunked' } };
  const send = (_, i) => inbox.post('github', i % 2 ? forged : chunked);
  const flood = Array.from({ length: 20 }, send);
  await postHonestly(t, inbox.url, 10, { text: 'x'.repeat(100_000) });
  const statuses = (await Promise.all(flood)).map((reply) => reply.status);
  assert.deepEqual(statuses, Array(20).fill(401));
  checkPeakMemory(t, inbox, 100);

  await postHonestly(t, inbox.url, 1, { text: 'x'.repeat(25 * MB) });
  assert.equal(inbox.events().length, 11);
});

test('TLS prefers X25519, refuses old versions, and tells the operator why', async (t) => {
  const inbox = await Inbox.serve(t, source('github'), WITH_TLS);
  const shake = async (options) => {
    const socket = tls.connect(inbox.port, '127.0.0.1', { ca: identity.cert, ...options });
    await once(socket, 'secureConnect');
    const { name } = socket.getEphemeralKeyInfo();
    socket.destroy();
    return name;
  };
  assert.equal(await shake({ maxVersion: 'TLSv1.2', ecdhCurve: 'P-384:P-256:X25519' }), 'X25519');
  const old = { minVersion: 'TLSv1', maxVersion: 'TLSv1.1', ciphers: 'DEFAULT@SECLEVEL=0' };
  await assert.rejects(shake(old), /protocol version/);
  await until(async () => /TLS handshake failed/.test((await inbox.api('/api/rejections')).text));
});
