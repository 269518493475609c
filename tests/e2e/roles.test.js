// Every operation against every role. tests/unit/admin/routes_test.cpp holds the description,
// which lists them, against the server's table of routes.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { fill } from './support/admin.js';
import { request } from './support/http.js';
import { token } from './support/senders.js';
import { as, serveTeam, TOKENS } from './support/users.js';

const FOR_ANYONE = ['GET /healthz', 'POST /api/session'];
const FOR_EVERY_USER = ['GET /api/status', 'GET /api/sheets', 'DELETE /api/session'];

const viewerMay = (operation) =>
  FOR_EVERY_USER.includes(operation) ||
  (operation.startsWith('GET ') && operation !== 'GET /api/audit');

const MAY = {
  viewer: viewerMay,
  auditor: viewerMay,
  support: (operation, book) =>
    FOR_EVERY_USER.includes(operation) ||
    (operation.includes(' /api/sheets/{book}') && book === 'enquiries'),
  oncall: () => true,
  admin: () => true,
};

test('each operation is open to just the roles that it is meant for', async (t) => {
  const inbox = await serveTeam(t);
  await fill(inbox);
  const { paths } = (await inbox.api('/api/openapi.json')).json;
  const calls = Object.entries(paths)
    .flatMap(([path, methods]) => Object.keys(methods).map((it) => [it.toUpperCase(), path]))
    .filter((call) => !FOR_ANYONE.includes(call.join(' ')))
    .flatMap(([method, path]) => {
      const to = (book) => path.replace('{book}', book).replace(/\{\w+\}/g, '1');
      const targets = [
        ['enquiries', to('enquiries')],
        ['payroll', to('payroll')],
        ['payroll', `${to('enquiries')}?book=payroll`],
      ];
      const operation = `${method} ${path}`;
      return targets.map(([book, target]) => ({ operation, method, book, target }));
    });
  assert(calls.length > 100);
  const before = inbox.events();

  for (const { operation, method, target } of calls) {
    assert.equal((await request(inbox.adminUrl + target, { method })).status, 401, operation);
    const headers = { authorization: `Bearer ${TOKENS.admin}` };
    assert.equal((await request(inbox.url + target, { method, headers })).status, 404, operation);
  }
  assert.equal((await request(`${inbox.url}/`)).status, 404);
  assert.deepEqual(inbox.sql('SELECT * FROM audit_log'), []);

  for (const [name, may] of Object.entries(MAY)) {
    if (name === 'oncall') assert.deepEqual(inbox.events(), before);
    for (const { operation, method, book, target } of calls) {
      const { status, text } = await as(inbox, name)(target, { method });
      const expected = may(operation, book) ? [200, 400, 404, 409] : [403];
      assert(expected.includes(status), `${name}: ${method} ${target}: ${status} ${text}`);
    }
  }
});

test('a sheets user edits, uploads, renames, restores and deletes in their books', async (t) => {
  const inbox = await serveTeam(t);
  const support = as(inbox, 'support');
  const succeeds = async (route, options) => {
    const reply = await support(`/api/sheets/enquiries/${route}`, options);
    assert.equal(reply.status, 200, reply.text);
    return reply.json;
  };
  const [row] = (await succeeds('log/view')).rows;
  const json = { delete: [{ row: row.id, from: row.texts }] };
  await succeeds('log/edits', { json: (await succeeds('log/edits', { json })).undo });
  const [back] = (await inbox.api('/api/sheets/enquiries/log/view')).json.rows;
  assert.deepEqual([back.texts, back.event], [row.texts, 1]);

  await succeeds('log.csv', { method: 'PUT', body: 'a\n1\n2\n' });
  assert.equal((await succeeds('log/restore', { method: 'POST' })).rows, 2);
  await succeeds('log/rename', { json: { name: 'old' } });
  await succeeds('old', { method: 'DELETE' });
});

test('a sheets user learns nothing of events, settings or other books', async (t) => {
  const inbox = await serveTeam(t);
  const support = as(inbox, 'support');
  const status = async () => (await support('/api/status')).json;
  const before = await status();
  assert.deepEqual(Object.keys(before), ['version', 'user', 'role', 'books', 'time_zone', 'revision']);
  await fill(inbox);
  await inbox.api('/api/sheets/payroll/log.csv', { method: 'PUT', body: 'a\n1\n2\n3\n4\n' });
  assert.deepEqual(await status(), before);
  await inbox.post('plain', token({ name: 'second-customer' }));
  await inbox.settled();
  assert.notEqual((await status()).revision, before.revision);

  for (const ending of ['rows', 'view']) {
    const route = `/api/sheets/enquiries/log/${ending}`;
    assert.equal((await inbox.api(route)).json.rows[0].event, 1);
    assert.deepEqual((await support(route)).json.rows.map((row) => row.event), [null, null]);
    assert.equal((await support(`${route}?event=1`)).status, 403);
  }

  const theirs = (await inbox.api('/api/sheets/payroll/log/view')).json;
  const mine = (await support(`/api/sheets/enquiries/log/view?view=${theirs.view}`)).json;
  assert.deepEqual([theirs.matches, mine.matches], [5, 2]);

  assert.match((await inbox.api('/api/sheets/enquiries/none/rows')).text, /payroll/);
  for (const route of ['', '/enquiries/none/rows', '/unused/none.csv', '/unused.xlsx']) {
    const { text } = await support(`/api/sheets${route}`);
    assert.match(text, /enquiries/);
    assert.doesNotMatch(text, /payroll/);
  }
  const preview = { method: 'POST', body: 'a\n1\n' };
  assert.match((await inbox.api('/api/sheets/unused/new/preview', preview)).text, /No destination/);
  assert.deepEqual((await support('/api/sheets/unused/new/preview', preview)).json.warnings, []);
});
