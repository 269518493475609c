// Everyday changes without writing TOML: `add`, `reload` and `sources`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';

import { freePort, until } from './support/http.js';
import { Inbox, SECRET } from './support/inbox.js';
import { source } from './support/senders.js';

const files = (inbox) =>
  fs.readdirSync(inbox.dir).map((name) => (name === 'data' ? name : [name, inbox.read(name)]));

async function succeeds(inbox, command, input) {
  const { status, stdout, stderr } = await inbox.cli(command.split(' '), { input });
  assert.equal(status, 0, stderr);
  return stdout;
}

test('an added source takes its secret from standard input, and receives after a reload', async (t) => {
  const intake = 'public_url = "https://hooks.example.com"';
  const inbox = await Inbox.serve(t, `# my note\n${source('github')}`, { intake });
  const before = inbox.read('ukebako.toml');
  const said = await succeeds(inbox, 'add source pay --provider Stripe', `\uFEFF${SECRET}\r\n`);
  assert.match(said, /https:\/\/hooks\.example\.com\/webhooks\/pay\n/);
  assert(!said.includes(SECRET));
  assert.equal(inbox.read('pay.secret'), `${SECRET}\n`);
  assert.equal(fs.statSync(inbox.path('pay.secret')).mode & 0o777, 0o600);
  assert(inbox.read('ukebako.toml').startsWith(before));

  assert.match(await succeeds(inbox, 'reload'), /^Reloaded /m);
  await succeeds(inbox, 'send pay');
  assert.equal(inbox.events()[0].source, 'pay');
  assert.match(await succeeds(inbox, 'sources'), /^pay +stripe +https:.*\/webhooks\/pay$/m);
});

test('a source of every provider can be added', async (t) => {
  const inbox = await Inbox.create(t, '');
  const listed = JSON.parse(await succeeds(inbox, 'providers --json'));
  const names = (listed.providers ?? listed).map(({ name }) => name);
  assert(names.length > 25);
  for (const name of names) {
    assert.match(await succeeds(inbox, `add source ${name} --provider ${name}`), /new, random one/);
  }
  assert.match(await succeeds(inbox, 'check'), RegExp(`${names.length} sources`));
});

test('a destination of each kind can be added, and none claims work that it did not do', async (t) => {
  const inbox = await Inbox.serve(t, source('github'));
  const add = (kind, from, input) =>
    succeeds(inbox, `add destination ${kind} --kind ${kind} --from ${from}`, input);
  for (const kind of ['command', 'script', 'sheet']) await add(kind, 'github');
  await succeeds(inbox, 'reload');
  await succeeds(inbox, 'send github');
  await inbox.settled();
  assert.deepEqual(inbox.sql('SELECT destination, status FROM deliveries ORDER BY 1'), [
    { destination: 'command', status: 'failed' },
    { destination: 'script', status: 'succeeded' },
    { destination: 'sheet', status: 'succeeded' },
  ]);

  // These name other machines, so they are only checked, and never put in force.
  await inbox.stop();
  await add('http', 'github,ukebako');
  await add('chat', 'ukebako', 'https://hooks.slack.com/services/T0/B0/example');
  await add('gas', 'github', 'https://script.google.com/macros/s/example/exec');
  await add('nats', 'github');
  assert.match(await succeeds(inbox, 'check'), /7 destinations/);
  assert.doesNotMatch(inbox.read('ukebako.toml'), /hooks\.slack\.com/);
});

test('an addition that cannot work names its cause, and changes no file', async (t) => {
  const inbox = await Inbox.create(t, source('github'), { files: { 'taken.secret': 'mine' } });
  const before = files(inbox);
  for (const [command, cause, input] of [
    ['source github --provider github', /a source named github already/],
    ['source taken --provider github', /taken\.secret exists already/],
    ['source ../up --provider github', /name/],
    ['source pay --provider strip', /Did you mean "stripe"/],
    ['source bot --provider discord', /would have errors/, 'no public key'],
    ['destination app --kind http --from gitlab', /would have errors[^]*gitlab/],
    ['destination app --kind mail --from github', /Choose from command, http/],
    ['destination app --kind chat --from github', /needs its URL/],
  ]) {
    const { status, stderr } = await inbox.cli(['add', ...command.split(' ')], { input });
    assert.deepEqual([status, cause.test(stderr)], [2, true], `${command}: ${stderr}`);
    assert.deepEqual(files(inbox), before, command);
  }
});

test('an addition keeps the line ends of a file from Windows', async (t) => {
  const inbox = await Inbox.create(t, source('github'));
  inbox.write('ukebako.toml', inbox.read('ukebako.toml').trim().replaceAll('\n', '\r\n'));
  await succeeds(inbox, 'add source forms --provider token');
  assert.doesNotMatch(inbox.read('ukebako.toml'), /[^\r]\n/);
  assert.match(await succeeds(inbox, 'check'), /2 sources/);
});

test('reload prints the errors with status 2, or what needs a restart', async (t) => {
  const inbox = await Inbox.create(t, source('github'));
  const stopped = await inbox.cli(['reload']);
  assert.deepEqual([stopped.status, /No server is running/.test(stopped.stderr)], [1, true]);

  await inbox.start();
  inbox.configure(`${source('github')}\ntyps = ["push"]`);
  const refused = await inbox.cli(['reload']);
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /ukebako\.toml:\d+: .*typs[^]*old configuration stays/);
  await until(() => inbox.notices('config.faulty').length === 1);

  // Neither the admin port nor the old token could have carried this one.
  inbox.write('admin.token', 'a-new-token-for-tests-0123456789');
  inbox.adminPort = await freePort();
  inbox.configure(source('github'));
  assert.match(await succeeds(inbox, 'reload'), /change to admin\.listen needs a restart/);
  assert.equal((await inbox.api('/api/status', { token: inbox.read('admin.token') })).status, 200);
});

test('reload fails when it has to hold a destination', async (t) => {
  const script = '[destinations.log]\nkind = "script"\nfrom = ["github"]\nfiles = ["Code.gs"]';
  const inbox = await Inbox.create(t, source('github') + script);
  inbox.write('Code.gs', 'function doPost() {}');
  await inbox.start({ options: ['--fallback', 'copy.toml'] });
  inbox.write('Code.gs', 'function doPost( {');
  const { status, stderr } = await inbox.cli(['reload']);
  assert.equal(status, 2);
  assert.match(stderr, /Code\.gs:1[^]*events of log wait/);
});
