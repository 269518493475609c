// Load on a loopback server: as much as it takes, through wrk, or at a steady rate.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { run } from '../../e2e/support/inbox.js';
import { github } from '../../e2e/support/senders.js';

const CONNECTIONS = 64;
const SCRIPT = fileURLToPath(new URL('../load.lua', import.meta.url));

// A push of `size` bytes, made of many short fields as GitHub's are.
export function pushOf(size) {
  const push = { ref: 'refs/heads/main', repository: { full_name: 'acme/site' }, commits: [] };
  const room = () => size - JSON.stringify({ ...push, compare: '' }).length;
  for (let n = 0; room() > 220; n++) {
    push.commits.push({
      id: String(n).padStart(40, 'c0ffee'),
      distinct: true,
      message: 'Correct a link',
      timestamp: '2026-09-24T09:00:00+09:00',
      added: [],
      modified: [`pages/${n}.md`, 'index.md'],
    });
  }
  return JSON.stringify({ ...push, compare: 'x'.repeat(Math.max(0, room())) });
}

// Posts one signed push over and over, each time under a fresh id. Every one must be acknowledged.
// With `rate`, no more than that many go in a second.
export async function flood(origin, load) {
  const { seconds, size = 1024, ids = 'random', reconnect = false, rate } = load;
  const { body, headers } = github(pushOf(size), { id: '{id}' });
  const head = [
    'POST /webhooks/github HTTP/1.1',
    `Host: ${new URL(origin).host}`,
    `Content-Length: ${body.length}`,
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    ...(reconnect ? ['Connection: close'] : []),
  ];
  const file = path.join(os.tmpdir(), 'request');
  fs.writeFileSync(file, `${head.join('\r\n')}\r\n\r\n${body}`);

  const args = [
    ...['--threads=1', `--connections=${CONNECTIONS}`, '--timeout=30s'],
    ...[`--duration=${seconds + 30}s`, `--script=${SCRIPT}`, origin],
    ...['--', file, `${seconds}`, `${randomInt(2 ** 47)}`, ids, ...(rate ? [`${rate}`] : [])],
  ];
  // OpenSSL's own defaults: on a system that prefers P-384, a handshake costs five times as much.
  const { status, stdout, stderr } = await run('wrk', args, { env: { OPENSSL_CONF: os.devNull } });
  assert.equal(status, 0, `wrk failed: ${stderr}`);
  const result = JSON.parse(stdout.trim().split('\n').at(-1));
  assert(result.sent > 0 && result.acknowledged === result.sent, `Not all got a 2xx:\n${stdout}`);
  return { count: result.sent, rate: result.sent / result.seconds, p99: result.p99 };
}

// Calls `send(n)` that many times a second, whether or not earlier calls have ended.
export async function steadily(perSecond, seconds, send) {
  const start = performance.now();
  const calls = [];
  for (let n = 0; n < perSecond * seconds; n++) {
    const wait = start + (n * 1000) / perSecond - performance.now();
    if (wait >= 1) await pause(wait);
    calls.push(send(n));
    calls.at(-1).catch(() => {}); // reported below
  }
  return Promise.all(calls);
}
