// Erasing a customer. The tests search the raw bytes of the files while the server runs.
/* global PropertiesService, SpreadsheetApp, UrlFetchApp */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { gunzipSync } from 'node:zlib';

import { createInbox, fixture } from '../upgrade/scene.js';
import { accept, detail, SETTINGS, VIEWER_TOKEN } from './support/admin.js';
import { receiver, until } from './support/http.js';
import { Inbox, ROOT } from './support/inbox.js';
import { signed } from './support/providers.js';
import { csvPath, evaluator, lines, upload } from './support/scripts.js';
import { envelope, github, source, token } from './support/senders.js';
import { edit, sheetPath, view } from './support/sheets.js';

const HANAKO = 'hanako@example.com';
const ADDRESS = '3-1-4 Kagurazaka'; // hers too, but in no query

const ORDERS = `${source('github')}
[destinations.orders]
kind = "sheet"
from = ["github"]
book = "shop"
sheet = "orders"
columns = [["Email", "/email"], ["Note", "/note"]]
`;

const order = (inbox, email, note = '', options = {}) =>
  accept(inbox, 'github', github({ email, note }, options));

const bytesOf = (inbox) =>
  Buffer.concat(['', '-wal'].map((end) => fs.readFileSync(inbox.path(`data/ukebako.db${end}`))));

function assertHeld(inbox, ...texts) {
  for (const text of texts) assert(bytesOf(inbox).includes(text), `${text} was never there`);
}

function assertGone(inbox, ...texts) {
  for (const text of texts) {
    assert(!bytesOf(inbox).includes(text), `${text} is still in the files`);
    assert(!inbox.log.includes(text), `${text} is in the log`);
  }
  assert.deepEqual(inbox.sql('PRAGMA integrity_check'), [{ integrity_check: 'ok' }]);
}

async function erase(inbox, query, ...options) {
  const { status, stdout, stderr } = await inbox.cli(['erase', '--query', query, ...options]);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

const start = async (inbox, q) =>
  (await inbox.api('/api/bulk', { json: { action: 'erase', q } })).json.job;

const jobOf = async (inbox, id) => (await inbox.api(`/api/bulk/${id}`)).json;

const ended = (inbox, id) =>
  until(async () => {
    const job = await jobOf(inbox, id);
    return job.state !== 'running' && job;
  });

async function deleteRow(inbox, book, sheet, number) {
  const { id, texts } = (await view(inbox, book, sheet)).rows.find((it) => it.number === number);
  const reply = await edit(inbox, book, sheet, { delete: [{ row: id, from: texts }] });
  assert.equal(reply.status, 200, reply.text);
}

test('the steps in the manual', async (t) => {
  const inbox = await Inbox.serve(t, ORDERS);
  await order(inbox, 'taro@example.com');
  await order(inbox, HANAKO, ADDRESS, { id: 'first' });
  await order(inbox, HANAKO, `${ADDRESS} `.repeat(2000));
  await inbox.settled();
  await edit(inbox, 'shop', 'orders', { add: [{ texts: [HANAKO, 'by phone'] }] });
  const open = await view(inbox, 'shop', 'orders');

  assert.match(await erase(inbox, HANAKO, '--dry-run'), /matches 2 events.*\nThey added 2 rows/);
  assert.equal(inbox.events().length, 3);
  assertHeld(inbox, ADDRESS);

  const page = fs.readFileSync(path.join(ROOT, 'docs/guides/erasing.md'), 'utf8');
  const [, query, shown] = page.match(/\$ ukebako erase --query (.*)\n([^`]*)/);
  assert.equal(await erase(inbox, query), shown.replace(/^ {3}(Go on.*\n)?/gm, ''));
  assertGone(inbox, ADDRESS);
  const { rows } = await view(inbox, 'shop', 'orders', { view: open.view });
  assert.deepEqual(
    rows.map((row) => row?.number),
    [2, undefined, undefined, 3],
  );

  await deleteRow(inbox, 'shop', 'orders', 3);
  assert.match(await erase(inbox, HANAKO), /Erased 0 of 0 events.*\nNo other event, row or/);
  assertGone(inbox, HANAKO);
  assert.deepEqual(await lines(inbox, 'shop', 'orders'), ['Email,Note', 'taro@example.com,']);

  const resent = await inbox.post('github', github({ email: HANAKO }, { id: 'first' }));
  assert.equal(resent.status, 200, resent.text);
  assert.equal(inbox.events().length, 1);
  assertGone(inbox, HANAKO);
  assert.deepEqual(inbox.sql(`SELECT done_by, count FROM audit_log WHERE action = 'erase'`), [
    { done_by: 'admin', count: 2 },
    { done_by: 'admin', count: 0 },
  ]);
});

test('other bodies, attempts, ids and entities go, and every resend is a duplicate', async (t) => {
  const app = await receiver(t, ({ text }) => ({ status: 500, body: `echo ${text}` }));
  const inbox = await Inbox.serve(
    t,
    `${source('shop', 'envelope', 'entity = "/data/email"')}
    [destinations.app]
    kind = "http"
    from = ["shop"]
    url = "${app.url}"
    sign = "none"
    allow_private = true
    order = "latest"
    transform = "{ sent: body.data }"
    [destinations.picky]
    kind = "http"
    from = ["shop"]
    url = "${app.url}"
    sign = "none"
    allow_private = true
    filter = "false"`,
  );
  const about = (id, note, more) =>
    envelope({ event_id: `${HANAKO}/${id}`, data: { email: HANAKO, note }, ...more });
  const requests = [
    about(1, `${ADDRESS} `.repeat(20_000)),
    about(1, 'a differing body'),
    about(2, 'before her correction', { schema_version: 2 }),
    about(2, 'in quarantine', { schema_version: 3 }),
  ];
  for (const request of requests) await inbox.post('shop', request);
  await until(() => inbox.sql('SELECT 1 FROM attempts WHERE outcome NOT NULL').length);
  await inbox.cli(['retry', '--query', HANAKO, '--dry-run']);
  await inbox.cli(['try-now', '--query', HANAKO]);
  assert.equal(inbox.sql('SELECT 1 FROM lane_marks').length, 1);
  const texts = [HANAKO, ADDRESS, 'a differing body', 'before her correction', 'in quarantine"'];
  assertHeld(inbox, ...texts, 'echo {"sent"');

  assert.match(await erase(inbox, `entity:${HANAKO} source:shop`), /Erased \d of \d event/);
  await erase(inbox, HANAKO);
  assertGone(inbox, ...texts, 'echo {"sent"');
  for (const request of [...requests, about(2, 'valid at last')]) {
    assert.equal((await inbox.post('shop', request)).status, 200);
  }
  assert.deepEqual(inbox.events(), []);
  assert.equal((await inbox.post('shop', about(3, 'a new one'))).status, 202);
});

test('the bytes of earlier changes and deletions go too', async (t) => {
  const inbox = await Inbox.serve(t, ORDERS + source('shop', 'envelope', 'entity = "/data/who"'));
  for (let n = 0; n < 90; n++) {
    const [email, note] = n % 3 ? [`${n}@example.org`, 'other '] : [HANAKO, ADDRESS];
    await inbox.post('github', github({ email, note: note.repeat([1, 20, 70, 900][n % 4]) }));
  }
  await accept(inbox, 'shop', envelope({ event_id: `for ${HANAKO}`, data: { who: HANAKO } }));
  await inbox.settled();
  const others = (await lines(inbox, 'shop', 'orders')).filter((line) => !line.includes(HANAKO));
  await inbox.cli(['delete', '--query', HANAKO]);
  for (let twice = 0; twice < 2; twice++) await upload(inbox, 'shop', 'orders', others.join('\n'));
  assertHeld(inbox, HANAKO, ADDRESS);

  assert.match(await erase(inbox, HANAKO), /still wipes.*\nErased 0 of 0 events/);
  assertGone(inbox, HANAKO, ADDRESS);
  assert.deepEqual(await lines(inbox, 'shop', 'orders'), others);
  assert.equal((await inbox.post('shop', envelope({ event_id: `for ${HANAKO}` }))).status, 200);
});

test('a database of the first release is wiped, and its copy is listed', async (t) => {
  const database = gunzipSync(fs.readFileSync(fixture('ukebako.db.gz')));
  const files = { 'data/ukebako.db': database };
  const inbox = await createInbox(t, await receiver(t), { files });
  await inbox.start();
  const [{ id, body }] = inbox.sql(
    `SELECT id, hex(body) AS body FROM webhook_events JOIN payloads ON event = id
     WHERE id_origin = 'sender' AND batch IS NULL AND instr(body, event_id) ORDER BY id LIMIT 1`,
  );
  assertHeld(inbox, Buffer.from(body, 'hex'));
  const report = await erase(inbox, `number:${id}`);
  assert.match(report, /The query has no words.*The copy of the database \S+ukebako\.db\.v1\n/s);
  assertGone(inbox, Buffer.from(body, 'hex'));
});

test('a batch loses its request as received, and its other events are delivered', async (t) => {
  const app = await receiver(t);
  const inbox = await Inbox.serve(
    t,
    `${source('line')}[destinations.app]\nkind = "http"\nfrom = ["line"]\nurl = "${app.url}"
    sign = "none"
    allow_private = true`,
  );
  await inbox.cli(['pause', 'app']);
  const [hers, his, later] = [`${HANAKO} ${ADDRESS}`, 'taro', 'jiro'].map((text, n) => ({
    type: 'message',
    webhookEventId: `line-${n}`,
    text,
  }));
  // The second has her event only as a duplicate.
  for (const other of [his, later]) {
    const request = await signed('line', { body: { events: [hers, other] } });
    assert.equal((await inbox.post('line', request)).status, 200);
  }

  assert.match(await erase(inbox, HANAKO), /Erased 1 of 1 event.*\nNo other event/);
  assertGone(inbox, HANAKO, ADDRESS);
  await inbox.cli(['resume', 'app']);
  const [{ id }] = await inbox.settled();
  assert.deepEqual(app.requests.map(({ json }) => json.events[0].text).sort(), ['jiro', 'taro']);
  assert.equal((await detail(inbox, id)).batch_size, null);
  assert.equal((await inbox.api(`/api/events/${id}/body?part=batch`)).status, 404);

  // Only a batch that repeats her event loses its request.
  for (const [n, repeated] of [hers, his].entries()) {
    const events = [{ type: 'message', webhookEventId: `new-${n}`, text: 'saburo' }, repeated];
    assert.equal((await inbox.post('line', await signed('line', { body: { events } }))).status, 200);
    const newest = (await inbox.settled()).at(-1);
    assert.equal(newest.event_id, `new-${n}`);
    const { status } = await inbox.api(`/api/events/${newest.id}/body?part=batch`);
    assert.equal(status, repeated === hers ? 404 : 200);
  }
  assertGone(inbox, HANAKO, ADDRESS);
});

test('a name in Shift_JIS is erased, and found in the events that are left', async (t) => {
  const inbox = await Inbox.serve(t, source('a', 'token') + source('b', 'token', 'id = "/id"'));
  const name = Buffer.from('8e52936389d48e71', 'hex');
  const send = (to, id, who) => {
    const body = Buffer.concat([`{"id":"${id}","name":"`, who, '"}'].map((it) => Buffer.from(it)));
    return inbox.post(to, token(body, { 'Content-Type': 'application/json; charset=Shift_JIS' }));
  };
  await send('a', 'one', name);
  await send('b', 'two', name);
  await send('b', 'three', 'taro');
  await send('b', 'three', name);
  await send('b', 'four', 'jiro');

  assert.match(await erase(inbox, '山田花子 source:a'), /Erased 1 of 1.*- 2 other events: 2, 3\n/s);
  await erase(inbox, 'number:2,3');
  assertGone(inbox, name);
});

test('the count names each sheet, since a script may have built one anew', async (t) => {
  const { inbox, run } = await evaluator(t);
  const add = (email) => {
    const book = SpreadsheetApp.getActive();
    const log = (book.getSheetByName('log') ?? book.insertSheet('log')).appendRow([email]);
    if (book.getSheetByName('report')) book.deleteSheet(book.getSheetByName('report'));
    const report = book.insertSheet('report');
    for (const row of log.getDataRange().getValues()) report.appendRow(row);
  };
  for (const email of ['taro@example.com', 'jiro@example.com', HANAKO]) await run(add, email);
  assert.match(
    await erase(inbox, HANAKO, '--dry-run'),
    /added 4 rows.*\n {2}- In the sheet \w+\/log, 1 row\n {2}- In the sheet \w+\/report, 3 rows\n$/,
  );
});

test("a sheet that has the customer's name is listed, and then leaves the audit log", async (t) => {
  const inbox = await Inbox.serve(t, ORDERS);
  const named = async () =>
    (await inbox.api('/api/audit')).json.entries
      .filter(({ details }) => details.book === 'shop')
      .map(({ details }) => [details.sheet, details.new_name].join(' ').trim());
  await upload(inbox, 'shop', 'draft', 'a\n');
  await inbox.api(`${sheetPath('shop', 'draft')}/rename`, { json: { name: `for ${HANAKO}` } });

  const report = await erase(inbox, HANAKO);
  assert(report.includes(`  - The name of the sheet shop/for ${HANAKO}\n`), report);
  assert.deepEqual(await named(), [`draft for ${HANAKO}`, 'draft']);

  await inbox.api(sheetPath('shop', `for ${HANAKO}`), { method: 'DELETE' });
  assert.match(await erase(inbox, HANAKO), /No other event/);
  assert.deepEqual(await named(), ['…', 'draft …', 'draft']);
  assertGone(inbox, HANAKO);
});

test('a running attempt is interrupted, and the next in its lane goes on', async (t) => {
  const app = await receiver(t, ({ text }) => (text.includes(HANAKO) ? undefined : 200));
  const inbox = await Inbox.serve(
    t,
    `${source('github')}[destinations.app]\nkind = "http"\nfrom = ["github"]\nurl = "${app.url}"
    sign = "none"
    allow_private = true
    order = "arrival"\ntimeout = "10m"`,
  );
  for (const email of [HANAKO, HANAKO, 'taro@example.com']) await order(inbox, email);
  await until(() => app.requests.length === 1);

  assert.match(await erase(inbox, HANAKO), /Erased 2 of 2 events/);
  assertGone(inbox, HANAKO);
  await inbox.settled();
  assert.deepEqual(
    app.requests.map(({ json }) => json.email),
    [HANAKO, 'taro@example.com'],
  );
});

test('the headings that the first event wrote stay, but a first row of data goes', async (t) => {
  const { inbox, run } = await evaluator(t);
  await run(
    (email, address) => {
      const book = SpreadsheetApp.getActive();
      book.insertSheet('headed').appendRow(['Email']).appendRow([email]);
      book.insertSheet('bare').appendRow([email]).appendRow([address]);
      book.insertSheet('single').appendRow([address]);
      return email;
    },
    HANAKO,
    ADDRESS,
  );
  assert.match(await erase(inbox, HANAKO), /and 4 rows/);
  assertGone(inbox, HANAKO, ADDRESS);
  assert.deepEqual(inbox.sql('SELECT cells FROM sheet_rows'), [{ cells: '["Email"]' }]);
});

test('it waits for a script that holds the book, and rewrites a large sheet', async (t) => {
  let answer;
  const app = await receiver(t, () => new Promise((resolve) => (answer = resolve)));
  const { inbox, run } = await evaluator(t, 'allow_private = true');
  const fill = (text, count) => {
    const book = SpreadsheetApp.getActive();
    const sheet = book.getSheetByName('log') ?? book.insertSheet('log');
    const rows = Array.from({ length: count }, (_, n) => [text.repeat(20), n]);
    sheet.getRange(sheet.getLastRow() + 1, 1, count, 2).setValues(rows);
  };
  await run(fill, 'before', 4000);
  await run(fill, HANAKO, 2);
  await run(fill, 'after.', 4000);
  const rewriting = run((url) => {
    const range = SpreadsheetApp.getActive().getSheetByName('log').getDataRange();
    const values = range.getValues();
    UrlFetchApp.fetch(url);
    range.setValues(values.reverse());
  }, app.url);
  await until(() => answer);

  const job = await start(inbox, HANAKO);
  await until(async () => (await jobOf(inbox, job)).changed === 1);
  assert.equal((await jobOf(inbox, job)).state, 'running');
  answer(200);
  await rewriting;
  assert.equal((await ended(inbox, job)).rows, 2);
  assertGone(inbox, HANAKO);
  assert.deepEqual(inbox.sql('SELECT count(*) AS n FROM sheet_rows'), [{ n: 8000 }]);
});

test('it lists what it cannot erase, and the remedies in the manual work', async (t) => {
  const { inbox, run } = await evaluator(t, '[backup]\ndir = "backups"\nupload = ["true", "{file}"]');
  const keep = (email) => {
    SpreadsheetApp.getActive().insertSheet('log').appendRow([email]);
    PropertiesService.getScriptProperties().setProperty('last', email);
  };
  await run(keep, HANAKO);
  await run(() => PropertiesService.getScriptProperties().getProperty('last'));
  const [{ book }] = inbox.sql('SELECT book FROM sheets');
  await upload(inbox, book, 'log', 'Email\ntaro@example.com');
  await until(() => fs.existsSync(inbox.path('backups')));
  inbox.write('backups/ukebako-2026-01-01T000000Z.db', '');

  const report = await erase(inbox, HANAKO.toUpperCase());
  for (const line of [
    '1 other event: 2',
    '1 script value of the destination app',
    `The replaced version of the sheet ${book}/log, in 1 row: 1`,
    `The backup ${inbox.path('backups/ukebako-2026-01-01T000000Z.db')}`,
    'The backups that backup.upload has sent away',
  ]) {
    assert(report.includes(`  - ${line}\n`), `${line} is not in:\n${report}`);
  }

  await run(() => void PropertiesService.getScriptProperties().deleteProperty('last'));
  await upload(inbox, book, 'log', (await inbox.api(csvPath(book, 'log'))).bytes);
  await erase(inbox, 'number:2');
  assertGone(inbox, HANAKO);
  assert.equal((await inbox.api(`${sheetPath(book, 'log')}/rows`)).status, 200);
});

test('an error that quotes the customer is left in no notice or log', async (t) => {
  const { inbox, fail } = await evaluator(t);
  const raise = (email, text) => {
    throw new Error(`cannot ship to ${text}`.toUpperCase(), { cause: email });
  };
  for (let twice = 0; twice < 2; twice++) await fail(raise, HANAKO, ADDRESS);
  assertHeld(inbox, ADDRESS.toUpperCase(), 'delivery.failed');

  assert.match(await erase(inbox, HANAKO), /Erased 2 of 2 events/);
  assertGone(inbox, HANAKO, ADDRESS, ADDRESS.toUpperCase());
});

test('a long reader is no success, and the job goes on after a kill', async (t) => {
  const inbox = await Inbox.serve(t, ORDERS);
  await order(inbox, HANAKO, ADDRESS);
  await inbox.settled();
  const reader = spawn('sqlite3', ['-readonly', inbox.path('data/ukebako.db')]);
  t.after(() => reader.kill());
  reader.stdin.write('BEGIN; SELECT count(*) FROM payloads;\n');
  await once(reader.stdout, 'data');

  const { status, stdout, stderr } = await inbox.cli(['erase', '--query', HANAKO]);
  assert.equal(status, 1);
  assert.doesNotMatch(stdout, /Erased/);
  assert.match(stderr, /still in the database's files.*\nThe erasure is not finished\. Job 1 /);
  await order(inbox, 'taro@example.com');
  await inbox.settled();
  await inbox.kill();
  assertHeld(inbox, ADDRESS);

  await inbox.start();
  reader.stdin.end();
  const { state, q, changed, rows, message } = await ended(inbox, 1);
  assert.deepEqual([state, q, changed, rows, message], ['done', '…', 1, 1, null]);
  assertGone(inbox, HANAKO, ADDRESS);
  assert.deepEqual(await lines(inbox, 'shop', 'orders'), ['Email,Note', 'taro@example.com,']);
});

test('events that arrive meanwhile are all stored', async (t) => {
  const inbox = await Inbox.serve(t, source('github'));
  for (let n = 0; n < 20; n++) await order(inbox, n % 2 ? HANAKO : 'x', ADDRESS.repeat(n % 2 ? 40_000 : 0));
  let isErasing = true;
  const sent = [];
  const send = async () => {
    while (isErasing) {
      const request = github({ n: sent.length, note: 'x'.repeat((sent.length * 997) % 9000) });
      sent.push(request.body);
      assert.equal((await inbox.post('github', request)).status, 202);
    }
  };
  const senders = Promise.all([send(), send(), send(), send()]);
  await erase(inbox, HANAKO).finally(() => (isErasing = false));
  await senders;
  assertGone(inbox, HANAKO, ADDRESS);
  const stored = inbox.sql('SELECT CAST(body AS TEXT) AS body FROM payloads WHERE event > 20');
  assert.deepEqual(stored.map(({ body }) => body).sort(), sent.sort());
});

test('a stopped erasure finishes with the events that it has deleted', async (t) => {
  const inbox = await Inbox.serve(
    t,
    `${ORDERS}[destinations.stubborn]\nkind = "command"\nfrom = ["github"]\ntypes = ["release"]
    run = ["sh", "-c", "trap '' TERM; touch began; until test -e end; do sleep 0.1; done"]`,
  );
  await order(inbox, HANAKO, 'kept', { type: 'release' });
  await order(inbox, HANAKO, ADDRESS);
  await until(() => inbox.sql('SELECT 1 FROM sheet_rows').length === 3);
  await until(() => fs.existsSync(inbox.path('began')));

  const job = await start(inbox, HANAKO);
  await until(async () => (await jobOf(inbox, job)).changed === 1);
  await inbox.api(`/api/bulk/${job}`, { method: 'DELETE' });
  const { state, changed, rows } = await ended(inbox, job);
  inbox.write('end', '');
  assert.deepEqual([state, changed, rows], ['stopped', 1, 1]);
  assertGone(inbox, ADDRESS);
  assert.deepEqual(await lines(inbox, 'shop', 'orders'), ['Email,Note', `${HANAKO},kept`]);
});

test('it needs a query, its own selection, and an admin', async (t) => {
  const inbox = await Inbox.serve(t, ORDERS, {
    ...SETTINGS,
    files: { 'viewer.token': VIEWER_TOKEN },
  });
  await order(inbox, HANAKO);
  const ask = (json, options) =>
    inbox.api('/api/bulk', { json: { action: 'erase', q: HANAKO, ...json }, ...options });
  for (const q of ['', ' \t', '　', '\uFEFF', '""']) {
    assert.equal((await ask({ q })).status, 400);
    assert.notEqual((await inbox.cli(['erase', '--query', q])).status, 0);
  }
  assert.equal((await inbox.cli(['erase'])).status, 2);
  assert.equal((await ask({ destination: 'orders' })).status, 400);
  assert.equal((await ask({}, { token: VIEWER_TOKEN })).status, 403);
  const asViewer = { json: { q: HANAKO }, token: VIEWER_TOKEN };
  assert.equal((await inbox.api('/api/remains', asViewer)).status, 403);
  const { selection } = (await ask({ dry_run: true })).json;
  assert.equal((await ask({ selection, q: 'taro' })).status, 409);
  assert.equal(inbox.events().length, 1);

  const [first, second] = await Promise.all([ask({ selection }), ask({ selection })]);
  assert.equal(second.json.job, first.json.job);
  assert.equal((await ended(inbox, first.json.job)).changed, 1);
});
