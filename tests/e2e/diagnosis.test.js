// A refusal names its cause to the operator, from `verify` and from the server, and to nobody else.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { after, before, test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { until } from './support/http.js';
import { Inbox, SECRET } from './support/inbox.js';
import { KEYS, PUBLIC_URL, inboxOfAll, mac, signed } from './support/providers.js';
import { source } from './support/senders.js';

const OTHER = 'the secret of the other source';
const MORE = ['neighbour', 'padded']
  .map((name) => `[sources.${name}]\nprovider = "github"\nsecret = { file = "${name}.secret" }\n`)
  .join('');

let inbox;
before(async () => {
  inbox = await inboxOfAll(null, MORE, { 'neighbour.secret': OTHER, 'padded.secret': 'padded \n' });
  await inbox.start();
});
after(() => inbox.close());

function verify(name, { body, headers }, options = [], where = inbox) {
  where.write('captured', body);
  const lines = Object.entries(headers).flatMap((pair) => ['--header', pair.join(': ')]);
  return where.cli(['verify', name, '--body-file', 'captured', ...lines, ...options]);
}

const withHeader = async (name, header, value) =>
  signed(name, { body: '{}', headers: { [header]: value } });
const withBody = async (name, signedBody, body) => ({
  ...(await signed(name, { body: signedBody })),
  body,
});
const decoded = Buffer.from(SECRET.slice('whsec_'.length), 'base64');

const AWKWARD = { 'a " b': ['承認 \\', 1] };

// The source, the cause, what its sentence must say, and the request.
const CASES = [
  [
    'github',
    'missing_signature',
    /no X-Hub-Signature-256 header/,
    () => withHeader('github', 'X-Hub-Signature-256', undefined),
  ],
  ['github', 'other_provider', /Stripe-Signature header is Stripe's/, () => signed('stripe')],
  [
    'bitbucket',
    'other_provider',
    /provider = "github"/,
    () => withHeader('github', 'X-Hub-Signature', 'sha1=00'),
  ],
  ['zoom', 'other_provider', /provider = "meta"/, () => signed('meta')],
  ['token', 'other_provider', /provider = "github"/, () => signed('github')],
  ['github', 'other_source', /"neighbour"/, () => signed('github', { key: OTHER })],
  ['kintone', 'other_source', /"neighbour"/, () => signed('kintone', { key: OTHER })],
  [
    'padded',
    'secret_whitespace',
    /This source's secret/,
    () => signed('github', { key: 'padded' }),
  ],
  ['github', 'secret_whitespace', /sender's copy/, () => signed('github', { key: `${SECRET}\n` })],
  [
    'envelope',
    'secret_encoding',
    /but decoded from base64/,
    () => signed('envelope', { key: decoded }),
  ],
  [
    'chatwork',
    'secret_encoding',
    /but as text/,
    () =>
      withHeader('chatwork', 'X-ChatWorkWebhookSignature', mac(KEYS.chatwork.key, '{}', 'base64')),
  ],
  [
    'line',
    'signature_encoding',
    /as <hex>.* expects <base64>/,
    () => withHeader('line', 'x-line-signature', mac(SECRET, '{}')),
  ],
  [
    'github',
    'signature_encoding',
    /as <hex>.* expects sha256=<hex>/,
    () => withHeader('github', 'X-Hub-Signature-256', mac(SECRET, '{}')),
  ],
  ['github', 'body_line_end', /gained a final line end/, () => withBody('github', '{}', '{}\n')],
  [
    'sendgrid',
    'body_line_end',
    /lost its final line end/,
    () => withBody('sendgrid', '[]\r\n', '[]'),
  ],
  ['slack', 'body_line_end', /LF and CRLF/, () => withBody('slack', '{\n}', '{\r\n}')],
  [
    'github',
    'body_reformatted',
    /was indented/,
    () => withBody('github', JSON.stringify(AWKWARD), `${JSON.stringify(AWKWARD, null, 2)}\r\n`),
  ],
  [
    'shopify',
    'body_reformatted',
    /The body was indented/,
    () => withBody('shopify', '<xml><A>1</A></xml>', '<xml>\n  <A>1</A>\n</xml>'),
  ],
  ['slack', 'body_reformatted', /byte order mark/, () => withBody('slack', '{ }', '\uFEFF{ }')],
  [
    'standard-webhooks',
    'bad_signature',
    /v2a of Standard Webhooks, which is not supported/,
    () => withHeader('standard-webhooks', 'webhook-signature', 'v2a,AAAA'),
  ],
  [
    'mailgun',
    'clock_skew',
    /a retry that kept the time .* tolerance = "9h"/,
    () => signed('mailgun', { at: Date.now() - 7_200_000 }),
  ],
  [
    'stripe',
    'clock_skew',
    /is 2 h.* behind our clock/,
    () => signed('stripe', { at: Date.now() - 7_200_000 }),
  ],
  [
    'slack',
    'clock_skew',
    /is 2 h.* ahead of our clock/,
    () => signed('slack', { at: Date.now() + 7_800_000 }),
  ],
  [
    'envelope',
    'bad_timestamp',
    /milliseconds, not seconds/,
    () => signed('envelope', { at: Date.now() * 1000 }),
  ],
  [
    'zoom',
    'bad_timestamp',
    /no x-zm-request-timestamp header/,
    () => withHeader('zoom', 'x-zm-request-timestamp', undefined),
  ],
  [
    'twilio',
    'wrong_url',
    /signed "http:\/\/hooks.example.com\/webhooks\/twilio"/,
    () => signed('twilio', { url: 'http://hooks.example.com/webhooks/twilio' }),
  ],
  [
    'square',
    'wrong_url',
    /signed ".*\/square\/"/,
    () => signed('square', { url: `${PUBLIC_URL}/webhooks/square/` }),
  ],
  [
    'hubspot',
    'bad_signature',
    /URL is signed too/,
    () => signed('hubspot', { url: 'https://example.org/' }),
  ],
  [
    'github',
    'bad_signature',
    /the secret or the body differs/,
    () => signed('github', { key: 'unknown' }),
  ],
  [
    'twilio',
    'bad_signature',
    /more than 10000 fields/,
    () => withBody('twilio', 'a=1', 'a&'.repeat(10_000)),
  ],
  ['gas', 'missing_token', /\?token=/, () => withHeader('gas', 'Authorization', undefined)],
  [
    'telegram',
    'bad_token',
    /not this source's secret/,
    () => signed('telegram', { key: 'unknown' }),
  ],
];

for (const [name, cause, sentence, make] of CASES) {
  test(`${cause} at ${name}: ${sentence.source}`, async () => {
    const request = await make();
    const { status, stdout } = await verify(name, request);
    assert.equal(status, 1);
    assert(stdout.startsWith(`invalid (${cause}): `), stdout);
    assert.match(stdout, sentence);

    const reply = await inbox.post(name, request);
    assert.deepEqual([reply.status, reply.text], [401, 'unauthorized']);
  });
}

test('the server records the same causes, and no secret or expected signature', async () => {
  const rows = () => inbox.sql('SELECT * FROM rejections');
  const total = () => rows().reduce((sum, row) => sum + row.count, 0);
  await until(() => total() === CASES.length);
  for (const [name, cause, sentence] of CASES) {
    const row = rows().find(({ source: at, reason }) => at === name && reason === cause);
    assert.match(row?.message ?? `no ${cause} at ${name}`, sentence);
  }
  const expected = mac(SECRET, (await signed('github')).body);
  const told = JSON.stringify(rows()) + inbox.log;
  for (const secret of [SECRET, OTHER, expected]) assert(!told.includes(secret));
});

test('the server names an old signature over compressed bytes as clock skew', async (t) => {
  const own = await Inbox.serve(t, source('standard-webhooks'));
  const headers = { 'Content-Encoding': 'gzip' };
  const old = await signed('standard-webhooks', { body: gzipSync('{}'), headers, at: 1e12 });
  assert.equal((await own.post('standard-webhooks', old)).status, 401);
  const { reason } = await until(() => own.sql('SELECT reason FROM rejections')[0]);
  assert.equal(reason, 'clock_skew');
});

test("`verify` agrees with GitHub's published value", async (t) => {
  const files = { 'test.secret': "It's a Secret to Everybody" };
  const own = await Inbox.create(t, source('github'), { files });
  const digest = '757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17';
  const headers = { 'X-Hub-Signature-256': `sha256=${digest}` };
  const verdict = await verify('github', { body: 'Hello, World!', headers }, [], own);
  assert.deepEqual([verdict.status, verdict.stdout], [0, 'valid\n']);
  assert.equal((await verify('github', { body: 'Hello, World?', headers }, [], own)).status, 1);
});

test('`verify --at` holds the tolerance to the second, both ways', async () => {
  const request = await signed('stripe', { at: 1_790_000_000_000 });
  for (const [at, status] of [
    ['1790000300', 0],
    ['1790000301', 1],
    ['1789999700', 0],
    ['1789999699', 1],
    ['2026-09-21T14:13:20Z', 0],
    ['yesterday', 2],
  ]) {
    assert.equal((await verify('stripe', request, ['--at', at])).status, status, at);
  }
  assert.match((await verify('stripe', request, ['--at', '1790000301'])).stdout, /\(301 s\)/);
});

test('`verify` takes a URL, pasted headers, standard input and a compressed body', async () => {
  const url = 'https://example.org/elsewhere?a=1';
  assert.equal((await verify('square', await signed('square', { url }), ['--url', url])).status, 0);
  const token = ['--url', `/webhooks/token?token=${SECRET}`];
  assert.equal((await verify('token', { body: '', headers: {} }, token)).status, 0);

  const { body, headers } = await signed('slack', { headers: { 'Content-Encoding': 'gzip' } });
  const block = Object.entries(headers)
    .map((pair) => `${pair.join(':  ')}\r\n`)
    .join('');
  const args = ['verify', 'slack', '--body-file', '-', '--header'];
  assert.equal((await inbox.cli([...args, block], { input: gzipSync(body) })).stdout, 'valid\n');
  assert.equal((await inbox.cli([...args, 'no colon'])).status, 2);
});

test('`verify` reads headers as they are copied, or says which line it cannot read', async () => {
  const target = '/webhooks/twilio?n=1';
  const { body, headers } = await signed('twilio', { url: PUBLIC_URL + target });
  inbox.write('captured', body);
  const judge = (block) =>
    inbox.cli(['verify', 'twilio', '--body-file', 'captured', '--header', block]);
  const lines = Object.entries(headers).map((pair) => pair.join(': '));
  const listed = Object.entries(headers).map(([name, value]) => [name, [value]]);
  for (const block of [
    [`POST ${target} HTTP/1.1`, ...lines, ''].map((line) => `> ${line}\r`).join('\n'),
    [`\uFEFFRequest URL: ${PUBLIC_URL}${target}`, 'Request method: POST', ...lines].join('\n'),
    [':method: POST', ':scheme: https', `:path: ${target}`, ...lines].join('\n'),
    JSON.stringify({ ':path': target, ...headers }, null, 2),
    JSON.stringify({ ':path': target, ...Object.fromEntries(listed) }),
  ]) {
    assert.equal((await judge(block)).stdout, 'valid\n', block);
  }
  const { status, stderr } = await judge(`Accept: */*\n-H 'Authorization: Bearer ${SECRET}'`);
  assert.equal(status, 2);
  assert.match(stderr, /Line 2 of the headers/);
  assert(!stderr.includes(SECRET));
});

test('`verify` names the cause for a compressed or re-encoded file too', async () => {
  const headers = { 'Content-Encoding': 'gzip' };
  const old = await signed('standard-webhooks', { body: gzipSync('{}'), headers, at: 1e12 });
  assert.match((await verify('standard-webhooks', old)).stdout, /^invalid \(clock_skew\)/);
  for (const [file, advice] of [
    [gzipSync('{}'), /add --header 'Content-Encoding: gzip'/],
    [Buffer.from('\uFEFF{}', 'utf16le'), /UTF-16/],
  ]) {
    assert.match((await verify('github', await withBody('github', '{}', file))).stdout, advice);
  }
});

test('a body that each trial must parse again is changed only while it is small', async (t) => {
  const signature = `[sources.xml.signature]
    header = "X-Signature"
    signed = "{timestamp}.{body}"
    timestamp = "/xml/Time"`;
  const own = await Inbox.serve(t, `${source('xml', 'hmac')}\n${signature}`);
  const causeAt = async (size) => {
    const time = Math.floor(Date.now() / 1000);
    const body = `<xml><Time>${time}</Time><A>${'a'.repeat(size)}</A></xml>`;
    const value = createHmac('sha256', SECRET).update(`${time}.${body}`).digest('hex');
    const headers = { 'Content-Type': 'text/xml', 'X-Signature': value };
    const { stdout } = await verify('xml', { body: `${body}\n`, headers }, [], own);
    return stdout.match(/^invalid \((\w+)\)/)?.[1] ?? stdout;
  };
  assert.equal(await causeAt(32_000), 'body_line_end');
  assert.equal(await causeAt(33_000), 'bad_signature');
});
