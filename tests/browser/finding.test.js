// People can recognise an event, find it by any of its names, and see why it went where it did.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { search } from '../e2e/support/admin.js';
import { Inbox } from '../e2e/support/inbox.js';
import { envelope, github, source, token } from '../e2e/support/senders.js';
import { assertAccessible, go, hasTexts, open, press, sees, subjects } from './support/browser.js';
import { command } from './support/commands.js';

const GITHUB = source('github');
const GUID = '72d3162e-cc78-11e3-81ab-4c9367dc0958';
const FORM = { 'Content-Type': 'application/x-www-form-urlencoded' };

async function type(page, q) {
  await page.getByRole('searchbox').fill(q);
  await page.keyboard.press('Enter');
}

test('each row has a summary: from its template, its preset or its first values', async (t) => {
  const orders = (text) => source('orders', 'token', `summary = "${text}"`);
  const others = GITHUB + source('plain', 'token') + source('drawings', 'envelope');
  const inbox = await Inbox.serve(t, others + orders('Order {/n} of {/who}'));
  const commit = { message: 'Fix the footer\n\nIt was <b>wide</b>.' };
  const requests = [
    ['github', github({ sender: { login: 'ann' }, head_commit: commit })],
    ['orders', token({ n: 7, who: '山田' })],
    ['orders', token({ other: 'shape' })],
    ['plain', token('password=hunter2&name=%E5%B1%B1%E7%94%B0&note=Hello+there', FORM)],
    ['plain', token({ name: 'Large', list: [{ n: 1 }], file: 'a,"['.repeat(500_000) })],
    ['plain', token({ password: { value: 'hunter2' }, Authorization: 'Bearer a', user: 'ann' })],
    ['plain', token('just text', { 'Content-Type': 'text/plain' })],
    ['drawings', envelope({ data: { drawing: 'D-1' } })],
  ];
  for (const [name, request] of requests.toReversed()) await inbox.post(name, request);
  const page = await open(t, inbox);
  const rows = page.locator('.row .subject');
  await hasTexts(rows, [
    'push ann: Fix the footer It was <b>wide</b>.',
    'Order 7 of 山田',
    'other: shape',
    'name: 山田 · note: Hello there',
    'name: Large · n: 1',
    'user: ann',
    'just text',
    'drawing.released drawing: D-1',
  ]);
  inbox.configure(others + orders('{/who} ordered'));
  await inbox.reload();
  await sees(rows, '山田 ordered');
});

test("the summary of a notice is in the reader's language", async (t) => {
  const inbox = await Inbox.serve(t, GITHUB + command('github', 'false'));
  await inbox.post('github', github());
  const page = await open(t, inbox, '#/?q=source:ukebako', { locale: 'ja-JP' });
  await sees(page.locator('.row .subject'), /失敗/);
});

test('the search for a message id goes on after the server has run out of time', async (t) => {
  const inbox = await Inbox.serve(t, GITHUB + command('github', 'true'));
  await inbox.post('github', github());
  await inbox.settled();
  const page = await open(t, inbox, '#/sources');
  const json = { events: [], next_cursor: '2', searched_back_to: new Date() };
  await page.route(/api\/events\?q=message:\w+&summary/, (route) => route.fulfill({ json }));
  await go(page, `#/?q=${inbox.sql('SELECT message_id FROM deliveries')[0].message_id}`);
  await hasTexts(subjects(page), ['push']);
});

test('a number, an id or its start, a message id, a type and an entity find the event', async (t) => {
  const inbox = await Inbox.serve(t, GITHUB + command('github', 'true'));
  await inbox.post('github', github({ note: `#1 ${GUID}` }, { type: 'other' }));
  const repository = { full_name: 'acme/site' };
  const wanted = github({ repository, ref: 'main' }, { id: GUID, type: 'repo:push hook' });
  await inbox.post('github', wanted);
  await inbox.settled();
  const [{ message_id: first }] = inbox.sql('SELECT message_id FROM deliveries WHERE event = 2');
  await inbox.cli(['replay', '2']);
  await inbox.settled();
  const [{ message_id: second }] = inbox.sql('SELECT message_id FROM deliveries WHERE event = 2');

  const page = await open(t, inbox);
  const names = ['#2', GUID.slice(0, 8), first, second, 'repo:push hook', 'acme/site:main', GUID];
  for (const name of names) {
    await type(page, '');
    await hasTexts(subjects(page), ['repo:push hook', 'other']);
    await type(page, name);
    await hasTexts(subjects(page), ['repo:push hook']);
  }
  assert.equal(await page.getByRole('searchbox').inputValue(), `id:${GUID}`);
  await assertAccessible(page);
  await page.getByRole('link', { name: 'Search the bodies for' }).click();
  await hasTexts(subjects(page), ['other']);
  assert.deepEqual(await search(inbox, GUID), [1]);
  assert.match((await inbox.cli(['events', 'list', '#2'])).stderr, /use number:2/);
});

test('a bare date is offered its terms, and a comparison gets a hint', async (t) => {
  const inbox = await Inbox.serve(t, GITHUB, { top: 'time_zone = "UTC"' });
  await inbox.post('github', github({ amount: 2000 }));
  const page = await open(t, inbox);
  await type(page, new Date(inbox.events()[0].received_at).toISOString().slice(0, 10));
  await page.getByRole('link', { name: 'Search by date' }).click();
  await hasTexts(subjects(page), ['push']);
  for (const q of ['amount>1000', 'amount >= 1000', 'field:/amount>1000']) {
    await type(page, '');
    await hasTexts(subjects(page), ['push']);
    await type(page, q);
    await sees(page.locator('.list'), 'field:/amount=1000');
  }
});

test('the API takes the terms for a number, a destination and a field', async (t) => {
  const inbox = await Inbox.serve(t, GITHUB + command('github', 'true', 'types = ["push"]'));
  await inbox.post('github', github({ data: { customer: 'cus_1', name: 'Ann Lee' } }));
  await inbox.post('github', github({ data: { customer: 'cus_12', n: 5 } }, { type: 'ping' }));
  await inbox.settled();
  const expected = {
    'number:1': [1],
    'number:#2,1,99': [2, 1],
    '-number:1': [2],
    'destination:job': [1],
    '-destination:job': [2],
    'waiting:job': [],
    'message:msg_0': [],
    'field:/data/customer=cus_1': [1],
    'field:/data/customer=cus_* field:/data/n=5': [2],
    'field:/data/customer=cus_1 field:/data/customer=cus_12': [2, 1],
    '-field:/data/n=5': [1],
    'field:/data/name="Ann Lee"': [1],
    'field:"/data/name=Ann Lee"': [1],
    'field:header:X-GitHub-Event=ping': [2],
  };
  for (const [q, ids] of Object.entries(expected)) assert.deepEqual(await search(inbox, q), ids, q);
  for (const q of ['number:x', 'destination:jbo', 'field:/a', 'field:a=1', 'field:/a>=1']) {
    assert.equal((await inbox.api(`/api/events?q=${encodeURIComponent(q)}`)).status, 400, q);
  }
});

test('the timeline says why other destinations did not take it, and shows the reply', async (t) => {
  const config = (types) =>
    source('github', 'github', 'reply_from = "job"') +
    command('github', 'echo "Thanks, <b>Ann</b>"') +
    command('github', 'true', `types = ["${types}"]`).replace('job', 'release');
  const inbox = await Inbox.serve(t, config('release'));
  await inbox.post('github', github());
  const page = await open(t, inbox, '#/events/1');
  const step = (title) => page.locator('.timeline li', { hasText: title });
  await sees(step('release: does not take this event'), 'takes the type "release"');
  await sees(step('kept as the reply'), 'Thanks, <b>Ann</b>');
  inbox.configure(config('push'));
  await inbox.reload();
  await sees(page, 'release: did not get this event, but would take it now');
});

test('a test event says first which destinations would run, and runs only those', async (t) => {
  const config = (types) =>
    GITHUB +
    command('github', 'echo run >> runs') +
    command('github', 'true', `types = ["${types}"]`).replace('job', 'release');
  const inbox = await Inbox.serve(t, config('release'));
  const page = await open(t, inbox, '#/sources');
  const dialog = page.getByRole('dialog');
  await press(page, 'Send a test event');
  await sees(dialog, 'It would run at job.');
  await sees(dialog, 'release takes the type "release"');
  await assertAccessible(page);

  inbox.configure(config('push'));
  await inbox.reload();
  await press(dialog, 'Send');
  await sees(dialog, 'Nothing was sent');
  assert.deepEqual(inbox.events(), []);

  await go(page, '#/');
  await press(page, 'Send a test event');
  await sees(dialog, 'It would run at job, release.');
  await dialog.getByRole('button', { name: 'Send', exact: true }).dblclick();
  await sees(page.locator('.timeline'), 'job: attempt 1 succeeded');
  assert.equal(inbox.read('runs'), 'run\n');
});

test('a test event is not promised to a destination that has a filter', async (t) => {
  const picky = command('github', 'true', 'filter = "false"').replace('job', 'picky');
  const inbox = await Inbox.serve(t, GITHUB + command('github', 'true') + picky);
  const page = await open(t, inbox, '#/sources');
  const dialog = page.getByRole('dialog');
  await press(page, 'Send a test event');
  await sees(dialog, 'It would run at job. It would run at picky only if the filter takes it.');
  await dialog.getByRole('button', { name: 'Send', exact: true }).click();
  await sees(page.locator('.timeline'), 'job: attempt 1 succeeded');
});
