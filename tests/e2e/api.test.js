// The admin API's real replies, held against its OpenAPI description.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { test } from 'node:test';

import Ajv from 'ajv';
import addFormats from 'ajv-formats';

import { accept, configuration, detail, fill, search, serve } from './support/admin.js';
import { SETTINGS, VIEWER_TOKEN } from './support/admin.js';
import { receiver, until } from './support/http.js';
import { ADMIN_TOKEN, SECRET } from './support/inbox.js';
import { envelope, github, source, token } from './support/senders.js';

// Calls operations by their place in the description, and checks each reply against it.
class DescribedApi {
  ajv = addFormats(new Ajv({ strict: false, allErrors: true }));
  secrets = [ADMIN_TOKEN, VIEWER_TOKEN, SECRET.slice('whsec_'.length, -1)];

  static async of(inbox) {
    const api = new DescribedApi();
    api.inbox = inbox;
    api.description = (await inbox.api('/api/openapi.json')).json;
    api.untried = new Set(api.operations());
    return api;
  }

  operations() {
    return Object.entries(this.description.paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    );
  }

  // The value with references resolved and allOf merged. An object that lists its properties is
  // closed, so that a field which the description lacks is found too.
  resolve(value) {
    if (Array.isArray(value)) return value.map((item) => this.resolve(item));
    if (value === null || typeof value !== 'object') return value;
    if (value.$ref) {
      const steps = value.$ref.split('/').slice(1);
      return this.resolve(steps.reduce((parent, key) => parent[key], this.description));
    }
    if (value.allOf) {
      const parts = this.resolve(value.allOf);
      const properties = Object.assign({}, ...parts.map((part) => part.properties));
      return { ...parts[0], properties, required: parts.flatMap((part) => part.required) };
    }
    const entries = Object.entries(value).map(([key, item]) => [key, this.resolve(item)]);
    const closed = value.required?.length > 1 && { additionalProperties: false };
    return { ...closed, ...Object.fromEntries(entries) };
  }

  async call(operation, { status = 200, query = '', values = {}, ...options } = {}) {
    const [method, path] = operation.split(' ');
    const target = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(values[name] ?? 1));
    const reply = await this.inbox.api(target + query, { method, ...options });
    assert.equal(reply.status, status, `${operation}: ${reply.text}`);

    const { responses } = this.resolve(this.description.paths[path][method.toLowerCase()]);
    const type = reply.headers['content-type'].split(';')[0];
    const content = (responses[status] ?? responses.default).content[type];
    assert(content, `${operation} is not described as giving ${type}`);
    if (type === 'application/json') {
      assert(
        this.ajv.validate(content.schema, reply.json),
        `${operation}: ${this.ajv.errorsText()}`,
      );
    }
    const whole = reply.text + JSON.stringify(reply.headers);
    for (const secret of this.secrets) assert(!whole.includes(secret), `${operation} has a secret`);
    if (status === 200) this.untried.delete(operation);
    return type === 'application/json' ? reply.json : reply;
  }
}

async function tryReading(api, { failed, quarantined }) {
  const { inbox } = api;
  const page = await api.call('GET /api/events', { query: '?summary=true' });
  for (const { id } of page.events) {
    await api.call('GET /api/events/{id}', { values: { id } });
    await api.call('GET /api/events/{id}/body', { values: { id } });
    await api.call('GET /api/events/{id}/routing', { values: { id } });
    await api.call('GET /api/events/{id}/mirror', { values: { id } });
    await api.call('GET /api/events/{id}/decoded', { values: { id } });
  }
  const { hints } = await api.call('GET /api/hints', { query: '?q=first-push+a%3E1' });
  assert.deepEqual([hints[0].q, hints[1].kind], ['id:first-push a>1', 'comparison']);
  for (const format of ['jsonl', 'csv']) {
    await api.call('GET /api/export', { query: `?format=${format}` });
  }
  const { counts, role, time_zone: zone } = await api.call('GET /api/status');
  assert.deepEqual([counts.quarantined, role, zone], [1, 'admin', 'Asia/Tokyo']);

  const { hours } = await api.call('GET /api/activity');
  assert.equal(hours.length, 48);
  assert(hours.at(-1).arrived + hours.at(-2).arrived >= inbox.events().length);

  const { groups } = await api.call('GET /api/quarantine');
  assert.deepEqual([groups[0].newest.id, groups[0].values], [quarantined, ['2']]);
  assert.deepEqual(await search(inbox, groups[0].q), [quarantined]);

  const rejection = await until(async () => (await api.call('GET /api/rejections')).rejections[0]);
  assert.deepEqual([rejection.source, rejection.status], ['github', 401]);

  const hook = (await api.call('GET /api/sources')).sources.find((it) => it.name === 'github');
  assert.deepEqual([hook.url, hook.rejected], [`${inbox.url}/webhooks/github`, 1]);
  const { destinations } = await api.call('GET /api/destinations');
  assert.equal(destinations.find((it) => it.name === 'deploy').counts.failed, 1);
  assert.deepEqual(await search(inbox, 'failed:deploy'), [failed]);

  const { providers } = await api.call('GET /api/providers');
  assert(providers.some((provider) => provider.name === 'stripe'));
  for (const path of ['/api/openapi.json', '/metrics', '/healthz']) await api.call(`GET ${path}`);
}

async function tryActing(api, { failed, unwanted, quarantined }) {
  const on = (id) => ({ values: { id } });
  await api.call('POST /api/events/{id}/release', { ...on(quarantined), status: 409 });
  await api.call('POST /api/events/{id}/release', { ...on(quarantined), json: { force: true } });
  await api.call('POST /api/events/{id}/replay', on(unwanted));
  await api.call('POST /api/destinations/{name}/pause', { values: { name: 'deploy' } });
  assert.equal((await api.call('GET /api/status')).stalled, 1);
  await api.call('POST /api/events/{id}/retry', { ...on(failed), json: { destination: 'deploy' } });
  await api.call('GET /api/events/{id}', on(failed));
  await api.call('POST /api/events/{id}/cancel', on(failed));
  await api.call('POST /api/destinations/{name}/resume', { values: { name: 'deploy' } });

  const { job } = await api.call('POST /api/bulk', {
    json: { action: 'retry', q: 'id:first-push' },
  });
  await until(async () => (await api.call('GET /api/bulk/{id}', on(job))).state === 'done');
  assert.equal((await api.call('DELETE /api/bulk/{id}', on(job))).changed, 1);
  await api.inbox.settled();
  const { events } = await api.call('POST /api/remains', { json: { q: 'id:first-push' } });
  assert.equal(events.count, 1);
  await api.call('DELETE /api/events/{id}', on(unwanted));
  await api.call('GET /api/events/{id}', { ...on(unwanted), status: 404 });
}

// The app refuses a test event, so its retry waits.
async function tryWaiting(api) {
  const toPlain = { values: { name: 'plain' }, json: { destinations: ['app'] } };
  const { event: id } = await api.call('POST /api/sources/{name}/test', toPlain);
  const fails = (n) =>
    until(async () => {
      const [{ attempts, due_at }] = (await detail(api.inbox, id)).deliveries.concat({});
      return attempts >= n && due_at;
    });
  await fails(1);
  await api.call('POST /api/events/{id}/try-now', { values: { id } });
  await fails(2);
  const { destinations } = await api.call('GET /api/destinations');
  assert.equal(destinations.find((it) => it.name === 'app').last_error.event, id);
  await api.call('POST /api/destinations/{name}/try-now', { values: { name: 'app' } });
}

async function trySheets(api) {
  const values = { book: 'log', sheet: '申込' };
  const csv = { values, body: 'name\r\n山田\r\n' };
  await api.call('PUT /api/sheets/{book}/{sheet}.csv', csv);
  await api.call('GET /api/sheets/{book}/{sheet}.csv', { values });
  await api.call('GET /api/sheets/{book}/{sheet}/rows', { values });
  await api.call('GET /api/sheets');
  await api.call('GET /api/sheets/{book}.xlsx', { values });
  const onSheet = (method, ending, options) =>
    api.call(`${method} /api/sheets/{book}/{sheet}${ending}`, { values, ...options });
  await onSheet('GET', '.xlsx');
  await onSheet('POST', '/preview', csv);
  await onSheet('PUT', '.csv', { body: '1,5;2,5', status: 400 });
  const { view, rows } = await onSheet('GET', '/view');
  await onSheet('POST', '/downloaded', { json: { newest_row: rows[0].id } });
  const json = { set: [{ row: rows[0].id, column: 2, from: '', to: 'x' }], add: [{ texts: ['y'] }] };
  await onSheet('POST', '/edits', { json });
  const removal = { delete: [{ row: rows[0].id, from: ['山田', 'x'] }] };
  await onSheet('POST', '/edits', { json: removal });
  await onSheet('POST', '/edits', { json: removal, status: 409 });
  assert.deepEqual((await onSheet('GET', '/view', { query: `?view=${view}` })).rows, [null]);
  await onSheet('PUT', '.csv', csv);
  await onSheet('POST', '/restore');
  await onSheet('POST', '/rename', { json: { name: values.sheet } });
  await onSheet('DELETE', '');
}

async function tryTheRest(api) {
  await api.call('POST /api/session/links');
  await api.call('POST /api/session', { json: { token: ADMIN_TOKEN } });
  await api.call('DELETE /api/session');
  await api.call('POST /api/exported', { json: { count: 1 } });
  await api.call('GET /api/audit');

  const notion = async () =>
    (await api.call('GET /api/sources')).sources.find((it) => it.name === 'notion');
  await api.inbox.post('notion', { body: '{"verification_token":"secret_from_notion"}' });
  api.secrets.push('secret_from_notion');
  assert.equal((await notion()).token_waiting, true);
  api.secrets.pop();
  const reveal = ['POST /api/sources/{name}/token', { values: { name: 'notion' } }];
  assert.deepEqual(await api.call(...reveal), { token: 'secret_from_notion' });
  await api.call(reveal[0], { ...reveal[1], status: 404 });
  assert.equal((await notion()).token_waiting, false);
}

async function tryFunctions(api) {
  const { inbox } = api;
  inbox.write('code.gs', 'function poll() {}');
  const script = `[destinations.script]\nkind = "script"\nfrom = ["notion"]\nfiles = ["code.gs"]
    triggers = { poll = "1s" }`;
  inbox.write('ukebako.toml', inbox.read('ukebako.toml') + script);
  await inbox.reload();
  const run = { values: { name: 'script' }, json: { function: 'poll' } };
  const { event } = await api.call('POST /api/destinations/{name}/run', run);
  const audited = (await inbox.api('/api/audit?action=run')).json.entries;
  assert.deepEqual(audited[0].details, { destination: 'script', function: 'poll' });
  await until(async () => {
    const { destinations } = await api.call('GET /api/destinations');
    return destinations.find(({ name }) => name === 'script').triggers[0]?.last_run;
  });
  assert.equal((await api.call('GET /api/events/{id}', { values: { id: event } })).entity, null);
}

test('every operation answers as described, and shows no secret', async (t) => {
  const app = await receiver(t, ({ text }) => (/Hello/.test(text) ? 500 : { body: '[]' }));
  const catchUp = `[sources.mirror.catch_up]
hook = "repos/a/b/hooks/1"
token = { file = "test.secret" }
api = "${app.url}"
allow_private = true`;
  const more = `${source('mirror', 'github', catchUp)}
[sources.notion]
provider = "notion"

[destinations.app]
kind = "http"
from = ["plain"]
url = { file = "app.url" }
retry = ["1h", "1h", "1h"]
secret = { file = "test.secret" }
allow_private = true`;
  const inbox = await serve(t, { more, files: { 'app.url': `${app.url}/hidden-path` } });
  const api = await DescribedApi.of(inbox);
  api.secrets.push('hidden-path');

  await accept(inbox, 'plain', token({ by: 'header' }));
  await accept(inbox, `/webhooks/plain?token=${encodeURIComponent(SECRET)}`, { body: 'by query' });
  const events = await fill(inbox);
  await inbox.post('github', github({ ref: 'other' }, { id: 'first-push' }));
  await inbox.post('github', github({}, { secret: 'wrong' }));

  await tryReading(api, events);
  await tryActing(api, events);
  await tryWaiting(api);
  await trySheets(api);
  await tryTheRest(api);
  await tryFunctions(api);
  assert.deepEqual([...api.untried], []);
});

test('lists', async (t) => {
  const inbox = await serve(t);
  const bodies = [
    '{"m":"図面を承認しました"}',
    '{"m":"\\u627F\\u8a8d"}',
    'm=%E6%89%BF%E8%AA%8D',
    '承知 Done',
  ];
  const ids = [];
  for (const body of bodies) ids.unshift(await accept(inbox, 'plain', token(body)));
  const list = async (query) => (await inbox.api(`/api/events?${query}`)).json;
  const numbers = (page) => page.events.map((event) => event.id);

  await t.test('go page by page, and know their end', async () => {
    const first = await list('limit=2&q=&cursor=');
    const second = await list(`limit=2&cursor=${first.next_cursor}`);
    assert.deepEqual([...numbers(first), ...numbers(second)], ids);
    assert.equal(second.next_cursor, null);
    assert.deepEqual(numbers(await list('limit=100000')), ids);
  });

  await t.test('give the newer events, or the chosen ones', async () => {
    assert.deepEqual(numbers(await list(`after=${ids[2]}`)), ids.slice(0, 2));
    assert.deepEqual(numbers(await list(`ids=${ids[3]},999,${ids[0]}`)), [ids[0], ids[3]]);
  });

  await t.test('find two Japanese characters in any spelling', async () => {
    assert.deepEqual(await search(inbox, '承認'), ids.slice(1));
    assert.deepEqual(await search(inbox, '承認　図面'), [ids[3]]);
    assert.deepEqual(await search(inbox, 'dONE'), [ids[0]]);
    assert.deepEqual(await search(inbox, "%' _"), []);
  });

  await t.test('read dates in the configured time zone', async () => {
    const at = Date.parse((await detail(inbox, ids[3])).received_at);
    const inTokyo = new Date(at + 9 * 3600_000).toISOString().slice(0, -1);
    assert.deepEqual(await search(inbox, `after:${inTokyo}`), ids);
    assert.deepEqual(await search(inbox, `before:${inTokyo}`), []);
    assert.deepEqual(await search(inbox, `before:${inTokyo}Z after:1h`), ids);
  });

  await t.test('name what is wrong with a request', async () => {
    const bulk = (json) => ['/api/bulk', { json: { action: 'delete', q: '', ...json } }];
    for (const [route, options, status, message] of [
      ['/api/events?q=stauts:failed', {}, 400, /"stauts:failed".*Did you mean "status"/],
      ['/api/export?q=after:soon', {}, 400, /"after:soon"/],
      ['/api/export?format=xml', {}, 400, /jsonl or csv/],
      ['/api/events?limit=0', {}, 400, /limit .* from 1 up/],
      ['/api/events?q=source:GitHub', {}, 400, /"source:GitHub".*Did you mean "github"/],
      ['/api/events?q=failed:deplyo', {}, 400, /"failed:deplyo".*are: deploy, slow/],
      ['/api/events?cursor=x', {}, 400, /cursor/],
      [`/api/events?ids=${'1,'.repeat(501)}`, {}, 400, /at most 500/],
      ['/api/events/evt_1', {}, 404, /id:THE_ID/],
      ['/api/events/1/body?part=batch', {}, 404, /no batch/],
      ['/api/events/1/retry', {}, 405, /takes POST/],
      ['/api/events/1/retry', { method: 'POST', body: '{' }, 400, /not JSON/],
      ['/api/events/1/retry', { method: 'POST', body: ' '.repeat(65537) }, 413, /64 KiB/],
      ['/webhooks/plain', { method: 'POST' }, 404, /receiving port/],
      [...bulk({ q: '-source:plian' }), 400, /"-source:plian" names no source/],
      ['/api/bulk?dry_run=true', bulk()[1], 400, /"dry_run" goes in the JSON body/],
      [...bulk({ dryrun: true }), 400, /Did you mean "dry_run"/],
      [...bulk({ dry_run: 'true' }), 400, /true or false/],
      [...bulk({ destination: 'deploy' }), 400, /takes no destination/],
      [...bulk({ q: undefined }), 400, /lacks "q"/],
      [...bulk({ action: 'purge' }), 400, /retry, replay/],
    ]) {
      const reply = await inbox.api(route, options);
      assert.equal(reply.status, status, reply.text);
      assert.match(reply.json.error.message, message);
    }
    assert.deepEqual(await search(inbox, ''), ids);
  });
});

test('a body comes back byte for byte, as a download that no browser shows', async (t) => {
  const inbox = await serve(t);
  const bytes = Buffer.from('<script>\xff\x00\r\n', 'latin1');
  const headers = { 'Content-Type': 'text/html', 'Idempotency-Key': 'one' };
  const id = await accept(inbox, 'plain', token(bytes, headers));
  const reply = await inbox.api(`/api/events/${id}/body`);
  assert.deepEqual(reply.bytes, bytes);
  assert.equal(reply.headers['content-type'], 'application/octet-stream');
  assert.match(reply.headers['content-disposition'], /^attachment;/);

  await inbox.post('plain', token('another', headers));
  const [variant] = (await detail(inbox, id)).variants;
  assert.equal((await inbox.api(`/api/events/${id}/body?variant=${variant.id}`)).text, 'another');
});

test("an event's batch and its reply can be downloaded too", async (t) => {
  const more = `${source('line')}${source('form', 'token', 'reply_from = "answer"')}
[destinations.answer]
kind = "command"
from = ["form"]
run = ["echo", "thanks"]`;
  const inbox = await serve(t, { more });
  const body = '{"events": [{"webhookEventId": "a"}, {"webhookEventId": "b"}]}';
  const signature = createHmac('sha256', SECRET).update(body).digest('base64');
  await inbox.post('line', { body, headers: { 'X-Line-Signature': signature } });
  await inbox.post('form', token());
  const [, element, answered] = await inbox.settled();

  assert.equal((await detail(inbox, element.id)).batch_size, body.length);
  assert.equal((await inbox.api(`/api/events/${element.id}/body?part=batch`)).text, body);
  assert.equal((await detail(inbox, answered.id)).reply_size, 7);
  assert.equal((await inbox.api(`/api/events/${answered.id}/body?part=reply`)).text, 'thanks\n');
});

test('a running command shows its output, and a dry run bounds the job after it', async (t) => {
  const inbox = await serve(t);
  const running = await accept(inbox, 'github', github({}, { type: 'release' }));
  await until(async () => (await detail(inbox, running)).attempts[0]?.output === 'working\n');

  const json = { action: 'cancel', q: 'source:github' };
  const dry = (await inbox.api('/api/bulk', { json: { ...json, dry_run: true } })).json;
  assert.deepEqual([dry.count, dry.matched, dry.up_to, dry.job], [1, 1, running, null]);
  const later = await accept(inbox, 'github', github({}, { type: 'release' }));
  await inbox.api('/api/bulk', { json: { ...json, up_to: dry.up_to } });
  await until(async () => (await detail(inbox, later)).attempts.length === 1);
  assert.equal((await detail(inbox, running)).deliveries[0].reason, 'cancelled');
  await inbox.api(`/api/events/${later}/cancel`, { method: 'POST' });
});

test('the status changes its revision with the data, and names standing problems', async (t) => {
  const inbox = await serve(t);
  const status = async () => (await inbox.api('/api/status')).json;
  const { revision } = await until(async () => {
    const [first, second] = [await status(), await status()];
    return first.revision === second.revision && first;
  });
  await fill(inbox);
  assert.notEqual((await status()).revision, revision);
  assert.deepEqual((await status()).problems, []);

  inbox.configure(configuration('versoins = [1]'), SETTINGS);
  await inbox.reload();
  const [problem] = (await status()).problems;
  assert.equal(problem.code, 'reload_failed');
  assert.match(problem.message, /versoins/);

  // Of the two destinations that leave, only `slow` has something waiting.
  await inbox.api('/api/destinations/slow/pause', { json: {} });
  await accept(inbox, 'github', github({}, { type: 'release' }));
  await until(() => inbox.sql(`SELECT 1 FROM deliveries WHERE destination = 'slow'`).length > 0);
  inbox.configure(source('github'), SETTINGS);
  await inbox.reload();
  const orphans = (await status()).problems.map((it) => `${it.code} ${it.subject}`);
  assert.deepEqual(orphans, ['orphaned_source drawings', 'orphaned_destination slow']);
  const { sources } = (await inbox.api('/api/sources')).json;
  assert.equal(sources.find((it) => it.name === 'drawings').configured, false);
});

test('the line that quarantine suggests does accept its events', async (t) => {
  const inbox = await serve(t);
  inbox.configure(configuration('types = ["drawing.*"]'), SETTINGS);
  await inbox.reload();
  for (const fields of [{ schema_version: 2 }, { event_type: 'part "A"\n' }, { event_type: '*' }]) {
    await accept(inbox, 'drawings', envelope(fields));
  }
  const groups = async () => (await inbox.api('/api/quarantine')).json.groups;
  const lines = (await groups()).map((group) => group.accept_with);
  assert.deepEqual(lines, ['types = ["drawing.*", "part \\"A\\"\\n"]', 'versions = [1, 2]']);

  inbox.configure(configuration(lines.join('\n')), SETTINGS);
  assert.match(await inbox.reload(), /Reloaded/);
  const released = await inbox.cli(['release', '--query', 'is:quarantined']);
  assert.match(released.stdout, /Released 2 of 3 events/);
  assert.match(released.stderr, /1 event refused.*"\*"/);
  assert.equal(released.status, 1);
  const left = (await groups()).map((group) => [group.values, group.accept_with]);
  assert.deepEqual(left, [[['*'], null]]);
});
