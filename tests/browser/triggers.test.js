// A script's triggers on its card, and the button that runs a function.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Inbox } from '../e2e/support/inbox.js';
import { replying } from '../e2e/support/scripts.js';
import { assertAccessible, go, hasTexts, open, press, sees } from './support/browser.js';

const CODE = `function doPost() {}
  function digest() {}
  function setUp() {
    ScriptApp.newTrigger('digest').timeBased().after(1).create();
    console.log('all set');
  }`;

const serve = (t) =>
  Inbox.serve(t, replying('triggers = { digest = "0 9 1 JAN *" }'), { files: { 'code.gs': CODE } });

test('a function is run from the page, and its trigger shows its runs', async (t) => {
  const inbox = await serve(t);
  const page = await open(t, inbox, '#/destinations');
  await sees(page, '0 9 1 JAN *');
  await sees(page, 'Not yet');
  await press(page, 'Run a function…');
  await page.getByLabel('Function', { exact: true }).fill('setUp()');
  await press(page, 'Run');
  await sees(page, 'cannot be the name of a function');
  await page.getByLabel('Function', { exact: true }).fill('setUp');
  await page.getByRole('button', { name: 'Run', exact: true }).dblclick();
  await sees(page, 'all set');

  await go(page, '#/destinations');
  const own = page.locator('.trigger', { hasText: 'made by the script' });
  await sees(own, 'No more');
  await sees(own, 'Succeeded');
  await assertAccessible(page, 'triggers');
  assert.deepEqual(
    inbox.events().map((event) => event.event_type),
    ['setUp', 'digest'],
  );
});

test('if the answer is lost, the dialog says that the function may have run', async (t) => {
  const inbox = await serve(t);
  const page = await open(t, inbox, '#/destinations');
  await press(page, 'Run a function…');
  await page.getByLabel('Function', { exact: true }).fill('digest');
  await page.route('**/run', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press(page, 'Run');
  await sees(page, 'Cannot reach ukebako. It may have been done all the same.');
  assert.equal(inbox.events().length, 1);

  // That fault is not shown as the result of the next try.
  await page.route('**/run', () => {});
  await press(page, 'Run');
  await hasTexts(page.locator('dialog .fault'), ['']);
});

test('in Japanese', async (t) => {
  const page = await open(t, await serve(t), '#/destinations', { locale: 'ja-JP' });
  await sees(page, 'トリガー：digest');
  await sees(page, '次回の実行');
  await press(page, '関数を実行…');
  await page.getByLabel('関数', { exact: true }).fill('digest');
  await press(page, '実行');
  await sees(page, '手動で実行');
  await sees(page, 'ukebako がイベントを作成しました');
});
