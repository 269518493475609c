// Typical Apps Script projects, unchanged, behind real sources.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { test } from 'node:test';

import { receiver, request, until } from './support/http.js';
import { Inbox, SECRET } from './support/inbox.js';
import {
  GAS_PATH,
  lastAttempt,
  lines,
  replying,
  sample,
  script,
  upload,
} from './support/scripts.js';
import { github, source } from './support/senders.js';

const APPEND = 'sheets = ["log"]\nproperties = { TOKEN = { file = "test.secret" } }';
const serve = (t, config, code, options = {}) =>
  Inbox.serve(t, config, { ...options, files: { 'code.gs': code, ...options.files } });
const order = (id) => ({ body: JSON.stringify({ id, note: 'ありがとう' }) });
const hmac = (text, encoding) => createHmac('sha256', SECRET).update(text).digest(encoding);

// Each of the orders has one row, and each row knew its own number when it was written.
async function assertOneRowEach(inbox, count) {
  const rows = (await lines(inbox, 'app', 'log')).map((line) => line.split(','));
  const expected = Array.from({ length: count }, (_, i) => i + 1);
  assert.deepEqual(
    rows.map((row) => Number(row[1])).sort((a, b) => a - b),
    expected,
  );
  assert.deepEqual(
    rows.map((row) => Number(row[3])),
    expected,
  );
}

test('a script checks its token, appends a row, replies, and serves doGet', async (t) => {
  const inbox = await serve(t, replying(APPEND), sample('append.gs'));
  const reply = await inbox.post(GAS_PATH, order(7));
  assert.equal(reply.status, 200);
  assert.deepEqual(reply.json, { saved: 7 });
  assert.match(reply.headers['content-type'], /^application\/json/);
  assert.equal(reply.headers['access-control-allow-origin'], '*');
  assert.equal(reply.headers['x-content-type-options'], 'nosniff');
  assert.match(
    (await lines(inbox, 'app', 'log')).join('\n'),
    /^[-\d]{10} [:\d]{8},7,ありがとう,1$/,
  );

  const page = await request(inbox.url + GAS_PATH);
  assert.equal(page.text, '<p>1 orders</p>');
  assert.match(page.headers['content-type'], /^text\/html/);
  assert.match(page.headers['content-security-policy'], /sandbox/);
  assert.equal((await request(`${inbox.url}/webhooks/gas`)).status, 401);
  assert.equal(inbox.events().length, 1);
});

test("a browser's preflight passes, and its form lands under the headings", async (t) => {
  const inbox = await serve(t, replying(), sample('form.gs'));
  await upload(inbox, 'app', 'answers', 'name,phone,likes\r\n');
  const preflight = await request(inbox.url + GAS_PATH, {
    method: 'OPTIONS',
    headers: { origin: 'https://example.com', 'access-control-request-method': 'POST' },
  });
  assert(preflight.status < 300);
  assert.equal(preflight.headers['access-control-allow-origin'], '*');

  const body = new FormData();
  body.append('likes', 'tea');
  body.append('name', '山田 太郎');
  body.append('likes', 'go');
  body.append('phone', '09012345678');
  const reply = await fetch(inbox.url + GAS_PATH, { method: 'POST', body });
  assert.deepEqual(await reply.json(), { result: 'success', row: 2 });
  assert.deepEqual(await lines(inbox, 'app', 'answers'), [
    'name,phone,likes',
    '山田 太郎,09012345678,tea / go',
  ]);
});

test('a LINE bot replies through UrlFetchApp', async (t) => {
  const api = await receiver(t);
  const settings =
    `allow_private = true\n` +
    `properties = { API = "${api.url}", ACCESS_TOKEN = { file = "access.token" } }`;
  const inbox = await serve(t, source('line') + script('line', settings), sample('line.gs'), {
    files: { 'access.token': 'line-access-token\n' },
  });
  const event = {
    type: 'message',
    webhookEventId: '01A',
    replyToken: 'r1',
    message: { text: '晴れ' },
  };
  const body = JSON.stringify({ destination: 'U1', events: [event] });
  await inbox.post('line', { body, headers: { 'X-Line-Signature': hmac(body, 'base64') } });

  assert.equal((await inbox.settled())[0].processing_status, 'succeeded');
  const [sent] = api.requests;
  assert.equal(sent.headers.authorization, 'Bearer line-access-token');
  assert.equal(sent.headers['content-type'], 'application/json; charset=UTF-8');
  assert.deepEqual(sent.json, {
    replyToken: 'r1',
    messages: [{ type: 'text', text: '晴れですね' }],
  });
});

test('a Slack command gets its answer, and a property counts on across a restart', async (t) => {
  const config =
    source('slack', 'slack', 'reply_from = "app"\nreply_timeout = "80s"') +
    script('slack', 'properties = { LAST = "41" }');
  const inbox = await serve(t, config, sample('slack.gs'));
  const command = async (text) => {
    const body = `command=%2Fticket&user_name=aki&trigger_id=${text}&text=${text}+now`;
    const at = Math.floor(Date.now() / 1000);
    const headers = {
      'Content-Type': 'application/x-www-form-urlencoded',
      'X-Slack-Request-Timestamp': at,
      'X-Slack-Signature': `v0=${hmac(`v0:${at}:${body}`, 'hex')}`,
    };
    return (await inbox.post('slack', { body, headers })).json.text;
  };
  assert.equal(await command('print'), '#042 for aki: print now');
  await inbox.stop();
  await inbox.start();
  assert.equal(await command('scan'), '#043 for aki: scan now');

  inbox.configure(config.replace('"41"', '"100"'));
  await inbox.reload();
  assert.equal(await command('copy'), '#101 for aki: copy now');
});

test('a GitHub log in two files runs only behind a real signature', async (t) => {
  const config = source('github') + script('github', '', ['code.gs', 'months.gs']);
  const inbox = await serve(t, config, sample('github.gs'), {
    top: 'time_zone = "Asia/Tokyo"',
    files: { 'months.gs': sample('months.gs') },
  });
  const push = (id, options) =>
    github({ commits: [{ id, message: `Fix ${id}`, timestamp: '2026-03-31T16:00:00Z' }] }, options);
  assert.equal((await inbox.post('github', push('bad', { secret: 'forged' }))).status, 401);
  for (const id of ['a1', 'b2', '0123456']) await inbox.post('github', push(id));
  await inbox.settled();
  assert.deepEqual(await lines(inbox, 'app', '2026-04'), [
    'Time,Commit,Message',
    '2026-04-01 01:00:00,0123456,Fix 0123456',
    '2026-04-01 01:00:00,b2,Fix b2',
    '2026-04-01 01:00:00,a1,Fix a1',
  ]);
});

test('200 posts at once give 200 rows, with runs side by side and no lock', async (t) => {
  const config = source('gas') + script('gas', `${APPEND}\nconcurrency = 8`);
  const inbox = await serve(t, config, sample('append.gs'));
  const posts = Array.from({ length: 200 }, (_, i) => inbox.post(GAS_PATH, order(i + 1)));
  for (const reply of await Promise.all(posts)) assert.equal(reply.text, 'ok');
  await inbox.settled();
  await assertOneRowEach(inbox, 200);
});

test('kill -9 in the middle of a run loses no row and doubles none', async (t) => {
  // The run of order 60 has appended its row when it calls here, and is killed while it waits.
  const gate = await receiver(t, () => (gate.requests.length === 1 ? undefined : 200));
  const code = String(sample('append.gs')).replace(
    'return ContentService.createTextOutput(JSON',
    (rest) => `if (order.id === 60) UrlFetchApp.fetch('${gate.url}');\n${rest}`,
  );
  const config =
    source('gas', 'gas', 'id = "/id"') + script('gas', `${APPEND}\nallow_private = true`);
  const inbox = await serve(t, config, code);

  const unanswered = new Set(Array.from({ length: 200 }, (_, i) => i + 1));
  const send = (id) =>
    inbox.post(GAS_PATH, order(id)).then(
      ({ status }) => status === 200 && unanswered.delete(id),
      () => {},
    );
  const ids = [...unanswered];
  const early = ids.slice(0, 100).map(send);
  await until(() => gate.requests.length > 0);
  const late = ids.slice(100).map(send);
  await Promise.race(late);
  await inbox.kill();
  await Promise.all([...early, ...late]);

  await inbox.start();
  await Promise.all([...unanswered].map(send));
  assert.equal(unanswered.size, 0);
  await inbox.settled();
  assert.equal(gate.requests.length, 2);
  await assertOneRowEach(inbox, 200);
});

test('a failed run keeps nothing, shows its log and stack, and passes once mended', async (t) => {
  const code = `function doPost(e) {
    SpreadsheetApp.getActiveSheet().appendRow(['once']);
    console.log('got %s', e.postData.contents, { n: 1 });
    finish();
  }
  function finish() { null.field; }`;
  const inbox = await serve(t, replying(), code);
  assert.equal((await inbox.post(GAS_PATH, { body: 'hello' })).status, 500);
  const { outcome, summary, excerpt } = lastAttempt(inbox);
  assert.equal(outcome, 'permanent');
  assert.match(summary, /^TypeError: .*'field'.* at finish \(code\.gs:6/);
  assert.match(
    excerpt,
    /^got hello \{"n":1\}\nTypeError.*\n +at finish .*\n +at doPost \(code\.gs:4/,
  );
  assert.deepEqual((await inbox.api('/api/sheets')).json, { sheets: [] });

  inbox.write('code.gs', code.replace('null.field;', ''));
  assert.match(await inbox.reload(), /Reloaded/);
  assert.equal((await inbox.cli(['retry', '1'])).status, 0);
  assert.equal((await inbox.settled())[0].processing_status, 'succeeded');
  assert.deepEqual(await lines(inbox, 'app', 'Sheet1'), ['once']);
});

test('an exception is retried when `retry` is set, and globals start fresh', async (t) => {
  const api = await receiver(t, () => (api.requests.length < 3 ? 503 : 200));
  const code = `var runs = (globalThis.runs || 0) + 1;
  const doPost = () => {
    SpreadsheetApp.getActiveSheet().appendRow([runs]);
    UrlFetchApp.fetch('${api.url}');
  };`;
  const settings = 'allow_private = true\nretry = ["10ms", "10ms"]';
  const inbox = await serve(t, source('gas') + script('gas', settings), code);
  await inbox.post(GAS_PATH);
  await inbox.settled();
  assert.equal(api.requests.length, 3);
  assert.deepEqual(await lines(inbox, 'app', 'Sheet1'), ['1']);
});

test('the event object has the documented fields', async (t) => {
  const code = `const doGet = (e) => ContentService.createTextOutput(JSON.stringify(e));
  const doPost = doGet;`;
  const inbox = await serve(t, replying(), code);
  const exec = `/macros/s/${encodeURIComponent(SECRET)}/exec`;
  const type = 'application/x-www-form-urlencoded';
  const form = { body: 'a=x+y&k=%E3%81%82&__proto__=p', headers: { 'content-type': type } };
  assert.deepEqual((await inbox.post(`${exec}?k=1&k=2`, form)).json, {
    queryString: 'k=1&k=2',
    parameter: { k: '1', a: 'x y', ['__proto__']: 'p' },
    parameters: { k: ['1', '2', 'あ'], a: ['x y'], ['__proto__']: ['p'] },
    contextPath: '',
    contentLength: 29,
    postData: { contents: form.body, length: 29, name: 'postData', type },
  });
  const empty = { queryString: '', parameter: {}, parameters: {}, contextPath: '' };
  assert.deepEqual((await inbox.post(exec)).json, { ...empty, contentLength: 0 });
  assert.deepEqual((await request(inbox.url + exec)).json, { ...empty, contentLength: -1 });
});

test('a declared charset is followed, and `send` puts the token where a script looks', async (t) => {
  const code = `const doPost = (e) => ContentService.createTextOutput(
    [e.parameter.token.length, e.parameter.a, e.postData.contents.slice(-1)].join());`;
  const inbox = await serve(t, replying(), code);
  const post = (charset) =>
    inbox.post(GAS_PATH, {
      body: Buffer.from('a=%82%A0&b=\x93\xfa', 'latin1'),
      headers: { 'content-type': `application/x-www-form-urlencoded;charset=${charset}` },
    });
  assert.equal((await post('Shift_JIS')).text, `${SECRET.length},あ,日`);
  assert.equal((await post('us-ascii')).status, 500);
  assert.match(lastAttempt(inbox).summary, /cannot be converted from "us-ascii"/);
  assert.equal((await inbox.cli(['send', 'gas'])).stdout, `200 ${SECRET.length},,}\n`);
});

test('what doGet changes is stored', async (t) => {
  const code = `function doPost() {}
  function doGet(e) { SpreadsheetApp.getActiveSheet().appendRow([e.parameter.v]); }`;
  const inbox = await serve(t, replying(), code);
  for (const v of 'ab') assert.equal((await request(`${inbox.url}${GAS_PATH}&v=${v}`)).status, 200);
  assert.deepEqual(await lines(inbox, 'app', 'Sheet1'), ['a', 'b']);
});

test("reply_from sends a command's output too", async (t) => {
  const config =
    source('gas', 'gas', 'reply_from = "shout"\nreply_timeout = "80s"') +
    '[destinations.shout]\nkind = "command"\nfrom = ["gas"]\nrun = ["tr", "a-z", "A-Z"]';
  const inbox = await Inbox.serve(t, config);
  assert.equal((await inbox.post(GAS_PATH, { body: 'quiet' })).text, 'QUIET');
});

test('check names what is lacking with file and line, and nothing else', async (t) => {
  const code = [
    '// DriveApp.getFiles() in a comment',
    "const Labels = { a: 'GmailApp.sendEmail', b: /FormApp.open'/ };",
    'function doPost(e) {',
    '  Logger.log(`CalendarApp.x ${DriveApp.getFolderById(Labels.a)} and ${{ a: 1 }.a / 2}`);',
    "  SpreadsheetApp.getActiveSheet().getRange('A1').setFontSize(9).setFormula('=1');",
    '  SlackApp.create(Object.create(null), Utilities.zip([]), RegExp.$1, RegExp.name);',
    '}',
  ].join('\r\n');
  const inbox = await Inbox.create(t, replying(), { files: { 'code.gs': `\uFEFF${code}` } });
  const check = async () => {
    const { status, stdout, stderr } = await inbox.cli(['check']);
    return [
      status,
      ...(stdout + stderr).matchAll(/code\.gs:(\d+):(?: warning:)? (.*?)(?: is not|$)/gm),
    ].map((found) => found.slice?.(1).join(' ') ?? found);
  };
  assert.deepEqual(await check(), [
    0,
    '4 DriveApp.getFolderById',
    '5 The method setFormula',
    '6 SlackApp',
    '6 Utilities.zip',
    '6 RegExp.$1',
  ]);

  inbox.write('code.gs', 'function doPost(e) {\n  return 1 +;\n}');
  assert.match((await check()).join('|'), /^2\|2 SyntaxError/);
  inbox.write('code.gs', '// function doPost(e) {}\nfunction doGet(e) {}');
  assert.deepEqual(await check(), [2, '1 No file of the script defines doPost(e).']);
  for (const name of ['append.gs', 'form.gs', 'line.gs', 'slack.gs', 'github.gs']) {
    inbox.write('code.gs', sample(name) + sample('months.gs'));
    assert.deepEqual(await check(), [0], name);
  }
});
