// Backups, restoring, retention and renaming, through the real executable.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

import { until } from './support/http.js';
import { Inbox } from './support/inbox.js';
import { envelope, github, source } from './support/senders.js';

const LOGGER = `[destinations.log]\nkind = "command"\nfrom = ["github"]
run = ["sh", "-c", "echo $UKEBAKO_EVENT_ID >> ran"]\n`;

const idsOf = (inbox) => inbox.events().map((event) => event.event_id);
const hasNotice = (inbox, type) =>
  inbox.sql(`SELECT 1 FROM webhook_events WHERE event_type = '${type}'`).length > 0;
const filesIn = (inbox, folder) => fs.readdirSync(inbox.path(folder)).sort();

async function succeeds(inbox, args) {
  const { status, stdout, stderr } = await inbox.cli(args);
  assert.equal(status, 0, stderr);
  return stdout;
}

test('a backup taken under load restores whole into an empty folder', async (t) => {
  const inbox = await Inbox.serve(t, source('github'));
  const acknowledged = [];
  const bodyOf = (id) => JSON.stringify({ id, padding: id.repeat(500) });
  let sending = true;
  const senders = [...'abcdefgh'].map(async (sender) => {
    for (let n = 0; sending; n++) {
      const id = `${sender}${n}`;
      assert.equal((await inbox.post('github', github(bodyOf(id), { id }))).status, 202);
      acknowledged.push(id);
    }
  });
  await until(() => acknowledged.length >= 200);
  const before = [...acknowledged];
  assert.match(await succeeds(inbox, ['backup', 'copy.db']), /Wrote and checked copy.db/);
  sending = false;
  await Promise.all(senders);
  assert(acknowledged.length > before.length);
  assert.equal(fs.statSync(inbox.path('copy.db')).mode & 0o777, 0o600);

  const fresh = await Inbox.create(t, source('github'));
  await succeeds(fresh, ['restore', inbox.path('copy.db')]);
  await fresh.start();
  const events = await fresh.settled();
  const rows = fresh.sql(`SELECT event_id AS id, CAST(body AS TEXT) AS body
                          FROM webhook_events JOIN payloads ON event = webhook_events.id`);
  assert.equal(rows.length, events.length);
  for (const { id, body } of rows) assert.equal(body, bodyOf(id));
  const restored = new Set(rows.map(({ id }) => id));
  assert.deepEqual(before.filter((id) => !restored.has(id)), []);
  assert.deepEqual(fresh.sql('SELECT sum(n) AS n FROM event_counts'), [{ n: events.length }]);
  assert.deepEqual(fresh.sql('PRAGMA auto_vacuum'), [{ auto_vacuum: 2 }]);
  assert.equal((await fresh.post('github', github(bodyOf('a0'), { id: 'a0' }))).status, 200);
});

test('restore keeps what it replaces, with the events that a crash left in the WAL', async (t) => {
  const inbox = await Inbox.serve(t, source('github'));
  await inbox.post('github', github({}, { id: 'early' }));
  await succeeds(inbox, ['backup', 'copy.db']);
  await inbox.post('github', github({}, { id: 'late' }));

  const whileServing = await inbox.cli(['restore', 'copy.db']);
  assert.equal(whileServing.status, 1);
  assert.match(whileServing.stderr, /needs the server stopped/);

  await inbox.kill();
  const [, replaced] = /kept as (.+)\.$/m.exec(await succeeds(inbox, ['restore', 'copy.db']));
  assert.deepEqual(idsOf(inbox), ['early']);
  await succeeds(inbox, ['restore', replaced]);
  assert.deepEqual(idsOf(inbox), ['early', 'late']);

  fs.writeFileSync(inbox.path('data/ukebako.db'), 'ruined');
  await succeeds(inbox, ['restore', 'copy.db']);
  await inbox.start();
  assert.deepEqual(idsOf(inbox), ['early']);
});

test('an unsound backup is not restored, and a backup overwrites nothing', async (t) => {
  const inbox = await Inbox.create(t, source('github'));
  assert.match((await inbox.cli(['backup', 'copy.db'])).stderr, /ukebako.db: No such file/);
  await inbox.start();
  await inbox.post('github', github({ text: 'x'.repeat(100_000) }, { id: 'kept' }));
  await inbox.stop();
  await succeeds(inbox, ['backup', 'copy.db']);
  const good = fs.readFileSync(inbox.path('copy.db'));

  assert.match((await inbox.cli(['backup', 'copy.db'])).stderr, /exists already/);
  assert.deepEqual(fs.readFileSync(inbox.path('copy.db')), good);
  assert.match((await inbox.cli(['backup', 'absent/copy.db'])).stderr, /absent: No such file/);

  inbox.write('empty.db', '');
  inbox.write('text.db', 'not a database\n'.repeat(100));
  inbox.write('cut.db', good.subarray(0, good.length - 20_000));
  inbox.write('holed.db', Buffer.from(good).fill(0, good.length - 20_000));
  inbox.write('newer.db', good);
  execFileSync('sqlite3', [inbox.path('newer.db'), 'PRAGMA user_version = 99']);
  execFileSync('sqlite3', [inbox.path('foreign.db'), 'CREATE TABLE t (a)']);
  const causes = {
    absent: /No such file/,
    empty: /is empty/,
    text: /not a database/,
    cut: /malformed/,
    holed: /damaged/,
    newer: /format version 99/,
    foreign: /not a database of ukebako/,
  };
  const files = filesIn(inbox, 'data');
  for (const [name, cause] of Object.entries(causes)) {
    const { status, stderr } = await inbox.cli(['restore', `${name}.db`]);
    assert.equal(status, 1, name);
    assert.match(stderr, cause);
  }
  assert.deepEqual(filesIn(inbox, 'data'), files);
  assert.deepEqual(idsOf(inbox), ['kept']);
});

test('a running server prunes, backs up, and tells of a backup that fails', async (t) => {
  const settings = (dir) =>
    `${source('envelope')}[retention]\nsucceeded = "1s"\n[backup]\ndir = "${dir}"\nevery = "1s"`;
  const inbox = await Inbox.serve(t, settings('backups'));
  const pruned = envelope({ event_id: 'pruned' });
  await inbox.post('envelope', pruned);
  await inbox.post('envelope', envelope({ event_id: 'quarantined', schema_version: 2 }));
  await until(() => idsOf(inbox).join() === 'quarantined');
  assert.equal((await inbox.post('envelope', pruned)).status, 200);
  await until(() => filesIn(inbox, 'backups').some((name) => /^ukebako-.*Z\.db$/.test(name)));

  inbox.configure(settings('test.secret/backups').replace('succeeded', '# succeeded'));
  await inbox.reload();
  await until(() => hasNotice(inbox, 'backup.failed'));
});

test('below the floor intake stops with a notice, and it recovers', async (t) => {
  const floor = (size) => `${source('github')}[retention]\nmin_free_space = "${size}"`;
  const inbox = await Inbox.serve(t, floor('900000000GiB'));
  assert.equal((await inbox.post('github', github())).status, 503);
  await until(() => hasNotice(inbox, 'storage.low'));
  assert.match((await inbox.cli(['backup', 'copy.db'])).stderr, /above the floor/);
  inbox.configure(floor('1MiB'));
  await inbox.reload();
  assert.equal((await inbox.post('github', github())).status, 202);
});

test('a renamed source keeps its events, its ids and its waiting deliveries', async (t) => {
  const inbox = await Inbox.serve(t, source('github') + LOGGER);
  await succeeds(inbox, ['pause', 'log']);
  const request = github({}, { id: 'first' });
  await inbox.post('github', request);
  await until(() => inbox.events()[0].processing_status === 'processing');

  const renamed = LOGGER.replace('"github"', '"code"');
  inbox.configure(source('code', 'github') + renamed);
  assert.match(await inbox.reload(), /source github is not in the configuration, but has 1 event/);
  inbox.configure(source('code', 'github', 'renamed_from = "github"') + renamed);
  assert.doesNotMatch(await inbox.reload(), /not in the configuration/);

  assert.equal((await inbox.post('code', request)).status, 200);
  await succeeds(inbox, ['resume', 'log']);
  assert.equal((await inbox.settled())[0].source, 'code');
  assert.equal(inbox.read('ran'), 'first\n');
});

const skip = process.getuid() !== 0 && 'only root can give files away';

test('commands run by root leave only files that the service can use', { skip }, async (t) => {
  const SERVICE = 65534;
  const inbox = await Inbox.create(t, '');
  fs.chmodSync(inbox.dir, 0o755);
  fs.rmSync(inbox.path('ukebako.toml'));
  fs.mkdirSync(inbox.path('data'), 0o700);
  fs.chownSync(inbox.path('data'), SERVICE, SERVICE);
  const access = (name) => {
    const { uid, gid, mode } = fs.statSync(inbox.path(name));
    return [uid, gid, mode & 0o777];
  };
  const assertAllOwned = () => {
    const strays = filesIn(inbox, 'data').filter((name) => access(`data/${name}`)[0] !== SERVICE);
    assert.deepEqual(strays, []);
  };

  await succeeds(inbox, ['init', '--data-dir', 'data']);
  assert.deepEqual(access('ukebako.toml'), [0, SERVICE, 0o640]);
  assert.deepEqual(access('github.secret'), [SERVICE, SERVICE, 0o600]);
  const text = inbox.read('ukebako.toml');
  inbox.write('ukebako.toml', text.replace('8470', inbox.port).replace('8471', inbox.adminPort));

  fs.chownSync(inbox.path('github.secret'), 0, 0);
  assert.match((await inbox.cli(['check'])).stderr, /github.secret: Permission denied/);
  fs.chownSync(inbox.path('github.secret'), SERVICE, SERVICE);

  await inbox.start();
  await succeeds(inbox, ['send', 'github']);
  await inbox.stop();
  for (const args of [['events', 'list'], ['doctor'], ['backup', 'copy.db']]) {
    await succeeds(inbox, args);
    assertAllOwned();
  }
  for (const name of filesIn(inbox, 'data')) fs.rmSync(inbox.path(`data/${name}`));
  await succeeds(inbox, ['restore', 'copy.db']);
  assertAllOwned();

  fs.chownSync(inbox.path('data/ukebako.db'), 0, 0);
  assert.match((await inbox.cli(['doctor'])).stdout, /^problem +permissions .*ukebako.db/m);
});
