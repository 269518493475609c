// Input at each limit works, and input just past it is refused by name. The kernel ends a server
// that takes more memory or processor time for either than the job needs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { Inbox, SECRET } from '../e2e/support/inbox.js';
import { mac } from '../e2e/support/providers.js';
import { evaluator, upload } from '../e2e/support/scripts.js';
import { github, source, token } from '../e2e/support/senders.js';

const MiB = 1 << 20;

// A sanitizer maps terabytes for itself, so it gets no cap.
const caps = (memory) =>
  process.env.UKEBAKO_SANITIZER ? [] : ['prlimit', `--data=${memory * MiB}`, '--cpu=30'];

async function capped(t, memory) {
  const inbox = await Inbox.create(t, source('in', 'token') + source('github') + source('line'));
  await inbox.start({ prefix: caps(memory) });
  return inbox;
}

const answer = ({ status, text }) => `${status} ${text}`;

test('a body', async (t) => {
  const inbox = await capped(t, 256);
  const zeros = (size) => `[${'0,'.repeat(size / 2 - 2)}0]`.padEnd(size);
  const post = (size) => inbox.post('github', github(zeros(size)));
  assert.equal((await post(25 * MiB)).status, 202);
  assert.match(answer(await post(25 * MiB + 1)), /^413 .*25 MiB/);
  assert.deepEqual((await inbox.settled()).map((event) => event.body_size), [25 * MiB]);
});

test('an inflated body', async (t) => {
  const inbox = await capped(t, 256);
  const post = (packed) => inbox.post('in', token(packed, { 'Content-Encoding': 'gzip' }));
  const blanks = (size) => gzipSync('{}'.padEnd(size));
  assert.equal((await post(blanks(25 * MiB))).status, 202);
  assert.match(answer(await post(blanks(25 * MiB + 1))), /^413 .*inflated.*25 MiB/);
  const tenGiB = Buffer.concat(Array(1024).fill(blanks(10 * MiB)));
  assert.match(answer(await post(tenGiB)), /^413 .*inflated.*25 MiB/);
});

test('headers', async (t) => {
  const inbox = await capped(t, 128);
  const post = (headers) => inbox.post('in', token({}, headers));
  const fields = (length) => Object.fromEntries(Array.from({ length }, (_, n) => [`X-${n}`, n]));
  const usual = 5; // Host, Connection, Authorization, Content-Type and Content-Length
  assert.equal((await post(fields(200 - usual))).status, 202);
  assert.match(answer(await post(fields(201 - usual))), /^431 .*200 headers/);
  assert.equal((await post({ 'X-Padding': 'x'.repeat(32_500) })).status, 202);
  assert.match(answer(await post({ 'X-Padding': 'x'.repeat(32_768) })), /^431 .*32 KiB/);
});

test('nesting', async (t) => {
  const inbox = await capped(t, 256);
  const post = (depth) => inbox.post('github', github('['.repeat(depth) + ']'.repeat(depth)));
  assert.equal((await post(128)).status, 202);
  for (const depth of [129, 12 * MiB]) assert.match(answer(await post(depth)), /^400 .*128/);
});

test('a batch', async (t) => {
  const inbox = await capped(t, 128);
  const post = (length) => {
    const events = Array.from({ length }, (_, n) => ({ type: 'join', webhookEventId: `${n}` }));
    const body = JSON.stringify({ events });
    const headers = { 'X-Line-Signature': mac(SECRET, body, 'base64') };
    return inbox.post('line', { body, headers });
  };
  for (const length of [10_000, 10_001]) assert.equal((await post(length)).status, 200);
  const events = await inbox.settled();
  assert.match(events.pop().note, /more than 10000 events/);
  assert.equal(events.filter((event) => event.processing_status === 'succeeded').length, 10_000);
});

test('a CSV file', async (t) => {
  const inbox = await capped(t, 384);
  const put = (file) => upload(inbox, 'book', 'sheet', file);
  const row = `${'a,'.repeat(15)}${'x'.repeat(225)}\n`;
  const rows = (32 * MiB) / row.length;
  const file = row.repeat(rows);
  assert.equal((await put(file)).json.rows, rows);
  assert.match(answer(await put(`${file}x`)), /^413 .*32 MiB/);
  assert.match(answer(await put('1\n'.repeat(16 * MiB))), /^4\d\d .*128 MiB/);
});

test("a script's memory", async (t) => {
  const { inbox, run, fail } = await evaluator(t);
  await inbox.stop();
  await inbox.start({ prefix: caps(384) });
  const take = (count) => Array.from({ length: count }, () => new ArrayBuffer(1 << 20)).length;
  assert.equal(await run(take, 250), 250);
  assert.match((await fail(take, 257)).summary, /more than 256 MiB/);
});
