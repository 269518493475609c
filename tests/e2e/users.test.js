// Named users: their configuration, their sessions, and adding and removing them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { configuration } from './support/admin.js';
import { request } from './support/http.js';
import { Inbox } from './support/inbox.js';
import { as, editConfig, serveTeam, TOKEN_FILES, TOKENS, user } from './support/users.js';

async function linkCode(inbox, name) {
  const { stdout, stderr, status } = await inbox.cli(['login', '--user', name]);
  assert.equal(status, 0, stderr);
  return stdout.trim().split('code=')[1];
}

const signIn = (inbox, json) =>
  request(`${inbox.adminUrl}/api/session`, { method: 'POST', body: JSON.stringify(json) });

// Resolves to a function that tells whose session it is now.
async function session(inbox, name) {
  const { headers } = await signIn(inbox, { code: await linkCode(inbox, name) });
  const cookie = headers['set-cookie'][0].split(';')[0];
  return async () => {
    const { json } = await request(`${inbox.adminUrl}/api/status`, { headers: { cookie } });
    return json.error?.code ?? `${json.user} ${json.role}`;
  };
}

test('a reload applies a removal, a new token and a new role to open sessions', async (t) => {
  const inbox = await serveTeam(t);
  const sessions = [];
  for (const name of Object.keys(TOKENS)) sessions.push(await session(inbox, name));
  const who = () => Promise.all(sessions.map((tell) => tell()));
  const fixed = ['admin admin', 'viewer viewer'];
  assert.deepEqual(await who(), [...fixed, 'oncall admin', 'auditor viewer', 'support sheets']);
  const code = await linkCode(inbox, 'auditor');
  const original = inbox.read('ukebako.toml');

  editConfig(inbox, user('oncall', 'admin'), user('oncall', 'viewer'));
  editConfig(inbox, user('auditor', 'viewer'), '');
  inbox.write('support.token', 'a-new-token-for-support-0123456789');
  await inbox.reload();
  assert.deepEqual(await who(), [...fixed, 'oncall viewer', 'session_ended', 'session_ended']);
  assert.equal((await as(inbox, 'auditor')('/api/status')).status, 401);

  inbox.write('ukebako.toml', original);
  await inbox.reload();
  assert.equal((await signIn(inbox, { code })).status, 401);
  await inbox.kill();
  await inbox.start();
  assert.deepEqual(await who(), [...fixed, 'oncall admin', 'session_ended', 'session_ended']);
});

test('only `admin` makes links for others', async (t) => {
  const inbox = await serveTeam(t);
  const link = (json) => as(inbox, 'oncall')('/api/session/links', { json });
  assert.equal((await link({ user: 'admin' })).status, 403);
  await signIn(inbox, { code: (await link({})).json.url.split('code=')[1] });
  assert.equal((await inbox.api('/api/audit?action=sign-in')).json.entries[0].by, 'oncall');

  const { status, stderr } = await inbox.cli(['login', '--user', 'Oncall']);
  assert.equal(status, 1);
  assert.match(stderr, /no user .Oncall.*auditor, oncall, support/);
});

test('mistakes in a user are errors that name the cause', async (t) => {
  const files = { ...TOKEN_FILES, 'twin.token': TOKENS.oncall, 'root.token': TOKENS.admin };
  const inbox = await Inbox.create(t, '', { files });
  for (const [table, cause] of [
    [user('oncall', 'admin') + user('twin', 'viewer'), /twin\.token: .*same token .* oncall/],
    [user('root', 'viewer'), /same token .* admin/],
    [user('viewer', 'admin'), /cannot name a user/],
    [user('oncall', 'admin') + user('support', 'viewer').replace('support', 'Oncall'), /letter case/],
    [user('oncall', 'admin').replace('oncall', '"on call"'), /cannot be a name/],
    [user('oncall', 'owner'), /role: .*sheets, viewer, admin/],
    [user('support', 'sheets'), /books/],
    [user('support', 'sheets', 'books = []'), /must not be empty/],
    [user('support', 'viewer', 'books = ["enquiries"]'), /would see everything/],
    [user('oncall', 'admin', 'rol = "x"'), /rol/],
    ['[admin.users.oncall]\nrole = "admin"', /token/],
    ['[admin.users.oncall]\ntoken = { file = "oncall.token" }', /role/],
  ]) {
    inbox.configure(configuration() + table);
    const { status, stdout, stderr } = await inbox.cli(['check']);
    assert.equal(status, 2, table);
    assert.match(stdout + stderr, cause);
    assert(!(stdout + stderr).includes(TOKENS.oncall));
  }
});

test('with only named users, the commands act as `admin` with a generated token', async (t) => {
  const inbox = await Inbox.create(t, configuration() + user('oncall', 'admin'), {
    files: TOKEN_FILES,
  });
  editConfig(inbox, 'token = { file = "admin.token" }', '');
  await inbox.start();
  assert.equal((await inbox.api('/api/status')).status, 401);
  fs.rmSync(inbox.path('oncall.token')); // No command needs to read it.
  assert.equal((await inbox.cli(['pause', 'deploy'])).status, 0);
  assert.equal(await (await session(inbox, 'oncall'))(), 'oncall admin');
  assert.equal((await as(inbox, 'oncall')('/api/audit?action=pause')).json.entries[0].by, 'admin');
});

test('the recipes for adding a teammate, replacing their token and removing them', async (t) => {
  const inbox = await serveTeam(t);
  const reload = async () => assert.equal((await inbox.cli(['reload'])).status, 0);
  const before = inbox.read('ukebako.toml');
  const add = 'add user sales --role sheets --books'.split(' ');
  const { stdout, stderr } = await inbox.cli([...add, 'enquiries, 問い合わせ "2"']);
  assert.match(stdout, /ukebako reload[^]*ukebako login --user sales/, stderr);
  assert.equal(stdout.match(/No destination uses the book .*/g).length, 1);
  assert.match(stdout, /No destination uses the book "問い合わせ/);
  const token = inbox.read('sales.token').trim();
  assert(!stdout.includes(token));
  assert.equal(fs.statSync(inbox.path('sales.token')).mode & 0o777, 0o600);
  assert.match((await inbox.cli(['login', '--user', 'sales'])).stderr, /ukebako reload/);
  await reload();
  const { books } = (await inbox.api('/api/status', { token })).json;
  assert.deepEqual(books, ['enquiries', '問い合わせ "2"']);
  const first = await session(inbox, 'sales');
  assert.equal(await first(), 'sales sheets');

  inbox.write('sales.token', (await inbox.cli(['secret'])).stdout);
  await reload();
  const second = await session(inbox, 'sales');
  assert.deepEqual([await first(), await second()], ['session_ended', 'sales sheets']);

  inbox.write('ukebako.toml', before);
  await reload();
  assert.equal(await second(), 'session_ended');
  const { entries } = (await inbox.api('/api/audit?action=reload')).json;
  assert.deepEqual(
    entries.map((entry) => entry.details),
    [{ users_removed: 'sales' }, {}, { users_added: 'sales' }],
  );
});

test('`add user` refuses what would be wrong, and leaves nothing behind', async (t) => {
  const config = configuration() + user('oncall', 'admin');
  const inbox = await Inbox.create(t, config, { files: TOKEN_FILES });
  const state = () => [inbox.read('ukebako.toml'), fs.readdirSync(inbox.dir)];
  const before = state();
  for (const [words, cause] of [
    ['oncall --role admin', /already/],
    ['admin --role admin', /already/],
    ['system --role admin', /cannot name a user/],
    ['support --role viewer', /support\.token exists already/],
    ['sales --role owner', /admin, viewer or sheets/],
    ['sales --role sheets', /--books/],
    ['sales --role viewer --books a', /--role sheets/],
    ['sales --role sheets --books a,,b', /books/],
  ]) {
    const { status, stderr } = await inbox.cli(['add', 'user', ...words.split(' ')]);
    assert.equal(status, 2, words);
    assert.match(stderr, cause);
    assert.deepEqual(state(), before);
  }
});
