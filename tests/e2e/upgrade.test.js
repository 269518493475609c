// A database and a configuration made by the first release open whole, and go on working.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, before, test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import {
  answer,
  createInbox,
  drawing,
  fixture,
  messages,
  numberOf,
  post,
  shown,
} from '../upgrade/scene.js';
import { receiver } from './support/http.js';
import { Inbox } from './support/inbox.js';
import { github } from './support/senders.js';

const DATABASE = gunzipSync(fs.readFileSync(fixture('ukebako.db.gz')));

let app, inbox;
before(async () => {
  app = await receiver(null);
  inbox = await createInbox(null, app, { files: { 'data/ukebako.db': DATABASE } });
  await inbox.start();
});
after(() => {
  app.close();
  return inbox.close();
});

const statusOf = (id) => inbox.events().find((event) => event.event_id === id).processing_status;

// `now` without the fields that `then` lacks, since a later release may add some.
function inShapeOf(then, now) {
  if (Array.isArray(then) && Array.isArray(now)) return now.map((v, i) => inShapeOf(then[i], v));
  if (!then || !now || typeof then !== 'object') return now;
  return Object.fromEntries(Object.keys(then).map((key) => [key, inShapeOf(then[key], now[key])]));
}

// Without comments and spacing. The order of columns counts, since inserts may go by it.
function structureOf(database) {
  const tidy = (sql) =>
    sql
      .replace(/--.*|"/g, '')
      .replace(/\s+/g, ' ')
      .replace(/ ?([(),]) ?/g, '$1');
  return database
    .sql('SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name')
    .map(({ sql }) => tidy(sql));
}

test('the configuration passes its check without a warning', async () => {
  const { status, stderr } = await inbox.cli(['check', '--strict']);
  assert.equal(status, 0, stderr);
});

test('it has the tables, columns, indexes and triggers of a new database', async (t) => {
  const fresh = await Inbox.serve(t, '');
  assert.deepEqual(structureOf(inbox), structureOf(fresh));
  assert.deepEqual(inbox.sql('PRAGMA user_version'), fresh.sql('PRAGMA user_version'));
  assert.deepEqual(inbox.sql('PRAGMA integrity_check'), [{ integrity_check: 'ok' }]);
  assert.deepEqual(inbox.sql('PRAGMA foreign_key_check'), []);
});

test('events, bodies, attempts, history and sheets are shown as the release showed them', async () => {
  for (const [route, then] of JSON.parse(fs.readFileSync(fixture('shown.json')))) {
    // A wait is cut to its length if the clock is behind that of the fixture.
    for (const delivery of then.deliveries ?? []) delete delivery.due_at;
    for (const entry of then.history ?? []) entry.by = entry.action === 'correct' ? 'sender' : 'admin';
    assert.deepEqual(inShapeOf(then, await shown(inbox, route)), then, route);
  }
});

test('the ids of kept and deleted events are still duplicates', async () => {
  const count = inbox.events().length;
  for (const id of ['failed', 'deleted']) {
    assert.equal((await inbox.post('github', github({ id }, { id }))).text, 'duplicate');
  }
  await inbox.post('line', messages('一', 'four'));
  assert.equal((await inbox.post('form', answer('Ann'))).text, 'Answer 1');
  assert.equal(inbox.events().length, count);
});

test('what waited is delivered in order, under its message id', async () => {
  const [waiting] = (await shown(inbox, `/api/events/${numberOf(inbox, 'B1')}`)).deliveries;
  assert.equal(app.requests.length, 0);
  await inbox.post('line', messages('five'));
  for (const name of ['app', 'messages']) await post(inbox, `/api/destinations/${name}/resume`);
  await inbox.settled();

  assert.deepEqual(
    app.requests.map(({ json }) => json.event_id),
    ['B1', 'B2', 'B3', 'B4'],
  );
  assert.equal(app.requests[0].headers['webhook-id'], waiting.message_id);
  const csv = await shown(inbox, `/api/sheets/messages/${encodeURIComponent('受信')}.csv`);
  assert.deepEqual(csv.match(/[^,\s]+(?=,)/g), ['Id', '一', "'=2", 'three', 'four', 'five']);
});

test("a lane's guard still skips an older sequence", async () => {
  await inbox.post('drawings', drawing('A', 4));
  await inbox.settled();
  const { deliveries } = await shown(inbox, `/api/events/${numberOf(inbox, 'A4')}`);
  assert.equal(deliveries[0].reason, 'stale');
});

test('a script reads its values, and appends below its rows', async () => {
  assert.equal((await inbox.post('form', answer('Cy'))).text, 'Answer 3');
  assert.match(await shown(inbox, '/api/sheets/count/Answers.csv'), /1,Ann,.*\s+2,Ben,.*\s+3,Cy,/);
});

test('a failed event can be retried, and a quarantined one corrected', async () => {
  inbox.write('mended', '');
  await post(inbox, `/api/events/${numberOf(inbox, 'failed')}/retry`);
  assert.equal((await inbox.post('drawings', drawing('Q', 1))).status, 202);
  await inbox.settled();
  assert.deepEqual(['failed', 'Q1'].map(statusOf), ['succeeded', 'succeeded']);
});
