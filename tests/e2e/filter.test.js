// `filter`: what it sees, what it turns down, and how it fails.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { attempts, destination } from './support/forwarding.js';
import { receiver, until } from './support/http.js';
import { Inbox } from './support/inbox.js';
import { github, source } from './support/senders.js';

const app = (name, { url }, extra = '') =>
  destination(name, 'http', 'github', `${url}/${name}`, `sign = "none"\n${extra}`);
const filtered = (mock, code, extra = '') =>
  source('github') + app('app', mock, `filter = ${JSON.stringify(code)}\n${extra}`);

async function post(inbox, ...bodies) {
  for (const body of bodies) assert.equal((await inbox.post('github', github(body))).status, 202);
}

const deliveries = (inbox, name = 'app') =>
  inbox
    .sql(`SELECT event, status FROM deliveries WHERE destination = '${name}' ORDER BY event`)
    .map(({ event, status }) => `${event} ${status}`);

async function act(inbox, ...words) {
  const { status, stdout, stderr } = await inbox.cli(words);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

// Each event with `slow` uses up its time, and fails.
const SLOW = '(() => { while (body.slow); return body.n > 0; })()';

test('an event that is turned down gets no delivery, and its timeline says why', async (t) => {
  const mock = await receiver(t);
  const inbox = await Inbox.serve(t, filtered(mock, 'body.amount > 50000 && body.paid;'));
  await post(inbox, { amount: 50001, paid: true }, { amount: 9 }, { amount: 50001 });
  const events = await inbox.settled();
  assert.deepEqual(new Set(events.map((event) => event.processing_status)), new Set(['succeeded']));
  assert.deepEqual(deliveries(inbox), ['1 succeeded']);
  assert.equal(mock.requests.length, 1);
  assert.match(await act(inbox, 'events', 'show', '2'), /app.*filter gave false/);
  assert.match(await act(inbox, 'events', 'show', '3'), /app.*filter gave undefined/);
});

test('it works on a sheet and a script, and only after types and when', async (t) => {
  const rules = 'from = ["github"]\nwhen = { "/kind" = "order" }\nfilter = "body.order.total > 5"';
  const inbox = await Inbox.serve(
    t,
    `${source('github')}
[destinations.sheet]\nkind = "sheet"\nsheet = "log"\ncolumns = [["Id", "event:id"]]\n${rules}
[destinations.script]\nkind = "script"\nfiles = ["Code.gs"]\n${rules}`,
    { files: { 'Code.gs': 'function doPost() {}' } },
  );
  await post(inbox, {}, ...[5, 6].map((total) => ({ kind: 'order', order: { total } })));
  await inbox.settled();
  for (const name of ['sheet', 'script']) assert.deepEqual(deliveries(inbox, name), ['3 succeeded']);
});

test('nothing that one event leaves reaches the next', async (t) => {
  const code = `let seen = 0;
    const filter = () => ++seen + (globalThis.n = (globalThis.n ?? 0) + 1) + (Array.prototype.n = ([].n ?? 0) + 1) === 3;`;
  const config = source('github') + app('app', await receiver(t), 'filter = { file = "f.js" }');
  const inbox = await Inbox.serve(t, config, { files: { 'f.js': `\uFEFF${code}` } });
  await post(inbox, { n: 1 }, { n: 2 }, { n: 3 });
  await inbox.settled();
  assert.deepEqual(deliveries(inbox), ['1 succeeded', '2 succeeded', '3 succeeded']);
});

test('under order = "latest", only an event that is taken supersedes another', async (t) => {
  const mock = await receiver(t);
  const inbox = await Inbox.serve(t, filtered(mock, 'body.push.n > 0', 'order = "latest"'));
  await inbox.api('/api/destinations/app/pause', { json: {} });
  await post(inbox, { push: { n: 1 } }, { push: { n: 2 } }, { push: { n: 0 } }, {});
  await until(() => deliveries(inbox).includes('4 failed'));
  await inbox.api('/api/destinations/app/resume', { json: {} });
  await inbox.settled();
  assert.deepEqual(deliveries(inbox), ['1 skipped', '2 succeeded', '4 failed']);
});

test('a throw fails the delivery with its line and a notice, and Retry runs the fix', async (t) => {
  const mock = await receiver(t);
  const config = source('github') + app('app', mock, 'filter = { file = "f.js" }');
  const broken = 'function filter({ body }) {\n  throw new Error(body.name);\n}';
  const inbox = await Inbox.serve(t, config, { files: { 'f.js': broken } });
  await post(inbox, { name: 'private-name', n: 1 }, { n: 0 });
  const [first] = await attempts(inbox, 'app', 2);
  assert.equal(first.status, 'failed');
  assert.equal(first.summary, 'The filter failed at line 2 of f.js. Error: private-name');
  const [notice] = await until(() => inbox.notices('delivery.failed').length > 0 && inbox.notices('delivery.failed'));
  assert.match(notice.message, /line 2 of f\.js/);
  assert.doesNotMatch(JSON.stringify(notice) + inbox.log, /private-name/);

  inbox.write('f.js', 'async function filter({ body }) { return body.n > 0; }');
  await inbox.reload();
  for (const id of [1, 2]) await inbox.api(`/api/events/${id}/retry`, { json: {} });
  await inbox.settled();
  assert.deepEqual(deliveries(inbox), ['1 succeeded', '2 skipped']);
  assert.equal(mock.requests.length, 1);
});

test('too much time or memory, and a function as the value, are failures too', async (t) => {
  const code = `body.n === 1 ? ${SLOW} : body.n === 2 ? new ArrayBuffer(3e8) : body.n === 3 ? () => 0 : 1`;
  const inbox = await Inbox.serve(t, filtered(await receiver(t), code));
  await post(inbox, { n: 1, slow: true }, { n: 2 }, { n: 3 }, { n: 4 });
  const [slow, large, mistaken, good] = await attempts(inbox, 'app', 4);
  assert.match(slow.summary, /line 1 of destinations\.app\.filter\. It ran for more than 1/);
  assert.match(large.summary, /more than 256 ?MiB of memory/);
  assert.match(mistaken.summary, /Its value is function/);
  assert.deepEqual([slow.status, large.status, mistaken.status], Array(3).fill('failed'));
  assert.equal(good.status, 'succeeded');
});

test('a slow filter delays no other destination, and its backlog survives a kill', async (t) => {
  const mock = await receiver(t);
  const config = (code) => filtered(mock, code, 'order = "arrival"') + app('other', mock);
  const inbox = await Inbox.serve(t, config(SLOW));
  const numbers = Array.from({ length: 100 }, (_, n) => n);
  await post(inbox, ...numbers.map((n) => ({ n: n % 2 && n, slow: true })));
  await attempts(inbox, 'other', numbers.length);
  // On a slow machine, the notice of the first failure takes a number among these.
  const [last, status] = deliveries(inbox).at(-1).split(' ');
  assert.equal(status, 'pending');

  assert.equal((await inbox.api(`/api/events/${last}/cancel`, { json: {} })).status, 200);
  await inbox.kill();
  const failed = deliveries(inbox).filter((each) => each.endsWith('failed')).length - 1;
  inbox.configure(config('body.n > 0'));
  await inbox.start();
  await inbox.settled();
  assert.deepEqual(
    mock.requests.filter(({ url }) => url === '/app').map(({ json }) => json.n),
    numbers.filter((n) => n % 2 && n >= failed && n < 99),
  );
});

for (const [change, rules] of [
  ['changed', 'filter = "true"'],
  ['removed', ''],
]) {
  test(`events that wait for a filter keep their order when it is ${change}`, async (t) => {
    const mock = await receiver(t);
    const inbox = await Inbox.serve(t, filtered(mock, SLOW));
    await post(inbox, ...Array.from({ length: 30 }, (_, n) => ({ n, slow: true })));
    inbox.configure(
      source('github') + app('new', mock, `${rules}\norder = "arrival"\nrenamed_from = "app"`),
    );
    await inbox.reload();
    await post(inbox, { n: 30 });
    await inbox.settled();
    const failed = deliveries(inbox, 'new').filter((each) => each.endsWith('failed')).length;
    assert(failed < 30);
    assert.deepEqual(
      mock.requests.map(({ json }) => json.n),
      Array.from({ length: 31 - failed }, (_, n) => failed + n),
    );
  });
}

test('a replay asks the filter of today', async (t) => {
  const mock = await receiver(t);
  const inbox = await Inbox.serve(t, filtered(mock, 'body.n === 1'));
  await post(inbox, { n: 1 }, { n: 2 });
  await inbox.settled();
  inbox.configure(filtered(mock, 'body.n === 2'));
  await inbox.reload();
  for (const id of [1, 2]) await inbox.api(`/api/events/${id}/replay`, { json: {} });
  await inbox.settled();
  assert.deepEqual(deliveries(inbox), ['1 skipped', '2 succeeded']);
  assert.equal(mock.requests.length, 2);
  assert.doesNotMatch(await act(inbox, 'events', 'show', '2'), /filter gave/);
});

test('a sender that waits for a reply is answered when the filter says no', async (t) => {
  const config = `${source('github', 'github', 'reply_from = "echo"\nreply_timeout = "60s"')}
[destinations.echo]\nkind = "command"\nfrom = ["github"]\nrun = ["cat"]\nfilter = "body.n > 0"`;
  const inbox = await Inbox.serve(t, config);
  assert.equal((await inbox.post('github', github({ n: 1 }))).text, '{"n":1}');
  assert.equal((await inbox.post('github', github({ n: 0 }))).status, 202);
});

test('check compiles expressions and files', async (t) => {
  const mock = { url: 'http://127.0.0.1:9' };
  const files = { 'bad.js': 'function filter() {\n  return 1 +;\n}', 'none.js': 'function f() {}' };
  const inbox = await Inbox.create(t, '', { files });
  for (const [line, error] of [
    ['filter = "body.amount >"', /ukebako\.toml:\d+: .*filter: SyntaxError/],
    ['transform = "`open"', /ukebako\.toml:\d+: .*transform: SyntaxError/],
    ['filter = { file = "bad.js" }', /bad\.js:2: SyntaxError/],
    ['filter = { file = "none.js" }', /none\.js.*must define function filter/],
    ['filter = { file = "absent.js" }', /absent\.js/],
    ['filter = "bad.js"', /\{ file = "bad\.js" \}/],
    ['filter = true', /filter/],
  ]) {
    inbox.configure(source('github') + app('app', mock, line));
    const { status, stderr } = await inbox.cli(['check']);
    assert.equal(status, 2, line);
    assert.match(stderr, error);
  }
});

test('check warns of a when that cannot mean what it seems to, with a filter that does', async (t) => {
  const mock = await receiver(t);
  const cases = [
    ['"/data/amount" = ">50000"', { data: { amount: 50001 } }, { data: { amount: 50000 } }],
    ['"/by/login" = "!dependabot*"', { by: { login: 'ann' } }, { by: { login: 'dependabot[bot]' } }],
    ['"/labels/*/name" = "bug"', { labels: [{}, { name: 'bug' }] }, { labels: [{ name: 'x' }] }],
    ['"/labels[0]/a-b" = ["*.md", 7]', { labels: [{ 'a-b': 7 }] }, { labels: [{ 'a-b': 'amd' }] }],
    ['"/ref" = ["^v\\\\d", "!v0*"]', { ref: 'v1' }, { ref: 'v0.1' }],
  ];
  const inbox = await Inbox.create(t, '');
  let config = source('github');
  for (const [index, [condition]] of cases.entries()) {
    inbox.configure(source('github') + app('app', mock, `when = { ${condition} }`));
    const { status, stdout } = await inbox.cli(['check', '--strict']);
    assert.equal(status, 2, condition);
    const [, advice] = stdout.match(/Write (filter = ".*") instead\./);
    config += app(`d${index}`, mock, `types = ["t${index}"]\n${advice}`);
  }
  inbox.configure(config + app('plain', mock, 'when = { "/items[]" = ["<b>", "!", "a*"] }'));
  await act(inbox, 'check', '--strict');
  await inbox.start();
  for (const [index, [, taken, other]] of cases.entries()) {
    for (const body of [taken, other]) await inbox.post('github', github(body, { type: `t${index}` }));
  }
  await inbox.settled();
  for (const index of cases.keys()) {
    assert.deepEqual(deliveries(inbox, `d${index}`), [`${2 * index + 1} succeeded`]);
  }
});
