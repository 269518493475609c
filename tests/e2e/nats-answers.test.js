// Answers that a real NATS server cannot be made to give on demand, from a mock.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { test } from 'node:test';

import { attempts } from './support/forwarding.js';
import { Inbox } from './support/inbox.js';
import { natsDestination } from './support/nats.js';
import { github, source } from './support/senders.js';

const message = (subject, body) => `MSG ${subject} 1 ${body.length}\r\n${body}\r\n`;

// The mock takes any credentials, and calls `answer` with each publication's reply subject.
async function serve(t, answer, keys = '') {
  const sockets = [];
  const mock = net.createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    socket.write('INFO {"headers":true}\r\n');
    socket.setEncoding('utf8').on('data', (text) => {
      if (text.includes('PING\r\n')) socket.write('PONG\r\n');
      const replyTo = text.match(/^HPUB \S+ (\S+)/m)?.[1];
      if (replyTo) answer(socket, replyTo);
    });
  });
  await once(mock.listen(0, '127.0.0.1'), 'listening');
  t.after(() => [mock.close(), ...sockets.map((socket) => socket.destroy())]);
  const server = { url: `nats://127.0.0.1:${mock.address().port}` };
  const config = source('github') + natsDestination('bus', 'github', server, keys);
  const inbox = await Inbox.serve(t, config, { files: { token: 'the-token' } });
  await inbox.post('github', github());
  const [first] = await attempts(inbox, 'bus');
  return { inbox, first, sockets };
}

test('an acknowledgement counts only for its own message', async (t) => {
  let earlier;
  const answer = (socket, replyTo) => {
    earlier ??= replyTo;
    socket.write(message(earlier, '{"stream":"S","seq":1}'));
    if (replyTo !== earlier) socket.write(message(replyTo, '{"error":{"description":"no"}}'));
  };
  const { inbox, first, sockets } = await serve(t, answer, 'concurrency = 1');
  await inbox.post('github', github());
  const [, second] = await attempts(inbox, 'bus', 2);
  assert.deepEqual([first.outcome, second.outcome, sockets.length], ['ok', 'retry', 1]);
  assert.match(second.summary, /refused the message: "no"/);
});

test('a server that only pings does not outlast the timeout', async (t) => {
  const answer = (socket) => socket.on('data', () => socket.write('PING\r\n')).write('PING\r\n');
  const { first } = await serve(t, answer, 'timeout = "1s"');
  assert.equal(first.outcome, 'retry');
  assert.match(first.summary, /No acknowledgement came .* timed out after 1 s/);
});

test("a server's error cannot show the token", async (t) => {
  const answer = (socket) => socket.write("-ERR 'Unknown user the-token'\r\n");
  const { inbox, first } = await serve(t, answer, 'token = { file = "token" }');
  assert.match(first.summary, /ended the connection: "Unknown user /);
  assert.doesNotMatch(first.summary + inbox.log, /the-token/);
});
