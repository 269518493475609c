// `transform`, `content_type`, `method` and `path`, and `ukebako try`, which previews them.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Webhook } from 'standardwebhooks';

import { attempts, destination } from './support/forwarding.js';
import { receiver } from './support/http.js';
import { Inbox, SECRET } from './support/inbox.js';
import { github, source, token } from './support/senders.js';

const transform = (code) => `transform = ${JSON.stringify(code)}\n`;
const UNSIGNED = 'sign = "none"\n';

// An inbox with one destination, `app`, and send(), which resolves to the attempt and its request.
async function serve(t, kind, lines, { from = 'github', ...options } = {}) {
  const mock = await receiver(t);
  const config = source(from) + destination('app', kind, from, `${mock.url}/v1/?key=k`, lines);
  const inbox = await Inbox.serve(t, config, options);
  let count = 0;
  const send = async (request, target = from) => {
    const before = mock.requests.length;
    await inbox.post(target, request);
    const attempt = (await attempts(inbox, 'app', ++count)).at(-1);
    return { attempt, request: mock.requests[before] };
  };
  return { inbox, mock, send };
}

test('an object is sent as signed JSON, the attempt shows it, and the event stays', async (t) => {
  const code = '{ total: body.amount / 100, type: event.type }';
  const lines = `${transform(code)}secret = { file = "test.secret" }`;
  const { inbox, send } = await serve(t, 'http', lines);
  const { request } = await send(github({ amount: 1250 }));
  assert.equal(request.headers['content-type'], 'application/json');
  const verified = new Webhook(SECRET).verify(request.text, request.headers);
  assert.deepEqual(verified, { total: 12.5, type: 'push' });
  assert((await inbox.api('/api/events/1')).json.attempts[0].sent.endsWith(`\n${request.text}`));
  assert.match((await inbox.cli(['events', 'show', '1'])).stdout, /"total":12\.5/);
  assert.equal((await inbox.cli(['events', 'show', '1', '--body'])).stdout, '{"amount":1250}');
});

test("the provider's own signature covers the new body too", async (t) => {
  const { send } = await serve(t, 'http', `${transform('`n=${body.n}`')}sign = "original"`);
  const { request } = await send(github({ n: 1 }));
  assert.equal(request.text, 'n=1');
  assert.equal(request.headers['content-type'], 'text/plain; charset=utf-8');
  assert.equal(request.headers['x-hub-signature-256'], github('n=1').headers['X-Hub-Signature-256']);
});

test('it sees the body as selectors do, the request and the event, and no secret', async (t) => {
  const files = { 't.js': 'const transform = (input) => input;' };
  const lines = `${UNSIGNED}transform = { file = "t.js" }`;
  const { inbox, send } = await serve(t, 'http', lines, { from: 'token', files });
  const seen = async (body, type) =>
    (await send(token(body, { 'Content-Type': type, 'X-Shop': 'A' }), '/webhooks/token?q=a+b&r=1&r=2'))
      .request;

  const request = await seen('{"a":[1]}', 'application/json');
  const { body, text, headers, query, event } = request.json;
  assert.deepEqual([body, text, query], [{ a: [1] }, '{"a":[1]}', { q: 'a b', r: ['1', '2'] }]);
  assert.equal(headers['x-shop'], 'A');
  const [stored] = inbox.events();
  assert.deepEqual(event, {
    id: stored.event_id,
    type: '',
    source: 'token',
    entity: null,
    received_at: new Date(stored.received_at).toISOString(),
    message_id: request.headers['webhook-id'],
  });
  assert(!request.text.includes(SECRET));

  const form = 'application/x-www-form-urlencoded';
  for (const [sent, type, expected] of [
    ['a=1&b=x+y', form, { a: '1', b: 'x y' }],
    ['payload=%7B%22a%22%3A2%7D', form, { a: 2 }],
    ['a=%92%8D%95%B6', `${form}; charset=Shift_JIS`, { a: '注文' }],
    ['<xml><A>text</A></xml>', 'text/xml', { xml: { A: 'text' } }],
    ['plain words', 'text/plain', null],
  ]) {
    assert.deepEqual((await seen(sent, type)).json.body, expected);
  }
});

test('long integers keep every digit, and text that looks like one stays text', async (t) => {
  const code = `{ ...body, text: \`\${body.id}\`, inner: JSON.parse(body.inner),
    again: JSON.stringify([body.id]), small: body.small + 1 }`;
  const { send } = await serve(t, 'http', UNSIGNED + transform(code));
  const same = '"id":12345678901234567890123,"low":-9007199254740993,"s":"\\"12345678901234567890"';
  const { request } = await send(
    github(`{${same},"small":9007199254740990,"f":0.12345678901234567890,"inner":"[9007199254740993]"}`),
  );
  assert.equal(
    request.text,
    `{${same},"small":9007199254740991,"f":0.12345678901234568,"inner":[9007199254740993],` +
      '"text":"12345678901234567890123","again":"[12345678901234567890123]"}',
  );
});

test('amounts and times are printed for people, in time_zone', async (t) => {
  const code = "`${body.yen.toLocaleString()} ${new Date(body.at * 1000).toLocaleString('ja-JP')}`";
  const top = 'time_zone = "Asia/Tokyo"';
  const { send } = await serve(t, 'http', UNSIGNED + transform(code), { top });
  const { request } = await send(github({ yen: 1234567, at: 1790000000 }));
  assert.equal(request.text, '1,234,567 2026/9/21 23:13:20');
  const long = await send(github('{"yen":12345678901234567891,"at":0}'));
  assert.equal(long.request.text, '12,345,678,901,234,567,891 1970/1/1 9:00:00');
});

test('the form type encodes an object, for gas too', async (t) => {
  const type = 'application/x-www-form-urlencoded';
  const code = "{ a: 'x y&=', tags: [1, 2], address: { city: '東京' }, none: null }";
  const { send } = await serve(t, 'gas', `${transform(code)}content_type = "${type}"`);
  const { request } = await send(github());
  assert.equal(request.headers['content-type'], type);
  assert.deepEqual(
    [...new URLSearchParams(request.text)].map((field) => field.join(':')),
    ['a:x y&=', 'tags:1', 'tags:2', 'address[city]:東京'],
  );
});

test('a transform that throws or gives nothing fails, sends nothing, and can be fixed', async (t) => {
  const lines = `${UNSIGNED}transform = { file = "t.js" }`;
  const files = { 't.js': 'function transform({ body }) {\n\n  return body.a.b;\n}' };
  const { inbox, mock, send } = await serve(t, 'http', lines, { files });
  const { attempt } = await send(github({}));
  assert.equal(attempt.status, 'failed');
  assert.match(attempt.summary, /^The transform failed at line 3 of t\.js\. TypeError/);
  assert.match((await send(github({ a: {} }))).attempt.summary, /Its value is undefined/);
  assert.match(inbox.notices('delivery.failed')[0].message, /line 3 of t\.js/);
  assert.equal(mock.requests.length, 0);

  inbox.write('t.js', 'const transform = () => [];');
  await inbox.reload();
  await inbox.api('/api/events/1/retry', { json: {} });
  await inbox.settled();
  assert.equal(mock.requests[0].text, '[]');
});

test('a chat message mentions nobody, as text or as a payload', async (t) => {
  const code = `body.plain ? \`*New* \${body.s}\` : { link_names: true, content: body.s,
    allowed_mentions: { parse: ['everyone'] }, blocks: [{ text: { type: 'mrkdwn', text: body.s } }] }`;
  const s = '<!channel> <@U1> @everyone <https://a.example|b>';
  const chat = (format) => serve(t, 'chat', `${transform(code)}format = "${format}"\nrate_limit = "99/s"`);

  const slack = await chat('slack');
  assert.deepEqual((await slack.send(github({ s, plain: true }))).request.json, {
    text: '*New* &lt;!channel&gt; &lt;@U1&gt; @everyone &lt;https://a.example|b&gt;',
  });
  const { json } = (await slack.send(github({ s }))).request;
  assert.equal(json.link_names, undefined);
  assert.deepEqual(json.blocks[0].text, {
    type: 'mrkdwn',
    text: '&lt;!channel> &lt;@U1> @everyone <https://a.example|b>',
    verbatim: true,
  });

  const discord = await chat('discord');
  for (const plain of [true, false]) {
    const { request } = await discord.send(github({ s, plain }));
    assert.equal(request.json.content, plain ? `*New* ${s}` : s);
    assert.deepEqual(request.json.allowed_mentions, { parse: [] });
  }
});

test('values in path are encoded, and cannot lead elsewhere', async (t) => {
  const lines = `${UNSIGNED}method = "patch"\npath = "/customers/{/id}?note={/note}"`;
  const { send } = await serve(t, 'http', lines);
  const { request } = await send(github({ id: '@evil.example/a?b#c 日', note: '../&x' }));
  assert.equal(request.method, 'PATCH');
  assert.equal(
    request.url,
    '/v1/customers/%40evil.example%2Fa%3Fb%23c%20%E6%97%A5?key=k&note=..%2F%26x',
  );
  assert.equal((await send(github({ id: 7 }))).request.url, '/v1/customers/7?key=k&note=');
  for (const id of ['..', '.', '../../admin', '..\\admin', '', undefined, 'x'.repeat(9000)]) {
    const refused = await send(github({ id }));
    assert.equal(refused.attempt.status, 'failed', id);
    assert.equal(refused.request, undefined);
  }
});

test('a GET has no body, and is signed so', async (t) => {
  const lines = 'method = "GET"\npath = "?id={/id}"\nsecret = { file = "test.secret" }';
  const { request } = await (await serve(t, 'http', lines)).send(github({ id: 7 }));
  assert.deepEqual([request.method, request.url, request.text], ['GET', '/v1/?key=k&id=7', '']);
  const { 'webhook-id': id, 'webhook-timestamp': at } = request.headers;
  assert.equal(
    request.headers['webhook-signature'],
    new Webhook(SECRET).sign(id, new Date(at * 1000), ''),
  );
});

test('check refuses keys that could not work together', async (t) => {
  const inbox = await Inbox.create(t, '');
  for (const [kind, lines, error] of [
    ['http', 'method = "GET"\ntransform = "1"', /GET has no body/],
    ['http', 'method = "HEAD"', /PATCH/],
    ['http', 'path = ".evil.example/{/id}"', /starts with/],
    ['http', 'path = "/../{/id}"', /"\.\."/],
    ['http', 'content_type = "text/csv"', /transform/],
    ['http', 'transform = "1"\ncontent_type = "text/csv; charset=Shift_JIS"', /UTF-8/],
    ['http', 'transform = "1"\nheaders = { Content-Type = "text/csv" }', /content_type/],
    ['chat', 'transform = "1"\ntext = "a"', /text or transform/],
    ['sheet', 'transform = "1"', /takes no transform/],
  ]) {
    const sign = kind === 'http' ? UNSIGNED : '';
    inbox.configure(
      source('github') + destination('app', kind, 'github', 'http://127.0.0.1:9', sign + lines),
    );
    const { status, stderr } = await inbox.cli(['check']);
    assert.equal(status, 2, lines);
    assert.match(stderr, error);
  }
});

test('try runs the file as it is now, shows no secret, and changes nothing', async (t) => {
  const mock = await receiver(t);
  const inbox = await Inbox.serve(t, source('github'));
  for (const body of [{ pay: { n: 9 } }, { pay: { n: 1 } }, {}]) {
    await inbox.post('github', github(body));
  }
  await inbox.post('github', github({}, { type: 'ping' }));
  const before = await inbox.settled();

  const rules = `types = ["push"]\nfilter = "body.pay.n > 5"\n${transform('{ n: body.pay.n }')}`;
  inbox.write('key', 'k3y');
  inbox.configure(`${source('github')}
${destination('app', 'http', 'github', `${mock.url}/t0ken?t=t0ken`, rules)}
method = "PUT"\npath = "/orders/{/pay/n}"\nheaders = { X-Key = { file = "key" } }
secret = { file = "test.secret" }
[destinations.run]\nkind = "command"\nfrom = ["github"]\nrun = ["touch", "ran"]\n${rules}
env = { KEY = { file = "key" }, N = { value = "/pay/n" } }
[destinations.log]\nkind = "sheet"\nfrom = ["github"]\nsheet = "log"\ncolumns = [["N", "/pay/n"]]`);

  const all = await inbox.cli(['try', 'app', '--query', 'source:github', '--json']);
  assert.equal(all.status, 1);
  const [ping, broken, small, taken] = all.stdout.trim().split('\n').map(JSON.parse);
  assert.deepEqual([ping.id, ping.result, small.result], [4, 'not_taken', 'not_taken']);
  assert.match(ping.reason, /"ping"/);
  assert.match(small.reason, /filter gave false/);
  assert.equal(broken.result, 'failed');
  assert.match(broken.reason, /line 1 .*TypeError/);
  assert.equal(taken.send.target, `PUT ${mock.url}/…/orders/9`);
  assert.equal(taken.send.body, '{"n":9}');

  let printed = all.stdout;
  for (const [name, expected] of [
    ['app', /X-Key: \[secret\][^]*\{"n":9\}/],
    ['run', /touch ran[^]*KEY: \[secret\]\s+N: 9[^]*\{"n":9\}/],
    ['log', /N: 9/],
  ]) {
    const { status, stdout } = await inbox.cli(['try', name, '1']);
    assert.equal(status, 0);
    assert.match(stdout, expected);
    printed += stdout;
  }
  assert.doesNotMatch(printed, /k3y|t0ken|whsec_/);
  assert.deepEqual([inbox.events(), mock.requests], [before, []]);
  assert.deepEqual(inbox.sql('SELECT * FROM deliveries'), []);

  for (const [words, status, error] of [
    [['ap', '1'], 2, /Did you mean "app"/],
    [['app'], 2, /ID or --query/],
    [['app', '1', '--query', 'x'], 2, /ID or --query/],
    [['app', '99'], 1, /no event 99/],
  ]) {
    const misused = await inbox.cli(['try', ...words]);
    assert.equal(misused.status, status);
    assert.match(misused.stderr, error);
  }
});
