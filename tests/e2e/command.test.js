// The `command` destination.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';

import { until } from './support/http.js';
import { Inbox, SECRET } from './support/inbox.js';
import { source, token } from './support/senders.js';

const command = (name, extra = '') =>
  `[destinations.${name}]\nkind = "command"\nfrom = ["in"]\nrun = ["./${name}.sh"]\n${extra}\n`;

// Serves one command, sends it one event, and leaves it running.
async function launch(t, script, { extra, body = {}, env, sourceExtra } = {}) {
  const files = { 'job.sh': script.includes('#!') ? script : `#!/bin/sh\n${script}\n` };
  const config = source('in', 'token', sourceExtra) + command('job', extra);
  const inbox = await Inbox.serve(t, config, { files, env });
  inbox.reply = await inbox.post('in', token(body, { 'Idempotency-Key': 'key-1' }));
  return inbox;
}

async function attempts(inbox) {
  await inbox.settled();
  return inbox.sql(`SELECT outcome, code, summary, CAST(excerpt AS TEXT) AS output
                    FROM attempts ORDER BY delivery, number`);
}

function isAlive(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

const pidIn = (inbox, name) => until(() => Number(inbox.read(name)));

test('the body is on standard input, and the environment is minimal', async (t) => {
  const body = '{"ref": "$(touch pwned); `id`", "n": 12345678901234567890}';
  const extra = `env = { PLAIN = "a b", REF = { value = "/ref" }, N = { value = "/n" }, NONE = { value = "/x" } }`;
  const script = 'cat > body; env > env; ls /proc/self/fd > descriptors; cat /proc/self/status > status';
  const inbox = await launch(t, script, { body, extra, env: { OTHER_SECRET: 'hidden' } });
  assert.deepEqual((await attempts(inbox)).map(({ outcome, code }) => [outcome, code]), [['ok', 0]]);

  assert.equal(inbox.read('body'), body);
  const env = inbox.read('env').split('\n');
  const expected = [
    ...['UKEBAKO_SOURCE=in', 'UKEBAKO_EVENT_ID=key-1', 'UKEBAKO_EVENT_TYPE=', 'UKEBAKO_ATTEMPT=1'],
    ...['PLAIN=a b', 'REF=$(touch pwned); `id`', 'N=12345678901234567890', 'NONE='],
  ];
  assert.deepEqual(expected.filter((line) => !env.includes(line)), []);
  assert.match(inbox.read('env'), /^UKEBAKO_MESSAGE_ID=msg_/m);
  assert.doesNotMatch(inbox.read('env'), /OTHER_SECRET/);
  assert(!fs.existsSync(inbox.path('pwned')));
  assert.equal(inbox.read('descriptors'), '0\n1\n2\n3\n');
  assert.match(inbox.read('status'), /SigBlk:\s+0{16}\nSigIgn:\s+[0-9a-f]{8}[08]0{7}/);
});

test('a failure keeps the end of the output with the status, less secrets', async (t) => {
  const extra = 'env = { KEY = { file = "test.secret" } }';
  const inbox = await launch(t, 'seq 100000; echo "key $KEY" >&2; exit 3', { extra });
  const [attempt, ...more] = await attempts(inbox);
  assert.deepEqual([attempt.outcome, attempt.code, more], ['permanent', 3, []]);
  assert.match(attempt.output, /\n100000\n/);
  assert.match(attempt.output, /key \[secret\]\n/);
  assert(attempt.output.length <= 16_384 && !attempt.output.includes(SECRET));
  assert.equal(inbox.events()[0].processing_status, 'failed');
});

test('status 75 retries under the same message id, as often as the schedule allows', async (t) => {
  const script = 'echo "$UKEBAKO_ATTEMPT $UKEBAKO_MESSAGE_ID"; exit 75';
  const inbox = await launch(t, script, { extra: 'retry = ["10ms", "10ms"]' });
  const outputs = (await attempts(inbox)).map(({ output }) => output.trim().split(' '));
  assert.deepEqual(outputs.map(([number]) => number), ['1', '2', '3']);
  assert.equal(new Set(outputs.map(([, id]) => id)).size, 1);
  assert.equal(inbox.events()[0].processing_status, 'failed');
});

test('a timeout ends the whole process group', async (t) => {
  const script = `(trap '' TERM; exec sleep 300) & echo $! > child; wait`;
  const inbox = await launch(t, script, { extra: 'timeout = "2s"' });
  const child = await pidIn(inbox, 'child');
  assert.match((await attempts(inbox))[0].summary, /Timed out after 2 s/);
  await until(() => !isAlive(child));
});

test('a command that leaves a child behind, and its input unread, still finishes', async (t) => {
  const body = Buffer.alloc(4 << 20);
  const inbox = await launch(t, 'sleep 300 & echo $! > child', { body });
  const child = await pidIn(inbox, 'child');
  t.after(() => process.kill(child));
  assert.equal((await attempts(inbox))[0].outcome, 'ok');
  assert(isAlive(child));
});

test('a command that hangs and one that floods its output hold up no other', async (t) => {
  const files = {
    'hang.sh': '#!/bin/sh\nexec sleep 300\n',
    'flood.sh': '#!/bin/sh\nexec yes\n',
    'fine.sh': '#!/bin/sh\necho done >> fine.log\n',
  };
  const config = source('in', 'token') + ['hang', 'flood', 'fine'].map((name) => command(name)).join('');
  const inbox = await Inbox.serve(t, config, { files });
  for (let i = 0; i < 3; i++) await inbox.post('in', token());
  await until(() => inbox.read('fine.log') === 'done\n'.repeat(3));
  for (const { id } of inbox.events()) await inbox.api(`/api/events/${id}/cancel`, { json: {} });
  for (const { output } of await attempts(inbox)) assert((output ?? '').length <= 16_384);
});

test('a crash takes the running command with it, so a restart never runs two', async (t) => {
  const script = '[ "$UKEBAKO_ATTEMPT" = 2 ] || { sleep 300 & echo $! > child; wait; }';
  const inbox = await launch(t, script);
  const child = await pidIn(inbox, 'child');
  await inbox.kill();
  await until(() => !isAlive(child));
  await inbox.start();
  assert.deepEqual((await attempts(inbox)).map(({ outcome }) => outcome), ['interrupted', 'ok']);
});

test('SIGTERM lets a running command finish, and events are taken meanwhile', async (t) => {
  const inbox = await launch(t, 'echo $$ > pid; until [ -e go ]; do sleep 0.05; done');
  await pidIn(inbox, 'pid');
  const stopped = inbox.stop();
  await until(() => inbox.log.includes('Stopping'));
  assert.equal((await inbox.post('in', token())).status, 202);
  inbox.write('go', '');
  assert.equal(await stopped, 0);
  assert.equal(inbox.events()[0].processing_status, 'succeeded');
});

for (const [name, script, cause] of [
  ['Windows line ends', '#!/bin/sh\r\necho hi\r\n', /CRLF/],
  ['a BOM', '\uFEFF#!/bin/sh\necho hi\n', /BOM/],
]) {
  test(`a script saved with ${name} fails with that cause`, async (t) => {
    const inbox = await launch(t, 'true');
    await inbox.settled();
    inbox.write('job.sh', script);
    await inbox.post('in', token());
    assert.match((await attempts(inbox))[1].summary, cause);
  });
}

test('a script that is being written cannot start, and is retried', async (t) => {
  const inbox = await launch(t, 'true', { extra: `retry = [${Array(300).fill('"200ms"')}]` });
  await inbox.settled();
  const writing = fs.openSync(inbox.path('job.sh'), 'a');
  await inbox.post('in', token());
  await until(() => inbox.sql(`SELECT 1 FROM attempts WHERE outcome = 'retry'`).length);
  fs.closeSync(writing);
  assert.equal((await attempts(inbox)).at(-1).outcome, 'ok');
});

test('a value that no variable can hold fails with its name', async (t) => {
  const extra = 'env = { TEXT = { value = "/text" } }';
  const inbox = await launch(t, 'true', { extra, body: { text: 'a\0b' } });
  for (const size of [131_066, 131_067]) await inbox.post('in', token({ text: 'x'.repeat(size) }));
  const [nul, longest, tooLong] = await attempts(inbox);
  assert.match(nul.summary, /TEXT holds a NUL/);
  assert.equal(longest.outcome, 'ok');
  assert.match(tooLong.summary, /TEXT is over the 128 KiB/);
});

test('with reply_from, standard output is the reply, for a duplicate too', async (t) => {
  const script = `echo noise >&2; echo run >> runs; printf '{"text": "hi"}'`;
  const inbox = await launch(t, script, { sourceExtra: 'reply_from = "job"' });
  const again = await inbox.post('in', token({}, { 'Idempotency-Key': 'key-1' }));
  for (const { status, json, headers } of [inbox.reply, again]) {
    assert.deepEqual([status, json], [200, { text: 'hi' }]);
    assert.match(headers['content-type'], /^application\/json/);
    assert.equal(headers['x-content-type-options'], 'nosniff');
    assert.match(headers['content-security-policy'], /^sandbox/);
  }
  assert.equal(inbox.read('runs'), 'run\n');
});
