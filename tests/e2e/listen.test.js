// `ukebako listen`: what a developer's app gets, judged by the providers' own packages.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';

import twilio from 'twilio';

import { SETTINGS, VIEWER_TOKEN, accept } from './support/admin.js';
import { freePort, receiver, until } from './support/http.js';
import { EXECUTABLE, Inbox, SECRET } from './support/inbox.js';
import { OFFICIAL } from './support/official.js';
import { KEYS, KEY_PAIRS, PROVIDERS, PUBLIC_URL } from './support/providers.js';
import { inboxOfAll, mac, signed } from './support/providers.js';
import { selfSigned } from './support/self_signed.js';
import { github, source } from './support/senders.js';
import { startSshd } from './support/sshd.js';

const homeIn = (inbox) => ({ HOME: inbox.path('home'), XDG_STATE_HOME: '' });
const secretIn = (output) => /^ {2}(whsec_\w+)$/m.exec(output)[1];
const numbersAt = (app) => app.requests.map(({ json }) => json.n);

async function accepts(name, app, { text, headers, url }, secret) {
  try {
    return Boolean(await OFFICIAL[name]({ body: text, headers, secret, url: app.url + url }));
  } catch {
    return false;
  }
}

// Starts a program that listens, and resolves to { child, output, exited } once it does.
async function started(t, program, args, options) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  t.after(() => child.kill());
  const running = { child, output: '', exited: once(child, 'close') };
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => (running.output += text));
  }
  await until(() => running.output.includes('Listening.') || child.exitCode !== null, 'listen');
  assert.match(running.output, /Listening\./);
  return running;
}

const listen = (t, inbox, args, cwd = inbox.dir) =>
  started(t, EXECUTABLE, ['listen', ...args], { cwd, env: { ...process.env, ...homeIn(inbox) } });
const listenOnce = (inbox, args) => inbox.cli(['listen', ...args], { env: homeIn(inbox) });

const serve = (t, more = '') =>
  Inbox.serve(t, source('github') + source('stripe') + more, {
    ...SETTINGS,
    files: { 'viewer.token': `${VIEWER_TOKEN}\r\n` },
  });

function processesWith(word) {
  const commandOf = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  const pids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.filter((pid) => commandOf(pid).includes(word));
}

test('through ssh -R, a laptop needs nothing but its app', async (t) => {
  const inbox = await serve(t);
  const login = await startSshd(t, inbox);
  const app = await receiver(t);
  const to = `http://localhost:${await freePort()}/hooks`;
  const tunnel = ['-R', `${new URL(to).port}:127.0.0.1:${app.port}`];
  const command = [EXECUTABLE, 'listen', '--to', to, 'source:stripe'];
  const session = await started(t, 'ssh', [...tunnel, ...login, ...command]);

  await accept(inbox, 'github', github());
  await accept(inbox, 'stripe', await signed('stripe'));
  await until(() => /stripe +invoice\.paid +200 /.test(session.output), 'its line');
  assert.deepEqual(
    app.requests.map(({ url }) => url),
    ['/hooks'],
  );
  assert(await accepts('stripe', app, app.requests[0], secretIn(session.output)));

  // The tunnel takes the connection, and then closes it.
  app.close();
  await accept(inbox, 'stripe', await signed('stripe', { id: 'evt_later' }));
  await until(() => session.output.includes('Waiting for the app'), 'the outage');
  const restarted = await receiver(t, () => 200, { port: app.port });
  assert.equal((await until(() => restarted.requests[0])).json.id, 'evt_later');

  assert(processesWith(to).length >= 2);
  session.child.kill('SIGINT');
  await until(() => processesWith(to).length === 0, 'the command on the server to end');
});

test("each provider's event is signed afresh with the development secret", async (t) => {
  const inbox = await inboxOfAll(t);
  await inbox.start();
  const app = await receiver(t);
  const listener = await listen(t, inbox, ['--to', `${app.url}/hooks`]);
  const secret = secretIn(listener.output);

  const got = {};
  for (const name of Object.keys(PROVIDERS)) {
    const request = await signed(name);
    const earlier = app.requests.length;
    assert((await inbox.post(name, request)).status < 300, name);
    got[name] = await until(() => app.requests[earlier], name);
    // Microsoft Graph's token is in the body, and so is the signed time of two others.
    const body = request.body.replace(KEYS[name].secret, secret);
    if (!['linear', 'mailgun'].includes(name)) assert.equal(got[name].text, body, name);
    assert(!JSON.stringify([got[name].url, got[name].headers]).includes(KEYS[name].secret), name);
  }

  for (const name of Object.keys(OFFICIAL).filter((each) => !KEY_PAIRS.includes(each))) {
    assert(await accepts(name, app, got[name], secret), name);
    assert(!(await accepts(name, app, got[name], KEYS[name].secret)), `${name} in production`);
  }
  assert.equal(got.github.headers['x-github-event'], 'push');
  assert.equal(got.token.headers.authorization, `Bearer ${secret}`);

  const own = got.hmac;
  const digest = mac(secret, `${own.headers['x-time']}/${own.text}`, 'base64', 'sha512');
  assert.equal(own.headers['x-sig'], `v2:${digest}`);
  assert(own.headers['x-id']);

  const key = Buffer.from(secret.slice('whsec_'.length), 'base64');
  const { headers, text } = got.chatwork;
  assert.equal(headers['x-chatworkwebhooksignature'], mac(key, text, 'base64'));
  assert.match(listener.output, /For chatwork, give your app the secret without whsec_/);

  for (const name of KEY_PAIRS) {
    assert.doesNotMatch(Object.keys(got[name].headers).join(), /signature(?!-timestamp)/);
    assert.match(listener.output, new RegExp(`unsigned from ${name}\\. .* private key`));
  }
  assert.equal(listener.output.match(/unsigned/g).length, KEY_PAIRS.length);
});

test('a request with no body keeps its method and query', async (t) => {
  const inbox = await Inbox.serve(t, source('twilio') + source('gas'), {
    intake: `public_url = "${PUBLIC_URL}"`,
  });
  const target = '/webhooks/twilio?MessageSid=SM1&Body=a%20b';
  const signature = twilio.getExpectedTwilioSignature(SECRET, PUBLIC_URL + target, {});
  await inbox.post(target, { method: 'GET', headers: { 'X-Twilio-Signature': signature } });
  const app = await receiver(t);
  const { stdout } = await listenOnce(inbox, ['--to', `${app.url}/sms?dev=1`, '--event', '1']);
  const [request] = app.requests;
  assert.deepEqual([request.method, request.url], ['GET', '/sms?dev=1&MessageSid=SM1&Body=a%20b']);
  assert(await accepts('twilio', app, request, secretIn(stdout)));

  await inbox.post(`/webhooks/gas?a=1&token=${encodeURIComponent(SECRET)}&b=2`);
  await listenOnce(inbox, ['--to', app.url, '--event', '2']);
  assert.equal(app.requests[1].url, '/?a=1&b=2');
});

test('several viewers listen with no configuration, and change nothing', async (t) => {
  const real = await receiver(t);
  const inbox = await serve(
    t,
    `[destinations.app]\nkind = "http"\nfrom = ["github"]\nurl = "${real.url}"
     sign = "none"\nallow_private = true`,
  );
  for (const n of [1, 2, 3]) await accept(inbox, 'github', github({ n }));
  await inbox.settled();
  const tables = ['webhook_events', 'deliveries', 'attempts', 'history'];
  const stored = () => tables.map((table) => inbox.sql(`SELECT * FROM ${table}`));
  const before = stored();

  inbox.write('laptop/dev.secret', '\uFEFFmy-own-secret\r\n');
  const remote = ['--server', `${inbox.adminUrl}/`, '--token-file', inbox.path('viewer.token')];
  const apps = [await receiver(t), await receiver(t, () => ({ status: 500, body: 'no\x1b[2J' }))];
  const [first, second] = await Promise.all(
    [
      ['--to', apps[0].url, '--last', '2', 'source:github'],
      ['--to', apps[1].url, '--last', '9', '--secret-file', 'dev.secret'],
    ].map((args) => listen(t, inbox, [...remote, ...args], inbox.path('laptop'))),
  );
  await until(() => apps[0].requests.length === 2 && apps[1].requests.length === 3);
  assert.deepEqual(stored(), before);

  await accept(inbox, 'github', github({ n: 4 }));
  await until(() => [first, second].every(({ output }) => /^ *4 /m.test(output)));
  await inbox.settled();
  assert.deepEqual(apps.map(numbersAt), [
    [2, 3, 4],
    [1, 2, 3, 4],
  ]);
  assert.deepEqual(numbersAt(real).sort(), [1, 2, 3, 4]);
  assert.match(second.output, /^ *4 +\d{4}-.* github +push +500 +\d.*s +no\\/m);
  assert(!second.output.includes('\x1b') && !second.output.includes('my-own-secret'));
  assert(await accepts('github', apps[1], apps[1].requests[0], 'my-own-secret'));
});

test('a certificate of its own making is trusted only with --ca-file', async (t) => {
  const tls = selfSigned();
  const inbox = await Inbox.serve(t, source('github'), {
    admin: 'tls_cert = "cert.pem"\ntls_key = "key.pem"',
    files: { 'cert.pem': tls.cert, 'key.pem': tls.key },
  });
  await accept(inbox, 'github', github({ n: 1 }));
  const app = await receiver(t, () => 200, { tls });
  const server = `https://127.0.0.1:${inbox.adminPort}`;
  const args = ['--server', server, '--token-file', 'admin.token', '--to', app.url, '--event', '1'];
  assert.match((await listenOnce(inbox, args)).stderr, /certificate/);
  assert.equal((await listenOnce(inbox, [...args, '--ca-file', 'cert.pem'])).status, 0);
  assert.deepEqual(numbersAt(app), [1]);
});

test("ukebako's own notices come only when they are named", async (t) => {
  const failing = '[destinations.broken]\nkind = "command"\nfrom = ["github"]\nrun = ["false"]';
  const inbox = await serve(t, failing);
  await accept(inbox, 'github', github({ n: 1 }));
  await until(() => inbox.notices('delivery.failed').length > 0, 'the notice');
  await accept(inbox, 'stripe', await signed('stripe', { body: { id: 'evt_2', n: 2 } }));

  const [app, other] = [await receiver(t), await receiver(t)];
  await listen(t, inbox, ['--to', app.url, '--last', '9']);
  const named = await listen(t, inbox, ['--to', other.url, '--last', '9', 'source:ukebako']);
  await until(() => app.requests.length > 1 && /ukebako +delivery\.failed/.test(named.output));
  assert.deepEqual(numbersAt(app), [1, 2]);
});

test('restarts of the server and of the app skip nothing', async (t) => {
  const inbox = await serve(t, source('line'));
  const port = await freePort();
  const listener = await listen(t, inbox, ['--to', `http://127.0.0.1:${port}`]);
  const said = (text) => until(() => listener.output.includes(text), text);

  await accept(inbox, 'github', github({ n: 0 }));
  await said('Waiting for the app');
  // More than a page of the API.
  const count = 520;
  const events = Array.from({ length: count }, (_, n) => ({ webhookEventId: `e${n}`, n: n + 1 }));
  assert.equal((await inbox.post('line', await signed('line', { body: { events } }))).status, 200);
  await inbox.settled();
  await inbox.kill();

  const stopAtFirstOfBatch = async ({ json }) => {
    if (json.events?.[0].n === 1) await inbox.stop();
    return 200;
  };
  const app = await receiver(t, stopAtFirstOfBatch, { port });
  await said('Waiting for the server');
  await inbox.start();
  await until(() => listener.output.split('Waiting for the server').length > 2, 'the second stop');
  await inbox.start();
  await accept(inbox, 'github', github({ n: count + 1 }));

  await until(() => app.requests.at(-1).json.n === count + 1, 'the last event');
  const numbers = app.requests.map(({ json }) => json.events?.[0].n ?? json.n);
  assert.deepEqual(numbers, [0, ...events.map(({ n }) => n), count + 1]);
});

test('an event that crashes the app is named and not skipped, and --after passes it', async (t) => {
  const inbox = await serve(t);
  for (const n of [1, 2, 3]) await accept(inbox, 'github', github({ n }));
  const crashOnSecond = ({ json }, response) => (json.n === 2 ? void response.destroy() : 200);
  const app = await receiver(t, crashOnSecond);
  const stuck = await listen(t, inbox, ['--to', app.url, '--last', '3']);
  await until(() => /Event 2 was sent 3 times .* --after 2\./.test(stuck.output), 'the advice');
  assert.deepEqual(numbersAt(app).slice(0, 4), [1, 2, 2, 2]);
  assert(!numbersAt(app).includes(3));

  const other = await receiver(t, crashOnSecond);
  await listen(t, inbox, ['--to', other.url, '--after', '2']);
  await accept(inbox, 'github', github({ n: 4 }));
  await until(() => other.requests.length === 2);
  assert.deepEqual(numbersAt(other), [3, 4]);
});

test('an event that is deleted before its turn is reported, and the rest follow', async (t) => {
  const inbox = await serve(t);
  for (const n of [1, 2, 3]) await accept(inbox, 'github', github({ n }));
  await inbox.settled();
  const app = await receiver(t, async () => {
    await inbox.api('/api/events/2', { method: 'DELETE' });
    return 200;
  });
  const listener = await listen(t, inbox, ['--to', app.url, '--last', '3']);
  await until(() => app.requests.length === 2 && listener.output.includes('Cannot mirror event 2'));
  assert.deepEqual(numbersAt(app), [1, 3]);
});

test('--event posts one event, and its exit status is the result', async (t) => {
  const inbox = await serve(t);
  const body = Buffer.from('{"a": "\xff"}\r\n', 'latin1');
  const id = String(await accept(inbox, 'github', github(body)));
  let status = 204;
  const app = await receiver(t, () => status);
  const mirror = (...args) => listenOnce(inbox, ['--to', app.url, ...args]);

  const first = await mirror('--event', id);
  assert.equal(first.status, 0, first.stderr);
  assert.deepEqual(app.requests[0].bytes, body);
  status = 500;
  const second = await mirror('--event', id);
  assert.deepEqual([second.status, secretIn(second.stdout)], [1, secretIn(first.stdout)]);
  assert.equal(fs.statSync(inbox.path('home/.local/state/ukebako/listen.secret')).mode & 0o77, 0);

  const remote = ['--server', inbox.adminUrl, '--token-file'];
  for (const [args, exit, message] of [
    [['--event', '99'], 1, /There is no event 99/],
    [['--event', 'evt_1'], 2, /--event is "evt_1"/],
    [['--event', id, 'source:github'], 2, /no query/],
    [['--after', '99'], 1, /There is no event 99/],
    [['--after', id, '--last', '1'], 2, /not both/],
    [['source:stirpe'], 2, /Did you mean "stripe"/],
    [['--server', inbox.adminUrl], 2, /--token-file/],
    [[...remote, 'test.secret'], 1, /does not know this token/],
    [[...remote, 'none.token'], 2, /none\.token/],
    [['--server', inbox.url, '--token-file', 'viewer.token'], 1, /admin port/],
  ]) {
    const { status: ended, stderr } = await mirror(...args);
    assert.equal(ended, exit, stderr);
    assert.match(stderr, message);
  }
  assert.equal(app.requests.length, 2);
  assert.match((await listenOnce(inbox, ['--to', 'localhost:3000'])).stderr, /--to: .*http/);

  app.close();
  assert.equal((await mirror('--event', id)).status, 1);
  await inbox.stop();
  assert.match((await mirror()).stderr, /`ukebako serve`/);
});
