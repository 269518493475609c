// The commands that read events and act on them, and the exports.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';

import { accept, configuration, detail, fill, search, serve, SETTINGS } from './support/admin.js';
import { until } from './support/http.js';
import { ADMIN_TOKEN, run } from './support/inbox.js';
import { envelope, github, source, token } from './support/senders.js';

// The output of a command that must succeed. Its words are split at spaces; `more` are not.
async function output(inbox, words, ...more) {
  const { status, stdout, stderr } = await inbox.cli([...words.split(' '), ...more]);
  assert.equal(status, 0, stderr);
  return stdout;
}

const onTerminal = (inbox, words, input) =>
  run('script', ['-qec', `'${inbox.executable}' ${words}`, '/dev/null'], { cwd: inbox.dir, input });

const jsonLines = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test('list, show and export print what the API gives, also with the server stopped', async (t) => {
  const inbox = await serve(t);
  const { failed, quarantined } = await fill(inbox);
  const page = (await inbox.api('/api/events?q=source:github&limit=1')).json;
  const event = await detail(inbox, failed);
  const exported = (await inbox.api('/api/export?q=source:github&format=csv')).text;
  await inbox.stop();
  fs.rmSync(inbox.path('test.secret'));

  assert.deepEqual(
    JSON.parse(await output(inbox, 'events list source:github --limit 1 --json')),
    page,
  );
  assert.deepEqual(JSON.parse(await output(inbox, `events show ${failed} --json`)), event);
  assert.equal(await output(inbox, 'events export source:github --format CSV'), exported);
  assert.equal(await output(inbox, `events show ${failed} --body`), '{"ref":"main"}');

  const older = await output(inbox, `events list source:github --cursor ${page.next_cursor}`);
  assert.match(older, /^ID +RECEIVED.*\n +1 .* github +push +first-push +failed +deploy failed\n$/);
  assert.match(await output(inbox, 'events list 承認'), /ping/);
  assert.doesNotMatch(
    await output(inbox, 'events list source:github --query -type:push'),
    /first-push/,
  );
  assert.equal(await output(inbox, 'events list 却下'), 'No event matches.\n');
  assert.match((await inbox.cli(['events', 'list', 'first-push'])).stderr, /bodies only.*id:/);
  assert.match(
    await output(inbox, `events show ${failed}`),
    /Received.*routed as msg_.*attempt 1 failed.*status 1.*\| deploying.*Event: push.*"main"/s,
  );
  assert.match(await output(inbox, `events show ${quarantined}`), /unknown_version\nNote .*2/);

  for (const [words, status, message] of [
    ['events list status:lost', 2, /"status:lost"/],
    ['events list source:GitHub', 2, /Did you mean "github"/],
    ['events list --limit 0', 2, /--limit/],
    ['events export --format xml', 2, /jsonl or csv/],
    ['events show first-push', 2, /id:VALUE/],
    ['events show 999', 1, /no event 999/],
    ['retry 1', 1, /needs `ukebako serve` to be running/],
  ]) {
    const result = await inbox.cli(words.split(' '));
    assert.equal(result.status, status, words);
    assert.match(result.stderr, message);
  }
});

test('a source that has left the configuration can still be queried', async (t) => {
  const inbox = await serve(t, { more: source('old', 'token') });
  const id = await accept(inbox, 'old', token());
  inbox.configure(configuration(), SETTINGS);
  await inbox.reload();
  assert.deepEqual(await search(inbox, 'source:old'), [id]);
  assert.match(await output(inbox, 'events list source:old'), / old /);
});

test("a query's words reach it as they were typed", async (t) => {
  const inbox = await serve(t);
  const list = await accept(inbox, 'plain', token('export [1,2] --json'));
  const other = await accept(inbox, 'github', github({ export: [2, 1] }, { type: 'ping' }));
  for (const [words, expected] of [
    ['export', [other, list]],
    ['[1,2]', [list]],
    ['-source:plain', [other]],
    ['-- -source:plain', [other]],
    ['export -- -type:ping', [list]],
    ['"--json"', [list]],
  ]) {
    const { events } = JSON.parse(await output(inbox, `events list --json ${words}`));
    assert.deepEqual(
      events.map((event) => event.id),
      expected,
      words,
    );
  }
});

test("wide characters line up, and a sender's text cannot drive the terminal", async (t) => {
  const inbox = await serve(t, { env: { LC_ALL: 'C' } });
  const sly = 'a\x1b[2J\x9b\u202e\r\n';
  for (const type of ['図面.承認', 'plain', '長'.repeat(40), sly]) {
    await accept(
      inbox,
      'drawings',
      envelope({ event_type: type, event_id: `#${type}`, data: { sly } }),
    );
  }
  const last = await accept(inbox, 'plain', token(sly));
  await inbox.settled();

  const lines = (await output(inbox, 'events list')).split('\n').slice(1, -1);
  const columns = lines.map((line) => line.replace(/\p{sc=Han}/gu, '..').indexOf('succeeded'));
  assert.deepEqual(columns, Array(5).fill(columns[0]));
  assert(columns[0] > 0);

  for (const words of [
    'list',
    'list --json',
    `show ${last - 1}`,
    `show ${last}`,
    `show ${last} --body`,
    'export',
    'export --format csv',
  ]) {
    const { stdout } = await onTerminal(inbox, `events ${words}`);
    assert(stdout.includes('\\u001b[2J'), words);
    assert.doesNotMatch(stdout.replaceAll('\r\n', ''), /[\p{Cc}\u202e]/u, words);
  }
  assert.equal(JSON.parse(await output(inbox, `events show ${last - 1} --json`)).event_type, sly);
});

test('tail follows arrivals, and events that come to match later', async (t) => {
  const inbox = await serve(t);
  const { failed } = await fill(inbox);
  await output(inbox, 'pause deploy');
  const waiting = await accept(inbox, 'github', github());

  const args = ['events', 'tail', 'source:github', 'status:failed', '--json'];
  const tail = spawn(inbox.executable, args, { cwd: inbox.dir });
  t.after(() => tail.kill());
  let text = '';
  tail.stdout.on('data', (piece) => (text += piece));
  await until(() => jsonLines(text).length === 1);
  await accept(inbox, 'github', github({}, { type: 'ping' }));
  await output(inbox, 'resume deploy');
  await until(() => jsonLines(text).length === 2);

  await inbox.stop();
  await inbox.start();
  const afterRestart = await accept(inbox, 'github', github());
  await until(() => jsonLines(text).length >= 3);
  assert.deepEqual(
    jsonLines(text).map((event) => event.id),
    [failed, waiting, afterRestart],
  );

  await output(inbox, `retry ${failed}`);
  await until(() => jsonLines(text).length >= 4);
  const again = jsonLines(text)[3];
  assert.deepEqual([again.id, again.deliveries[0].attempts], [failed, 2]);
});

test('each action works on one event, and appears in its history', async (t) => {
  const inbox = await serve(t);
  const { failed, unwanted, quarantined } = await fill(inbox);
  const refusal = async (words) => {
    const { status, stderr } = await inbox.cli(words.split(' '));
    return `${status} ${stderr}`;
  };
  assert.match(await refusal(`retry ${unwanted}`), /^1 .*failed/);
  assert.match(await refusal(`release ${quarantined}`), /^1 .*version/);
  assert.match(await refusal('pause deplyo'), /^1 .*deplyo/);
  assert.match(await refusal('retry'), /^2 .*ID or --query/);
  assert.match(await refusal(`delete ${failed} --dry-run`), /^2 .*--query/);

  inbox.write('mended', '');
  await output(inbox, 'pause deploy');
  await output(inbox, `retry ${failed}`);
  await output(inbox, `cancel ${failed} --destination deploy`);
  await output(inbox, 'resume deploy');
  for (const words of [
    `retry ${failed}`,
    `replay ${failed} --force`,
    `release ${quarantined} --force`,
  ]) {
    await output(inbox, words);
    await inbox.settled();
  }
  const [first, retried, replayed] = inbox.read('runs').split('\n');
  assert.equal(retried, first);
  assert.match(replayed, /^msg_/);
  assert.notEqual(replayed, first);
  assert.match(
    await output(inbox, `events show ${failed}`),
    /Action: retry, by admin.*Action: cancel for deploy.*Action: retry.*Action: replay, forced/s,
  );
  assert.deepEqual(await search(inbox, 'status:succeeded'), [quarantined, unwanted, failed]);

  await output(inbox, `delete ${failed}`);
  assert.deepEqual(await search(inbox, 'source:github'), [unwanted]);
  assert.equal((await inbox.post('github', github({}, { id: 'first-push' }))).status, 200);
});

test('an action on a query shows its count first, and asks on a terminal', async (t) => {
  const inbox = await serve(t);
  await Promise.all(Array.from({ length: 5 }, () => inbox.post('github', github())));
  await fill(inbox);
  inbox.write('mended', '');

  const count = 'The query matches 7 events, and retry applies to 6.\n';
  assert.equal(await output(inbox, 'retry --query source:github --dry-run'), count);
  assert.equal(
    await output(inbox, 'retry --query source:github'),
    `${count}Retried 6 of 6 events.\n`,
  );
  await inbox.settled();
  assert.deepEqual(await search(inbox, 'failed:deploy'), []);

  for (const query of [' ', '""', 'typo:push', '-source:githbu', '--dry-run']) {
    assert.equal((await inbox.cli(['delete', '--query', query])).status, 2);
  }
  assert.match(
    (await onTerminal(inbox, 'delete --query type:push', '\n')).stdout,
    /Nothing was changed/,
  );
  assert.equal(inbox.events().length, 8);
  assert.match(
    (await onTerminal(inbox, 'delete --query type:push', 'y\n')).stdout,
    /Deleted 6 of 6/,
  );
  assert.equal(inbox.events().length, 2);
});

test('Ctrl-C stops a bulk action, and events keep arriving while it runs', async (t) => {
  const inbox = await serve(t);
  await inbox.stop();
  const many = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
    INSERT INTO webhook_events (source, event_id, id_origin, event_type, received_at, body_size,
      body_sha256, processing_status, processed_at)
    SELECT 'plain', i, 'sender', 'old', ${Date.now()}, 0, x'', 'succeeded', ${Date.now()} FROM n`;
  assert.equal((await run('sqlite3', [inbox.path('data/ukebako.db'), many])).stderr, '');
  await inbox.start();

  const command = spawn(inbox.executable, ['delete', '--query', 'type:old'], { cwd: inbox.dir });
  const ended = Promise.all([once(command, 'exit'), buffer(command.stdout)]);
  const job = await until(async () => (await inbox.api('/api/status')).json.jobs[0]);
  assert.equal((await inbox.post('plain', token())).status, 202);
  command.kill('SIGINT');
  const [[status], printed] = await ended;

  const { state, changed } = (await inbox.api(`/api/bulk/${job.id}`)).json;
  assert.deepEqual([status, state], [1, 'stopped']);
  assert(printed.includes(`Deleted ${changed} of 100000 events.`), printed.toString());
  assert.deepEqual(inbox.sql('SELECT count(*) AS n FROM tombstones'), [{ n: changed }]);
});

test('JSON Lines hold each body exactly, and CSV is fit for Excel', async (t) => {
  const inbox = await serve(t);
  const bodies = [
    '',
    '=1+2',
    '日本語, "引用"\r\n次の行',
    'あ"\n'.repeat(99_999),
    randomBytes(500_001),
  ];
  for (const body of bodies) await accept(inbox, 'plain', token(body));
  await accept(inbox, 'drawings', envelope({ event_id: '@SUM(A1)', event_type: '-2+3' }));

  const lines = jsonLines((await inbox.api('/api/export?q=source:plain')).text).reverse();
  assert.deepEqual(
    lines.map((line) => Buffer.from(line.body, line.body_encoding)),
    bodies.map((body) => Buffer.from(body)),
  );

  const { bytes, text } = await inbox.api('/api/export?format=csv');
  assert.deepEqual([...bytes.subarray(0, 3)], [0xef, 0xbb, 0xbf]);
  inbox.write('events.csv', text.slice(1));
  const read = ['-json', ':memory:', '.import --csv events.csv events', 'SELECT * FROM events'];
  const [drawing, , long, ...rows] = JSON.parse(
    (await run('sqlite3', read, { cwd: inbox.dir })).stdout,
  );
  assert.deepEqual(
    rows.map((row) => row.body),
    [bodies[2], "'=1+2", ''],
  );
  assert(long.body.length <= 32_767 && long.body.endsWith('…'));
  assert.deepEqual([drawing.event_id, drawing.event_type], ["'@SUM(A1)", "'-2+3"]);
  assert.equal(drawing.occurred_at, '2026-09-24 09:00:00');
});

test('an export that nobody reads holds up nothing, and the WAL stays small', async (t) => {
  const inbox = await serve(t);
  const store = async (megabytes) => {
    for (let n = 0; n < megabytes; n += 1) {
      assert.equal((await inbox.post('plain', token('x'.repeat(1 << 20)))).status, 202);
    }
  };
  await store(16);
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const [stalled] = await once(http.get(`${inbox.adminUrl}/api/export`, { headers }), 'response');
  const piped = spawn(inbox.executable, ['events', 'export'], { cwd: inbox.dir });
  t.after(() => piped.kill());
  await once(piped.stdout, 'readable');

  await store(80);
  assert(fs.statSync(inbox.path('data/ukebako.db-wal')).size < 48 << 20);
  assert.equal((await search(inbox, 'source:plain')).length, 50);

  assert.equal(await inbox.stop(), 0);
  await assert.rejects(buffer(stalled), 'a cut export must not pass for a whole one');
  assert.equal(jsonLines((await buffer(piped.stdout)).toString()).length, 16);
});
