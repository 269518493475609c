// Who did what: `by` in an event's history, and the audit log.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { accept, detail, fill } from './support/admin.js';
import { request, until } from './support/http.js';
import { envelope, github } from './support/senders.js';
import { as, editConfig, serveTeam, TOKENS } from './support/users.js';

// Oldest first, each as [by, action, count, details].
async function audit(inbox, query = '') {
  const { entries } = (await inbox.api(`/api/audit${query}`)).json;
  return entries.reverse().map(({ by, action, count, details }) => [by, action, count, details]);
}

// Only while the server is stopped.
const alter = (inbox, sql) => execFileSync('sqlite3', [inbox.path('data/ukebako.db'), sql]);

const POST = { method: 'POST' };

test('actions are recorded with their user, and what fails or changes nothing is not', async (t) => {
  const inbox = await serveTeam(t);
  const { failed, unwanted } = await fill(inbox);
  const oncall = as(inbox, 'oncall');
  await oncall('/api/destinations/deploy/pause', POST);
  await oncall(`/api/events/${failed}/retry`, { json: { destination: 'deploy' } });
  await inbox.cli(['cancel', `${failed}`]);
  await inbox.cli(['resume', 'deploy']);
  await oncall(`/api/events/${unwanted}`, { method: 'DELETE' });
  await oncall('/api/sources/plain/test', { json: {} });

  await oncall(`/api/events/${unwanted}`, { method: 'DELETE' });
  await oncall('/api/destinations/none/pause', POST);
  await oncall('/api/sources/plain/test', { json: { dry_run: true } });
  await oncall('/api/bulk', { json: { action: 'delete', q: 'type:*', dry_run: true } });
  await oncall('/api/export', { method: 'HEAD' });
  await as(inbox, 'auditor')(`/api/events/${failed}/retry`, POST);

  assert.deepEqual(await audit(inbox), [
    ['oncall', 'pause', null, { destination: 'deploy' }],
    ['oncall', 'retry', 1, { destination: 'deploy', event: `${failed}` }],
    ['admin', 'cancel', 1, { event: `${failed}` }],
    ['admin', 'resume', null, { destination: 'deploy' }],
    ['oncall', 'delete', 1, { event: `${unwanted}` }],
    ['oncall', 'test-event', null, { source: 'plain' }],
  ]);
  assert.deepEqual((await detail(inbox, failed)).history.map((it) => it.by), ['oncall', 'admin']);
  assert.match((await inbox.cli(['events', 'show', `${failed}`])).stdout, /deploy, by oncall/);
});

test('a correction is by the sender', async (t) => {
  const inbox = await serveTeam(t);
  const id = await accept(inbox, 'drawings', envelope({ event_id: 'e', schema_version: 2 }));
  await inbox.post('drawings', envelope({ event_id: 'e' }));
  const [{ action, by }] = (await detail(inbox, id)).history;
  assert.deepEqual([action, by], ['correct', 'sender']);
});

test('a bulk job keeps its user over a restart, and its query stays out of the log', async (t) => {
  const inbox = await serveTeam(t);
  const ping = (n) => github({ n, mail: 'customer@example.com' }, { type: 'ping' });
  await Promise.all(Array.from({ length: 250 }, (_, n) => inbox.post('github', ping(n))));
  await inbox.settled();
  // The job cannot get past its first batch.
  await inbox.stop();
  alter(
    inbox,
    `CREATE TRIGGER stall BEFORE UPDATE ON bulk_jobs WHEN old.reached NOT NULL
     BEGIN SELECT raise(ABORT, 'stalled'); END`,
  );
  await inbox.start();
  const job = { action: 'replay', q: 'customer@example.com' };
  const { selection } = (await inbox.api('/api/bulk', { json: { ...job, dry_run: true } })).json;
  await as(inbox, 'oncall')('/api/bulk', { json: { ...job, selection } });
  await until(() => inbox.log.includes('stalled'));
  await inbox.kill();
  assert.equal(inbox.sql('SELECT * FROM history').length, 100);
  alter(inbox, 'DROP TRIGGER stall');
  await inbox.start();
  await until(async () => (await inbox.api('/api/bulk/1')).json.state === 'done');
  await inbox.api('/api/bulk', { json: { ...job, selection } });
  await inbox.api('/api/bulk/1', { method: 'DELETE' });

  assert.deepEqual(inbox.sql('SELECT done_by, count(*) AS n FROM history GROUP BY 1'), [
    { done_by: 'oncall', n: 250 },
  ]);
  assert.deepEqual(await audit(inbox), [['oncall', 'replay', 0, { job: '1' }]]); // none is wanted
  await inbox.cli(['delete', '--query', job.q]);
  assert.deepEqual((await audit(inbox)).at(-1), ['admin', 'delete', 250, { job: '2' }]);
  assert.doesNotMatch(JSON.stringify(inbox.sql('SELECT * FROM audit_log')), /customer/);
});

test('edits, imports and exports are counted, with no cell, body or query', async (t) => {
  const inbox = await serveTeam(t);
  const support = as(inbox, 'support');
  const log = '/api/sheets/enquiries/log';
  await support(`${log}.csv`, { method: 'PUT', body: 'name\nprivate-1\nprivate-2\n' });
  const [row] = (await support(`${log}/view`)).json.rows;
  const set = [{ row: row.id, column: 1, from: 'private-1', to: 'private-3' }];
  await support(`${log}/edits`, { json: { set, add: [{ texts: ['a'] }, { texts: ['b'] }] } });
  const stale = { set: [{ ...set[0], to: 'private-4' }] };
  assert.equal((await support(`${log}/edits`, { json: stale })).status, 409);
  await support(`${log}/preview`, { method: 'POST', body: 'a\n' });
  await support('/api/sheets/-/-.csv?book=enquiries&sheet=log');
  await inbox.cli(['sheets', 'export', 'enquiries', 'log']);
  await support('/api/sheets/enquiries.xlsx');
  await support(`${log}/restore`, POST);
  await support(`${log}/rename`, { json: { name: 'old' } });
  await support('/api/sheets/enquiries/old', { method: 'DELETE' });
  await as(inbox, 'auditor')('/api/export?format=csv&q=first-customer');
  await inbox.cli(['events', 'export', '--query', 'first-customer']);

  const sheet = { book: 'enquiries', sheet: 'log' };
  assert.deepEqual(await audit(inbox), [
    ['support', 'sheet.import', 3, sheet],
    ['support', 'sheet.edit', 3, { ...sheet, cells_set: '1', rows_added: '2' }],
    ['support', 'sheet.export', 5, { ...sheet, format: 'csv' }],
    ['admin', 'sheet.export', 5, sheet],
    ['support', 'sheet.export', 5, { book: 'enquiries', format: 'xlsx' }],
    ['support', 'sheet.restore', 2, sheet],
    ['support', 'sheet.rename', null, { ...sheet, new_name: 'old' }],
    ['support', 'sheet.delete', 2, { ...sheet, sheet: 'old' }],
    ['auditor', 'export', 1, { format: 'csv' }],
    ['admin', 'export', 1, {}],
  ]);
});

test('sign-ins and reloads are recorded, and a stranger costs no write', async (t) => {
  const inbox = await serveTeam(t);
  const signIn = (json) =>
    request(`${inbox.adminUrl}/api/session`, { ...POST, body: JSON.stringify(json) });
  for (const json of [{ token: 'wrong' }, { code: 'wrong' }, {}]) await signIn(json);
  await request(`${inbox.adminUrl}/`);
  assert.deepEqual(await audit(inbox), []);

  await signIn({ token: TOKENS.viewer });
  const { stdout } = await inbox.cli(['login', '--user', 'support']);
  await signIn({ code: stdout.trim().split('code=')[1] });
  await inbox.reload();
  editConfig(inbox, 'role = "admin"', 'role = "owner"');
  await inbox.cli(['reload']);
  assert.deepEqual(await audit(inbox), [
    ['viewer', 'sign-in', null, { address: '127.0.0.1', with: 'token' }],
    ['admin', 'link', null, { user: 'support' }],
    ['support', 'sign-in', null, { address: '127.0.0.1', with: 'link' }],
    ['system', 'reload', null, {}],
    ['admin', 'reload', null, { result: 'refused' }],
  ]);
});

test('a change whose entry cannot be written is not made, but signing in works', async (t) => {
  const inbox = await serveTeam(t);
  await inbox.stop();
  alter(inbox, `CREATE TRIGGER broken BEFORE INSERT ON audit_log BEGIN SELECT raise(ABORT, 'no'); END`);
  await inbox.start();
  const tables = ['webhook_events', 'history', 'sheet_rows', 'sheets'];
  const state = () => tables.map((table) => inbox.sql(`SELECT * FROM ${table}`));
  const before = state();
  for (const [route, options] of [
    ['events/1', { method: 'DELETE' }],
    ['events/1/replay', POST],
    ['bulk', { json: { action: 'delete', q: 'type:*' } }],
    ['destinations/deploy/pause', POST],
    ['sheets/enquiries/log/edits', { json: { add: [{ texts: ['a'] }] } }],
    ['sheets/enquiries/new.csv', { method: 'PUT', body: 'a\n' }],
    ['sheets/enquiries/log', { method: 'DELETE' }],
  ]) {
    assert.equal((await inbox.api(`/api/${route}`, options)).status, 503, route);
  }
  assert.deepEqual(state(), before);
  assert.equal((await inbox.api('/api/status')).json.stalled, 0);
  assert.equal((await inbox.api('/api/session', { json: { token: TOKENS.oncall } })).status, 200);
  await until(() => /audit log lacks this: sign-in by oncall/.test(inbox.log));
});

test('the log is filtered and paged, is read with no server, and expires by itself', async (t) => {
  const inbox = await serveTeam(t);
  for (const name of ['oncall', 'admin', 'oncall']) {
    await as(inbox, name)('/api/destinations/deploy/pause', POST);
  }
  await as(inbox, 'oncall')('/api/events/1/replay', POST);
  const page = async (query) => {
    const { entries, next_cursor } = (await inbox.api(`/api/audit?${query}`)).json;
    return [entries.map((entry) => entry.id), next_cursor];
  };
  assert.deepEqual(await page('by=oncall&limit=2'), [[4, 3], '3']);
  assert.deepEqual(await page('by=Oncall&limit=1&cursor=3'), [[1], null]);
  assert.deepEqual(await page('action=replay&by='), [[4], null]);
  assert.equal((await inbox.api('/api/audit?limit=0')).status, 400);

  const { json } = await inbox.api('/api/audit');
  await inbox.stop();
  assert.deepEqual(JSON.parse((await inbox.cli(['audit', '--json'])).stdout), json);
  const { stdout, stderr } = await inbox.cli(['audit', '--by', 'oncall', '--limit', '1']);
  assert.match(stdout, /^TIME +BY +ACTION +COUNT +DETAILS\n.* oncall +replay +1 +event: 1\n$/);
  assert.match(stderr, /--cursor 4/);

  alter(inbox, 'UPDATE audit_log SET at = at - 3 * 86400000 WHERE id < 3');
  inbox.write('ukebako.toml', `${inbox.read('ukebako.toml')}\n[retention]\naudit = "2d"\n`);
  await inbox.start();
  await until(async () => (await page(''))[0].length === 2);
  assert.equal(inbox.events().length, 1);
});
