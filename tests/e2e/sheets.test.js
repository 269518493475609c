// CSV in and out, the rows API and the `sheet` destination.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { receiver, until } from './support/http.js';
import { Inbox } from './support/inbox.js';
import { csvPath, GAS_PATH, lastAttempt, lines, script, upload } from './support/scripts.js';
import { source, token } from './support/senders.js';

const CONFIG = `${source('token')}
[destinations.orders]
kind = "sheet"
from = ["token"]
book = "shop"
sheet = "注文 1/2"
concurrency = 4
columns = [["Id", "/id"], ["Note", "/note"]]`;

const inbox = await Inbox.serve(null, CONFIG, {
  top: 'time_zone = "Asia/Tokyo"',
  admin: 'viewer_token = { file = "viewer.token" }',
  files: { 'viewer.token': 'viewer-token-for-tests-0123456789' },
});
after(() => inbox.close());

async function imported(file, query) {
  const reply = await upload(inbox, 'b', 's', file, query);
  assert.equal(reply.status, 200, reply.text);
  return lines(inbox, 'b', 's');
}

test('a file gives the same sheet however it was saved', async () => {
  const clean = ['name,note,zip', '髙橋,"a, b;\n""c""",0012', ',,', '①,,'];
  const text = `${clean.join('\n')}\n`;
  const using = (sign) =>
    ['name|note|zip', '髙橋|"a, b;\n""c"""|0012', '', '①'].join('\n').replaceAll('|', sign);
  const shiftJis = Buffer.from(
    text.replace('髙橋', '\xfb\xfc\x8b\xb4').replace('①', '\x87\x40'),
    'latin1',
  );
  for (const [name, file, query] of [
    ['clean', text],
    ['BOM and CRLF', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['CR', clean.join('\r')],
    ['ragged, with empty rows at the end', `${using(',')}\n\n,,,,\n`],
    ['semicolons', using(';')],
    ['tabs', using('\t')],
    ['sep=', `sep=|\r\n${using('|')}`],
    ['Unicode text', Buffer.from(`\uFEFF${using('\t')}`, 'utf16le')],
    ['Shift_JIS', shiftJis, '?encoding=Shift_JIS'],
  ]) {
    assert.deepEqual(await imported(file, query), clean, name);
  }
  assert.deepEqual(await imported('size\tnote\n5" disk\t"big" one'), [
    'size,note',
    '"5"" disk","""big"" one"',
  ]);
  assert.deepEqual(await imported('note\na;b\nc\nd'), ['note', '"a;b"', 'c', 'd']);
  assert.deepEqual(await imported('1,5;2,5', '?separator=semicolon'), ['"1,5","2,5"']);
});

test('cells get types only where nothing is lost, and leave as they came', async () => {
  const row = '007,12345678901234567890,1e5,-1.5,1.50,TRUE,2026/1/2 3:04,1/2/2026,2026-02-30, a';
  assert.equal((await imported(`h\n${row}`))[1], row.replace(', a', '," a"'));
  const cells = async () => (await inbox.api('/api/sheets/b/s/rows')).json.rows[0].cells;
  assert.deepEqual(await cells(), [
    ...['007', '12345678901234567890', '1e5', -1.5, '1.50', true],
    ...[{ date: '2026-01-01T18:04:00.000Z' }, '1/2/2026', '2026-02-30', ' a'],
  ]);
  for (const [order, date] of [
    ['month-first', '2026-01-02T06:04:00.000Z'],
    ['day-first', '2026-02-01T06:04:00.000Z'],
  ]) {
    assert.equal((await imported('h\n1/2/2026 3:04 PM', `?dates=${order}`))[1], '1/2/2026 3:04 PM');
    assert.deepEqual(await cells(), [{ date }]);
  }
  await imported('a;b\n1.234;1.5');
  assert.deepEqual(await cells(), ['1.234', 1.5]);
});

test('no exported cell runs as a formula, and a round trip adds nothing', async () => {
  const expected = ["'=1+1,'+A1,'-A1,'@SUM(1),-5,'tis"];
  assert.deepEqual(await imported("=1+1,+A1,-A1,@SUM(1),-5,'tis"), expected);
  assert.deepEqual(await imported((await inbox.api(csvPath('b', 's'))).bytes), expected);
  assert.equal((await inbox.api('/api/sheets/b/s/rows')).json.header[0], '=1+1');
});

test('a faulty file names its fault and changes nothing', async () => {
  await imported('kept');
  for (const [file, expected, query] of [
    ['a,b\n1,"open\n2,3', /opens in row 2 and never closes/],
    ['a,b\n1,2\n3,4"', /Line 3 has a stray double quote/],
    [Buffer.from('a\n\x93\xfa\x96\x7b', 'latin1'), /Line 2 .*--encoding shift_jis/],
    ['名前,住所', /is UTF-8/, '?encoding=shift_jis'],
    ['a', /"klingon" is not known/, '?encoding=klingon'],
    ['1,5;2,5', /--separator/],
    ['PK\x03\x04', /Save the sheet as CSV/],
    ['a\0b', /zero byte/],
    ['\uFEFF\r\n', /empty/],
    [`${','.repeat(18_278)}x`, /18278 columns/],
  ]) {
    const reply = await upload(inbox, 'b', 's', file, query);
    assert.equal(reply.status, 400, String(expected));
    assert.match(reply.json.error.message, expected);
  }
  const put = (options) => inbox.api(csvPath('b', 's'), { method: 'PUT', ...options });
  assert.equal((await put({ headers: { 'content-length': (32 << 20) + 1 } })).status, 413);
  assert.equal((await put({ body: 'x', token: inbox.read('viewer.token') })).status, 403);
  assert.equal((await upload(inbox, 'b', 'x'.repeat(101), 'a')).status, 400);
  assert.deepEqual(await lines(inbox, 'b', 's'), ['kept']);
});

test('an import says what it may not have read as it was meant', async () => {
  const warnings = async (file, query, book = 'shop') =>
    (await upload(inbox, book, 's', file, query)).json.warnings.join('\n');
  for (const [file, expected, query] of [
    ['at,n\n1/2/2026 9:04,1\n3.4.2026,2', /^2 cells stayed text, .*"1\/2\/2026 9:04" in row 2/],
    ['25/12/2026\n1/2/26\n1/2/2026', /^2 cells stayed text/, '?dates=month-first'],
    ['n,m\n"1,200",800', /^1 cell stayed text, such as "1,200" .* plain format/],
    ['n;m\n1.234;2', /^1 cell stayed text, such as "1.234"/],
    ['To\r\na@x.test;b@x.test\r\nc@x.test;d@x.test', /row 2 was split/],
    ['a\tb\n"open\t1\nmid\t2\n27"\t3', /tabs and line ends/],
    ['a,b,c,d\n10.0.0.1,1.2.3,090-1234-5678,007\n1.5,2026-01-02,"x, y",', /^$/],
  ]) {
    assert.match(await warnings(file, query), expected);
  }
  assert.equal(await warnings('a', '', 'shpo'), 'No destination uses the book "shpo".');
});

test('rows are paged and searched in both directions', async () => {
  await imported(
    ['n,word', ...[2, 3, 4, 5, 6, 7].map((n) => `${n},${n % 2 ? 'Odd' : 'even'}`)].join('\n'),
  );
  const pages = async (query, cursor = '') => {
    const { json } = await inbox.api(`/api/sheets/b/s/rows?limit=2&${query}${cursor}`);
    assert.deepEqual(json.header, ['n', 'word']);
    const numbers = json.rows.map(({ number }) => number);
    return json.next_cursor
      ? [numbers, ...(await pages(query, `&cursor=${json.next_cursor}`))]
      : [numbers];
  };
  assert.deepEqual(await pages('order=asc'), [
    [2, 3],
    [4, 5],
    [6, 7],
  ]);
  assert.deepEqual(await pages('order=desc&q=oDD'), [[7, 5], [3]]);
  assert.equal((await inbox.api('/api/sheets/b/s/rows?order=up')).status, 400);
  assert.equal((await inbox.api('/api/sheets/b/none/rows')).status, 404);
});

test('the commands import through the server, and export without it', async (t) => {
  const own = await Inbox.serve(t, CONFIG, {
    files: { 'in.csv': Buffer.from('\x93\xfa,01', 'latin1') },
  });
  const args = ['sheets', 'import', '帳簿', 'a/b.csv', 'in.csv'];
  const refused = await own.cli(args);
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /--encoding shift_jis/);
  assert.match((await own.cli([...args, '--encoding', 'shift_jis'])).stdout, /1 row and 2 columns/);
  await own.stop();
  assert.equal((await own.cli(['sheets', 'export', '帳簿', 'a/b.csv'])).stdout, '\uFEFF日,01\r\n');
  const missing = await own.cli(['sheets', 'export', '帳簿', 'c']);
  assert.equal(missing.status, 1);
  assert.match(missing.stderr, /no sheet "c".*"a\/b\.csv"/);
});

test('the sheet destination writes its headings, and finds them again wherever they are', async () => {
  const sheet = () => lines(inbox, 'shop', '注文 1/2');
  const ids = Array.from({ length: 40 }, (_, i) => `9007199254740993${i}`);
  await Promise.all(ids.map((id) => inbox.post('token', token(`{"id":${id},"note":"=1"}`))));
  await inbox.settled();
  const [headings, ...rows] = await sheet();
  assert.equal(headings, 'Id,Note');
  assert.deepEqual(rows.sort(), ids.map((id) => `${id},'=1`).sort());

  await upload(inbox, 'shop', '注文 1/2', 'Orders,\nSeen,note \nyes,old');
  await inbox.post('token', token({ id: '007', note: 'new' }));
  await inbox.settled();
  assert.deepEqual(await sheet(), ['Orders,,', 'Seen,"note ",Id', 'yes,old,', ',new,007']);

  const type = 'application/x-www-form-urlencoded; charset=Shift_JIS';
  await inbox.post('token', token('note=%82%A0&note=b', { 'Content-Type': type }));
  await inbox.settled();
  assert.equal((await sheet()).at(-1), ',"あ, b",');

  await inbox.post('token', token({ other: 1 }));
  await inbox.settled();
  assert.match(lastAttempt(inbox).summary, /none of the columns/);
});

test('an import waits for the run that holds the book', async (t) => {
  let release;
  const gate = await receiver(t, () => new Promise((resolve) => (release = resolve)));
  const code = `function doPost() {
    const sheet = SpreadsheetApp.getActiveSheet().appendRow(['from the run']);
    UrlFetchApp.fetch('${gate.url}');
  }`;
  const config = source('gas') + script('gas', 'allow_private = true');
  const own = await Inbox.serve(t, config, { files: { 'code.gs': code } });
  await own.post(GAS_PATH);
  await until(() => release);
  const waiting = upload(own, 'app', 'Sheet1', 'imported');
  assert.equal((await upload(own, 'other', 'Sheet1', 'not held')).status, 200);
  release(200);
  assert.equal((await waiting).status, 200);
  assert.equal((await own.settled())[0].processing_status, 'succeeded');
  assert.deepEqual(await lines(own, 'app', 'Sheet1'), ['imported']);
});
