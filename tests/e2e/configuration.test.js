// `init`, `check`, `secret` and `doctor`, and how commands find their configuration.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { receiver, until } from './support/http.js';
import { Inbox } from './support/inbox.js';
import { signed } from './support/providers.js';
import { selfSigned } from './support/self_signed.js';
import { envelope, source, token } from './support/senders.js';

const modeOf = (file) => fs.statSync(file).mode & 0o777;

// An inbox with what `init` writes, moved to ports of its own.
async function initialised(t, args = []) {
  const inbox = await Inbox.create(t, '');
  fs.rmSync(inbox.path('ukebako.toml'));
  const init = await inbox.cli(['init', ...args]);
  assert.equal(init.status, 0, init.stderr);
  const text = inbox.read('ukebako.toml');
  inbox.write('ukebako.toml', text.replace('8470', inbox.port).replace('8471', inbox.adminPort));
  return Object.assign(inbox, { advice: init.stdout });
}

test("every provider's starter serves, and takes the event that init suggests", async (t) => {
  const listing = await (await Inbox.create(t, '')).cli(['providers', '--json']);
  const names = JSON.parse(listing.stdout).providers.map(({ name }) => name);
  assert(names.includes('github'));

  const unsendable = [];
  for (const name of names) {
    const inbox = await initialised(t, ['--provider', name]);
    await inbox.start();
    if (inbox.advice.includes(`ukebako send ${name}`)) {
      const sent = await inbox.cli(['send', name]);
      assert.equal(sent.status, 0, `${name}: ${sent.stderr}`);
      const [event] = await inbox.settled();
      assert.equal(event.processing_status, 'succeeded', `${name}: ${event.note}`);
    } else {
      unsendable.push(name);
    }
    if (name === 'gas') {
      const { stdout } = await inbox.cli(['sheets', 'export', 'book', 'log']);
      assert.match(stdout, /Received,Body\r\n.+\r\n$/);
    }
    assert.equal(await inbox.stop(), 0);
  }
  assert.deepEqual(unsendable.sort(), ['discord', 'discord-events', 'sendgrid']);
});

test('the starter takes a late retry from a provider that may not sign it afresh', async (t) => {
  const inbox = await initialised(t, ['--provider', 'zoom']);
  await inbox.start();
  const key = inbox.read('zoom.secret').trim();
  const late = await signed('zoom', { key, at: Date.now() - 3_600_000 });
  assert.equal((await inbox.post('zoom', late)).status, 200);
});

test("the starter's commented examples are valid", async (t) => {
  for (const provider of ['github', 'stripe']) {
    const inbox = await initialised(t, ['--provider', provider]);
    const text = inbox.read('ukebako.toml');
    inbox.write('ukebako.toml', text.replace(/^# (\[\S+\]|\w+ = )/gm, '$1'));
    inbox.write('app.secret', (await inbox.cli(['secret'])).stdout);
    inbox.write('chat-url.secret', 'https://chat.invalid/hook');
    const { stdout, stderr } = await inbox.cli(['check']);
    assert.match(stdout, /is valid: 1 source, 2 destinations/, stderr);
  }
});

test('init keeps secrets private, and never overwrites', async (t) => {
  const inbox = await initialised(t);
  const secret = inbox.read('github.secret');
  assert.equal(modeOf(inbox.path('github.secret')), 0o600);
  assert(!inbox.advice.includes(secret.trim()));

  const before = inbox.read('ukebako.toml');
  const again = await inbox.cli(['init', '--provider', 'stripe']);
  assert.equal(again.status, 1);
  assert.match(again.stderr, /never overwrites/);
  assert.equal(inbox.read('ukebako.toml'), before);
  assert.equal(inbox.read('stripe.secret'), '');

  assert.match((await inbox.cli(['init', '--config', 'b.toml'])).stdout, /Kept +github.secret/);
  assert.equal(inbox.read('github.secret'), secret);
  await inbox.cli(['init', '--config', 'elsewhere/c.toml']);
  assert.notEqual(inbox.read('elsewhere/github.secret'), secret);

  const mistyped = await inbox.cli(['init', '--provider', 'strpie']);
  assert.equal(mistyped.status, 2);
  assert.match(mistyped.stderr, /Did you mean "stripe"/);
});

test('an admin token is generated once, by serve alone', async (t) => {
  const inbox = await initialised(t);
  await inbox.cli(['check']);
  assert(!fs.existsSync(inbox.path('data')));

  await inbox.start();
  const generated = inbox.read('data/admin.token').trim();
  assert.equal(modeOf(inbox.path('data/admin.token')), 0o600);
  await inbox.stop();
  await inbox.start();
  await inbox.reload();
  assert.equal((await inbox.api('/api/events', { token: generated })).status, 200);
  assert.equal((await inbox.cli(['login'])).status, 0);
  assert(!inbox.log.includes(generated));
});

test('--config comes before the environment, and that before the folder', async (t) => {
  const inbox = await Inbox.create(t, '', { files: { 'a/a.toml': '', 'b.toml': '' } });
  const checked = async (args, env) => (await inbox.cli(['check', ...args], { env })).stdout;
  const env = { UKEBAKO_CONFIG: 'b.toml' };
  assert.match(await checked(['--config', 'a/a.toml'], env), /^a\/a.toml is valid/m);
  assert.match(await checked([], env), /^b.toml is valid/m);
  assert.match(await checked([], {}), /^ukebako.toml is valid/m);
  assert.equal((await inbox.cli(['check', '--config', 'absent.toml'])).status, 2);
});

test('check and serve report the faults of every file at once', async (t) => {
  const config =
    source('a', 'envelope', 'schemas = { x = "x.json" }\ntolerence = "1m"') +
    '[sources.b]\nprovider = "token"\nsecret = { env = "UKEBAKO_UNSET" }\n' +
    '[destinations.s]\nkind = "script"\nfrom = ["a"]\nfiles = ["Code.gs"]';
  const files = { 'x.json': '{\n"type": 1\n}', 'Code.gs': 'function doPost(e) {\n  ) \n}' };
  const inbox = await Inbox.create(t, config, { files });
  for (const command of ['check', 'serve']) {
    const { status, stderr } = await inbox.cli([command]);
    assert.equal(status, 2);
    assert.match(stderr, /^ukebako.toml:14: sources.a.tolerence: .*"tolerance"/m);
    assert.match(stderr, /^ukebako.toml:17: sources.b.secret: .*UKEBAKO_UNSET is not set/m);
    assert.match(stderr, /^x.json:2: /m);
    assert.match(stderr, /^Code.gs:2: /m);
  }
});

test('a service that scripts lack is a warning, which --strict does not let pass', async (t) => {
  const config = `${source('gas')}[destinations.s]\nkind = "script"\nfrom = "gas"\nfiles = "A.gs"`;
  const files = { 'A.gs': 'function doPost(e) {\n  DriveApp.getFiles();\n}' };
  const inbox = await Inbox.create(t, config, { files });
  const { status, stdout } = await inbox.cli(['check']);
  assert.equal(status, 0);
  assert.match(stdout, /^warning: A.gs:2: .*DriveApp/);
  assert.equal((await inbox.cli(['check', '--strict'])).status, 2);
});

test('secrets come from the environment and credentials, and schemas apply', async (t) => {
  const config =
    '[sources.t]\nprovider = "token"\nsecret = [{ env = "OLD" }, { credential = "new" }]\n' +
    source('e', 'envelope', 'schemas = { "drawing.*" = "d.json" }');
  const schema = '{"properties":{"data":{"required":["id"]}}}';
  const files = { 'creds/new': 'second\n', 'd.json': schema };
  const inbox = await Inbox.create(t, config, { files });
  await inbox.start({ env: { OLD: 'first', CREDENTIALS_DIRECTORY: inbox.path('creds') } });
  const statusWith = async (secret) =>
    (await inbox.post('t', token({}, { Authorization: `Bearer ${secret}` }))).status;
  assert.deepEqual(await Promise.all(['first', 'second', 'x'].map(statusWith)), [202, 202, 401]);

  await inbox.post('e', envelope());
  assert.equal(inbox.events().at(-1).note, 'The body does not fit d.json: /data/id is missing.');
  assert.equal((await inbox.cli(['events', 'list'])).status, 0, 'it needs no secret');
});

// Resolves to the exit status, and to each area's findings as text.
async function doctor(inbox) {
  const { status, stdout } = await inbox.cli(['doctor', '--json']);
  const report = { status };
  for (const { area, verdict, finding, remedy } of JSON.parse(stdout).findings) {
    assert.equal(remedy === null, verdict === 'ok', `${finding} needs a remedy`);
    report[area] = `${report[area] ?? ''}${verdict}: ${finding} ${remedy}\n`;
  }
  return report;
}

test('doctor finds nothing wrong with a starter, stopped or running', async (t) => {
  const inbox = await initialised(t);
  const stopped = await doctor(inbox);
  assert.equal(stopped.status, 0);
  assert.match(stopped.ports, /^ok: .* are free/);
  assert(!fs.existsSync(inbox.path('data')));

  await inbox.start();
  await inbox.cli(['send', 'github']);
  const { status, stdout } = await inbox.cli(['doctor']);
  assert.equal(status, 0);
  assert.match(stdout, /^ok +ports +The server answers/m);
  assert.match(stdout, /^ok +database +It is sound, and holds 1 event/m);
});

test('doctor names each problem with a remedy', async (t) => {
  const scripts = {
    'crlf.sh': '#!/bin/sh\r\n',
    'plain.sh': 'echo',
    'other.sh': '#!/usr/bin/env no-such-program\n',
  };
  const commands = Object.keys(scripts).map(
    (file, i) => `[destinations.d${i}]\nkind = "command"\nfrom = ["github"]\nrun = ["./${file}"]\n`,
  );
  const { cert, key } = selfSigned('localhost', { days: 3 });
  const inbox = await Inbox.serve(t, source('github'), { files: { ...scripts, cert, key } });
  await inbox.cli(['send', 'github']);
  await inbox.stop();
  const database = fs.openSync(inbox.path('data/ukebako.db'), 'r+');
  fs.writeSync(database, Buffer.alloc(8192, 0xff), 0, 8192, 8192);
  fs.closeSync(database);
  fs.chmodSync(inbox.path('data'), 0o755);
  fs.chmodSync(inbox.path('test.secret'), 0o644);
  await receiver(t, undefined, { port: inbox.adminPort });
  inbox.configure(
    `${source('github')}${commands.join('')}[retention]\nmin_free_space = "900000000GiB"`,
    { intake: 'tls_cert = "cert"\ntls_key = "key"\npublic_url = "https://hooks.example.com"' },
  );

  const report = await doctor(inbox);
  assert.equal(report.status, 1);
  assert.match(report.configuration, /^warning: .*chmod o-rwx .*test.secret[^\n]*\n$/);
  assert.match(report.permissions, /^warning: .*chmod o-rwx .*data/);
  assert.match(report.ports, /^problem: \[admin\] cannot listen .* in use/);
  assert.match(report.disk, /^problem: .*are being refused/);
  assert.match(report.database, /^problem: .*ukebako restore/);
  assert.match(report.certificates, /^warning: .*is not for hooks.example.com/);
  assert.match(report.certificates, /^warning: .*expires in 2 d/m);
  assert.match(report.commands, /Windows line ends.*\n.*chmod \+x.*\n.*"no-such-program"/);

  fs.rmSync(inbox.path('test.secret'));
  const withoutSecret = await doctor(inbox);
  assert.equal(withoutSecret.status, 2);
  assert.equal(withoutSecret.commands, report.commands);
});

test('doctor warns of data in memory, a swollen WAL and a stale backup', async (t) => {
  const inbox = await Inbox.create(t, `${source('github')}[backup]\ndir = "backups"`);
  const inMemory = fs.mkdtempSync('/dev/shm/ukebako-');
  t.after(() => fs.rmSync(inMemory, { recursive: true }));
  fs.symlinkSync(inMemory, inbox.path('memory'));
  assert.match((await doctor(inbox)).backups, /^warning: There is none in/);

  await inbox.start();
  await until(() => /Backed up to/.test(inbox.log));
  await inbox.stop();
  const fresh = await doctor(inbox);
  assert.match(fresh.backups, /^warning: No backup leaves this machine.*\n$/);
  assert.match(fresh.database, /^ok: /);

  const [backup] = fs.readdirSync(inbox.path('backups'));
  const lastYear = backup.replace(/\d{4}/, (year) => year - 1).replace('-02-29', '-02-28');
  fs.renameSync(inbox.path(`backups/${backup}`), inbox.path(`backups/${lastYear}`));
  inbox.write('data/ukebako.db-wal', '');
  fs.truncateSync(inbox.path('data/ukebako.db-wal'), 300 << 20);
  const stale = await doctor(inbox);
  assert.match(stale.backups, /^warning: The newest is 36\d d/);
  assert.match(stale.database, /^warning: The WAL has grown to 300 MiB/);

  inbox.write('ukebako.toml', inbox.read('ukebako.toml').replace('"data"', '"memory"'));
  assert.match((await doctor(inbox)).disk, /^warning: The data is in memory/m);
});
