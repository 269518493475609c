// The page for each role, `by` in the timeline, and the audit log.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { until } from '../e2e/support/http.js';
import { ROOT } from '../e2e/support/inbox.js';
import { token } from '../e2e/support/senders.js';
import { as, editConfig, serveTeam, TOKENS, user } from '../e2e/support/users.js';
import { assertAccessible, go, hasTexts, open, press, sees, visit } from './support/browser.js';

const views = (page) => page.locator('.sidebar nav a');
const follow = (page, name) => page.getByRole('link', { name, exact: true }).first().click();

const signedInByLink = async (t, inbox, name, options) =>
  visit(t, (await inbox.cli(['login', '--user', name])).stdout.trim(), options);

test('a sheets user gets just their sheets, and edits them with no refused request', async (t) => {
  const inbox = await serveTeam(t);
  const page = await signedInByLink(t, inbox, 'support');
  await sees(page, 'first-customer');
  const refused = [];
  page.on('response', (reply) => reply.status() >= 400 && refused.push(reply.url()));
  for (const route of ['#/', '#/events/1', '#/audit', '#/sources']) {
    await go(page, route);
    await until(() => page.url().includes('#/sheets'));
  }
  await page.reload();
  await sees(page, 'Signed in as support');
  await hasTexts(views(page), ['Sheets']);
  await hasTexts(page.locator('.chips a'), ['enquiries / log']);

  await page.getByText('first-customer').click();
  assert.equal(await page.locator('a[href*="events"]').count(), 0);
  assert.equal(await page.getByRole('button', { name: 'Open event' }).count(), 0);
  await page.keyboard.press('F2');
  await page.keyboard.type('-answered');
  await page.keyboard.press('Enter');
  await until(async () => /-answered/.test((await inbox.api('/api/sheets/enquiries/log/rows')).text));
  await inbox.post('plain', token({ name: 'second-customer' }));
  await press(page, 'Show new rows (1)');
  await sees(page, 'second-customer');
  await assertAccessible(page, 'sheets');
  assert.deepEqual(refused, []);

  editConfig(inbox, 'books = ["enquiries", "unused"]', 'books = ["payroll"]');
  await inbox.reload();
  await hasTexts(page.locator('.chips a'), ['payroll / log']);
  editConfig(inbox, user('support', 'sheets', 'books = ["payroll"]'), user('support', 'viewer'));
  await inbox.reload();
  await sees(page, 'Read only');
  assert.doesNotMatch(String(await views(page).allTextContents()), /Audit/);
  editConfig(inbox, user('support', 'viewer'), '');
  await inbox.reload();
  await sees(page, 'Sign in again');
});

test('a sheets user changes whole sheets, also with a double click or no network', async (t) => {
  const inbox = await serveTeam(t);
  const page = await signedInByLink(t, inbox, 'support');
  const dialog = page.getByRole('dialog');
  const confirm = dialog.locator('.buttons button').last();
  const tabs = page.locator('.chips a');

  await press(page, 'Upload CSV…');
  const file = { name: 'prices.csv', mimeType: 'text/csv', buffer: Buffer.from('Item\nbolt\n') };
  await dialog.locator('[type=file]').setInputFiles(file);
  await sees(dialog, 'This makes the new sheet');
  await confirm.dblclick();
  await sees(page.locator('.grid'), 'bolt');

  await press(page, 'Rename…');
  await dialog.locator('[name=name]').fill('rates');
  await page.context().setOffline(true);
  await confirm.click();
  await sees(dialog, 'Cannot reach ukebako.');
  await page.context().setOffline(false);
  await confirm.dblclick();
  await hasTexts(tabs, ['enquiries / log', 'enquiries / rates']);

  await page.context().setOffline(true);
  await press(page, '日本語');
  await page.locator('.sign-in').waitFor();
  await page.context().setOffline(false);
  await sees(page, 'support でサインイン中');

  await press(page, '削除…');
  editConfig(inbox, '"enquiries", ', '');
  await inbox.reload();
  await hasTexts(tabs, []);
  await confirm.click();
  await sees(dialog, '次のブックだけです');
  const { entries } = (await inbox.api('/api/audit?by=support')).json;
  assert.deepEqual(
    entries.map(({ action }) => action),
    ['sheet.rename', 'sheet.import', 'sign-in'],
  );
});

test("each action and detail in the manual's table has words on the page", async (t) => {
  const manual = fs.readFileSync(path.join(ROOT, 'docs/guides/team.md'), 'utf8');
  const lines = manual.split('| Action |')[1].match(/^\| `.*/gm);
  const values = { result: 'refused', with: 'link' };
  const rows = lines.flatMap((line) => {
    const [, actions, details] = line.split('|').map((cell) => cell.match(/`[\w.-]+`/g) ?? []);
    const names = details.map((it) => it.slice(1, -1)).filter((it) => !['refused', 'system'].includes(it));
    const json = JSON.stringify(Object.fromEntries(names.map((it) => [it, values[it] ?? '1'])));
    return actions.map((it) => `(${Date.now()}, '1', '${it.slice(1, -1)}', '${json}')`);
  });
  const inbox = await serveTeam(t);
  await inbox.stop();
  const insert = `INSERT INTO audit_log (at, done_by, action, details) VALUES ${rows}`;
  execFileSync('sqlite3', [inbox.path('data/ukebako.db'), insert]);
  await inbox.start();

  const page = await open(t, inbox, '#/audit?by=1', { locale: 'ja-JP' });
  await page.locator('.audit').waitFor();
  assert.equal(await page.locator('.audit tbody tr').count(), rows.length);
  assert.doesNotMatch(await page.locator('.page').innerText(), /[a-z]/i);
});

test('the timeline says who acted, and the audit log is filtered and paged', async (t) => {
  const inbox = await serveTeam(t);
  await as(inbox, 'support')('/api/sheets/enquiries/%3Cb%3E.csv', { method: 'PUT', body: 'a\n' });
  for (let n = 0; n < 50; n++) await inbox.api('/api/destinations/deploy/pause', { json: {} });
  const page = await open(t, inbox, '#/audit', { token: TOKENS.oncall });
  await sees(page, 'with a token');
  await as(inbox, 'oncall')('/api/events/1/replay', { json: {} });
  await sees(page, 'Replayed events');
  await assertAccessible(page, 'audit');

  await follow(page, 'Older entries');
  await sees(page, 'sheet <b>');
  await follow(page, 'Newest entries');
  await follow(page, 'oncall');
  const actions = page.locator('.audit td:nth-child(3)');
  await hasTexts(actions, ['Replayed events', 'Signed in']);
  await follow(page, 'event 1');
  await sees(page, 'by oncall');

  await go(page, '#/audit?by=support');
  await press(page, '日本語');
  await hasTexts(actions, ['シートのインポート']);
});
