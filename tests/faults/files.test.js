// The database's files are deleted, emptied or damaged by something else.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { request, until } from '../e2e/support/http.js';
import { Inbox } from '../e2e/support/inbox.js';
import { github, source } from '../e2e/support/senders.js';

const post = async (inbox) => (await inbox.post('github', github({}))).status;
const health = async (inbox) => (await request(`${inbox.url}/healthz`)).status;

for (const name of ['ukebako.db', 'ukebako.db-wal']) {
  test(`nothing is acknowledged once ${name} has been deleted`, async (t) => {
    const inbox = await Inbox.serve(t, source('github'));
    assert.equal(await post(inbox), 202);
    fs.rmSync(inbox.path(`data/${name}`));
    assert.deepEqual([await post(inbox), await health(inbox)], [503, 503]);
    await until(() => /was deleted, moved or replaced/.test(inbox.log), 'the cause in the log');
  });
}

test('an emptied database is not silently replaced, and its WAL stays', async (t) => {
  const inbox = await Inbox.serve(t, source('github'));
  assert.equal(await post(inbox), 202);
  await inbox.kill();
  fs.truncateSync(inbox.path('data/ukebako.db'));
  const { status, stderr } = await inbox.cli(['serve']);
  assert.equal(status, 1);
  assert.match(stderr, /is missing or empty, but .*-wal shows that it held data/);
  assert(fs.statSync(inbox.path('data/ukebako.db-wal')).size > 0);
});

test('/healthz fails while damage keeps events from being stored', async (t) => {
  const inbox = await Inbox.serve(t, source('github'));
  const [{ page, size }] = inbox.sql(
    `SELECT rootpage AS page, page_size AS size FROM sqlite_schema, pragma_page_size
     WHERE name = 'payloads'`,
  );
  await inbox.stop();
  const file = fs.openSync(inbox.path('data/ukebako.db'), 'r+');
  fs.writeSync(file, Buffer.alloc(size), 0, size, (page - 1) * size);
  fs.closeSync(file);
  await inbox.start();
  assert.deepEqual([await post(inbox), await health(inbox), await health(inbox)], [503, 503, 503]);
});
