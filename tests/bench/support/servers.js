// The servers that are measured. Each starts afresh, and is { url, process, close }; those that
// store events also have stored() and delivered(), their numbers.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { freePort, request, until } from '../../e2e/support/http.js';
import { Inbox, SECRET } from '../../e2e/support/inbox.js';
import { github, source } from '../../e2e/support/senders.js';
import { flood } from './load.js';
import { bytesWrittenBy, memoryOf, timed } from './measure.js';

// Calls `work` with a server, and closes it however that ends.
export async function using(starting, work) {
  const server = await starting;
  try {
    return await work(server);
  } finally {
    await server.close();
  }
}

// The first value that a query gives.
export const number = (inbox, query) => Object.values(inbox.sql(query)[0])[0];

// Resolves once the worker has nothing left to do.
export async function drained(inbox) {
  const open = `SELECT sum(n) FROM event_counts WHERE status IN ('pending', 'processing')`;
  let progress = { left: Infinity };
  for (let left; (left = number(inbox, open));) {
    if (left < progress.left) progress = { left, at: Date.now() };
    assert(Date.now() - progress.at < 30_000, `The worker is stuck with ${left} events.`);
    // Each look costs a process, so there are few until the end is near.
    await pause(left > 1000 ? 100 : 20);
  }
}

// Default settings, a `github` source, and whatever `config` adds.
export async function ukebako(config = '', options = {}) {
  const inbox = await Inbox.serve(null, source('github') + config, options);
  const stored = `SELECT coalesce(sum(n), 0) FROM event_counts WHERE source = 'github'`;
  const delivered = `SELECT coalesce(sum(n), 0) FROM delivery_counts WHERE status = 'succeeded'`;
  return Object.assign(inbox, {
    stored: () => number(inbox, stored),
    delivered: () => number(inbox, delivered),
  });
}

// The same, with an http destination named `app`. `extra` is more lines for it.
export const forwardingTo = ({ url }, extra = '') =>
  ukebako(`
[destinations.app]
kind = "http"
from = ["github"]
url = "${url}/webhooks/app"
allow_private = true
secret = { file = "test.secret" }
${extra}`);

// `command(port, dir)` gives the program and its arguments.
async function launch(command, env = {}) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'server-'));
  const port = await freePort();
  const [program, ...args] = command(port, dir).map(String);
  const stdio = ['ignore', 'ignore', 'inherit'];
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  const url = `http://127.0.0.1:${port}`;
  await until(() => child.exitCode !== null || request(url).catch(() => null), program);
  assert.equal(child.exitCode, null, `${program} did not start.`);
  const close = async () => {
    child.kill('SIGKILL');
    await exited;
    fs.rmSync(dir, { recursive: true });
  };
  return { url, dir, process: child, close };
}

// Checks the signature and starts /bin/true.
export function webhook() {
  const parameter = { source: 'header', name: 'X-Hub-Signature-256' };
  const hook = {
    id: 'github',
    'execute-command': '/bin/true',
    'trigger-rule': { match: { type: 'payload-hmac-sha256', secret: SECRET, parameter } },
  };
  return launch((port, dir) => {
    const hooks = path.join(dir, 'hooks.json');
    fs.writeFileSync(hooks, JSON.stringify([hook]));
    return [
      'webhook',
      '-ip',
      '127.0.0.1',
      '-port',
      port,
      '-urlprefix',
      'webhooks',
      '-hooks',
      hooks,
    ];
  });
}

// With `app`, it also forwards each event there.
export async function express({ env, app } = {}) {
  const script = fileURLToPath(new URL('../express.js', import.meta.url));
  const command = (port, dir) => [
    ...[process.execPath, script, port, `${dir}/events.db`, SECRET],
    ...(app ? [`${app.url}/webhooks/app`] : []),
  ];
  const server = await launch(command, { NODE_ENV: 'production', ...env });
  const ask = (query) => () =>
    Number(execFileSync('sqlite3', ['-readonly', `${server.dir}/events.db`, query]));
  return {
    ...server,
    stored: ask('SELECT count(*) FROM events'),
    delivered: ask('SELECT count(*) FROM attempts WHERE status = 200'),
  };
}

export async function ceiling({ tools }) {
  const server = await launch((port) => [path.join(tools, 'bench_ceiling'), port]);
  return { ...server, takesAnything: true };
}

// One round on a server: a second to warm up, then the load. It fails unless the server checks
// signatures and has stored exactly what it acknowledged. `lag` is how many milliseconds after the
// last reply ukebako's worker was seen to be done.
export async function round(server, load) {
  await pause(300);
  const idle = memoryOf(server.process).now;
  const forged = { method: 'POST', ca: server.ca, ...github({}, { secret: 'another' }) };
  const { status } = await request(`${server.url}/webhooks/github`, forged);
  assert(server.takesAnything || status >= 400, 'A wrong signature was accepted.');

  const before = server.stored?.();
  const warmUp = await flood(server.url, { ...load, seconds: 1 });
  const writtenBefore = bytesWrittenBy(server.process);
  const { count, rate, p99 } = await flood(server.url, load);
  const worker = server instanceof Inbox && { lag: await timed(() => drained(server)) };
  if (server.stored)
    assert.equal(server.stored() - before, warmUp.count + count, 'Events are lost.');
  const written = (bytesWrittenBy(server.process) - writtenBefore) / count / 1024;
  return { rate, p99, written, idle, peak: memoryOf(server.process).peak, ...worker };
}
