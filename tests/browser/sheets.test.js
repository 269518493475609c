// The grid: editing, finding rows, uploads and whole sheets.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { until } from '../e2e/support/http.js';
import { Inbox } from '../e2e/support/inbox.js';
import { upload } from '../e2e/support/scripts.js';
import { source, token } from '../e2e/support/senders.js';
import { edit, readXlsx, view } from '../e2e/support/sheets.js';
import { assertAccessible, hasTexts, open, PHONE, press, sees } from './support/browser.js';

const SHEET = '注文 #1';
const ROUTE = `#/sheets/office/${encodeURIComponent(SHEET)}`;
const CONFIG = `${source('token')}
[destinations.rows]
kind = "sheet"
from = ["token"]
book = "office"
sheet = "${SHEET}"
columns = [["Item", "/item"], ["State", "/state"]]`;

async function scene(
  t,
  csv = 'Item,State\nbolt,\nnut,',
  { query = '?order=asc', ...options } = {},
) {
  const inbox = await Inbox.serve(t, CONFIG);
  await upload(inbox, 'office', SHEET, csv);
  const page = await open(t, inbox, ROUTE + query, options);
  const rows = async () => (await view(inbox, 'office', SHEET)).rows;
  return {
    inbox,
    page,
    rows,
    dialog: page.getByRole('dialog'),
    items: page.locator('.grid td[data-column="0"]'),
    cell: (index, column) => page.locator(`.grid [data-key="${index}"] [data-column="${column}"]`),
    // Waits until the server has these rows.
    async stores(...expected) {
      let found;
      const agree = async () =>
        String((found = (await rows()).map(({ texts }) => texts.join('|')))) === String(expected);
      await until(agree).catch(() => {});
      assert.deepEqual(found, expected);
    },
  };
}

const paste = (page, text) =>
  page.evaluate((data) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', data);
    document.activeElement.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
  }, text);

test('cells are typed, composed and pasted, rows come and go, and each can be undone', async (t) => {
  const { page, dialog, cell, stores } = await scene(t);
  await cell(0, 1).click();
  await page.keyboard.type('done\n');
  await stores('bolt|done', 'nut');

  const ime = await page.context().newCDPSession(page);
  await ime.send('Input.imeSetComposition', {
    text: 'たいおう',
    selectionStart: 4,
    selectionEnd: 4,
  });
  await ime.send('Input.dispatchKeyEvent', {
    type: 'rawKeyDown',
    key: 'Enter',
    windowsVirtualKeyCode: 229,
  });
  await ime.send('Input.insertText', { text: '対応' });
  await page.keyboard.insertText('済');
  await page.keyboard.press('Enter');
  await stores('bolt|done', 'nut|対応済');

  await page.keyboard.type('dropped');
  await page.keyboard.press('Escape');
  await page.keyboard.press('ArrowLeft');
  await paste(page, 'washer\t"two\nlines"\r\n5" disk\t007\r\n');
  await stores('bolt|done', 'washer|two\nlines', '5" disk|007');
  await sees(cell(2, 1), '007');
  await assertAccessible(page, 'the grid');
  await page.keyboard.press('Control+z');
  await stores('bolt|done', 'nut|対応済');
  await cell(2, 0).waitFor({ state: 'detached' });

  await cell(0, 0).click();
  await press(page, 'Delete rows');
  await stores('nut|対応済');
  await press(page, 'Undo');
  await press(page, 'Add row…');
  await dialog.getByLabel('A Item').fill('x'.repeat(600));
  await press(dialog, 'Add row');
  await stores('bolt|done', 'nut|対応済', 'x'.repeat(600));
  await cell(2, 0).dblclick();
  assert.equal(await dialog.getByRole('textbox').inputValue(), 'x'.repeat(600));
});

test('a change made meanwhile, or a cut network, loses nothing', async (t) => {
  const { inbox, page, dialog, cell, rows, stores } = await scene(t);
  const [bolt, nut] = await rows();
  await cell(1, 1).click();
  await page.keyboard.type('mine');
  await edit(inbox, 'office', SHEET, {
    delete: [{ row: bolt.id, from: bolt.texts }],
    set: [{ row: nut.id, column: 2, from: '', to: 'theirs' }],
  });
  await sees(page, 'This row was deleted.');
  await page.keyboard.press('Enter');
  await hasTexts(dialog.locator('dd'), ['State', 'theirs', 'mine']);
  await press(dialog, 'Use mine');
  await stores('nut|mine');

  await cell(1, 1).click();
  await page.context().setOffline(true);
  await page.keyboard.type('later\n');
  await sees(dialog, 'later');
  await page.context().setOffline(false);
  await press(dialog, 'Try again');
  await stores('nut|later');
});

test('a row is added once, though the reply was lost', async (t) => {
  const { page, dialog, stores } = await scene(t);
  const loseReply = (route) => route.fetch().then(() => route.abort());
  await page.route('**/edits*', loseReply, { times: 1 });
  await press(page, 'Add row…');
  await dialog.getByLabel('A Item').fill('washer');
  await press(dialog, 'Add row');
  await press(page, 'Try again');
  await press(page, 'Undo');
  await stores('bolt', 'nut');
});

test('new rows wait behind a marker, and lead to their events and back', async (t) => {
  const { inbox, page, items } = await scene(t, undefined, { query: '' });
  await hasTexts(items, ['nut', 'bolt']);
  await inbox.post('token', token({ item: 'posted' }));
  await sees(page, 'Show new rows (1)');
  await hasTexts(items, ['nut', 'bolt']);
  await press(page, 'Show new rows (1)');
  await hasTexts(items, ['posted', 'nut', 'bolt']);
  await page.locator('.grid').getByRole('link', { name: '4' }).click();
  await page
    .locator('.timeline')
    .getByRole('link', { name: `office / ${SHEET}` })
    .click();
  await hasTexts(items, ['posted']);
});

test('a long sheet is scrolled, jumped in, sorted and filtered, and the link keeps that', async (t) => {
  const lines = Array.from({ length: 2000 }, (_, i) => `${i + 2},${i % 500 ? 'done' : 'open'}`);
  const { page, dialog, items } = await scene(t, ['Item,State', ...lines].join('\n'));
  await page.locator('.grid').evaluate((grid) => (grid.scrollTop = grid.scrollHeight));
  await sees(items, '2001');
  await page.getByLabel('Go to row').fill('1000');
  await page.keyboard.press('Enter');
  await hasTexts(page.locator('.grid .selected'), ['1000']);

  await press(page, 'B State');
  await dialog.getByLabel('Show rows where').selectOption('is_not');
  await dialog.getByLabel('Text to compare').fill('done');
  await press(dialog, 'Apply');
  await sees(page, '4 rows match.');
  await press(page, 'A Item');
  await dialog.locator('[name=order]').selectOption('desc');
  await press(dialog, 'Apply');
  await page.reload();
  await hasTexts(items, ['1502', '1002', '502', '2']);
  await page.getByRole('searchbox').fill('５０');
  await page.keyboard.press('Enter');
  await hasTexts(items, ['1502', '502']);
});

const choose = (dialog, buffer, name = 'a.csv') =>
  dialog.locator('[type=file]').setInputFiles({ name, mimeType: 'text/csv', buffer });

test('an upload first shows how it reads and what it replaces, and can be restored', async (t) => {
  const { inbox, page, dialog, items } = await scene(t);
  const downloading = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Sheet as .xlsx' }).click();
  assert.equal(readXlsx(fs.readFileSync(await (await downloading).path()))[0][1][1][0], 'bolt');

  await press(page, 'Upload CSV…');
  assert.equal(await dialog.locator('[name=name]').inputValue(), '');
  const shiftJis = Buffer.concat([
    Buffer.from('Item\r\n1/2/2026\r\n'),
    Buffer.from('907d96ca', 'hex'),
  ]);
  await choose(dialog, shiftJis, `${SHEET}.csv`);
  await sees(dialog.getByRole('alert'), 'Choose another under Encoding');
  await dialog.locator('[name=encoding][aria-invalid=true]').selectOption('shift_jis');
  await dialog.getByLabel('Dates such as').selectOption('day-first');
  await hasTexts(dialog.locator('td'), ['Item', '1/2/2026', '図面']);
  await sees(dialog, 'Rows that go: 3. Rows that come: 3.');
  await assertAccessible(page, 'the upload');

  await inbox.post('token', token({ item: 'late' }));
  await inbox.settled();
  await press(dialog, 'Upload');
  await sees(dialog, '1 row arrived since');
  await press(dialog, 'Upload');
  await hasTexts(items, ['図面', '1/2/2026']);
  assert.match((await view(inbox, 'office', SHEET)).rows[0].cells[0].date, /^2026-0(1-31|2-01)/);

  await press(page, 'Restore…');
  await press(dialog, 'Restore');
  await hasTexts(items, ['late', 'nut', 'bolt']);
});

test('the result of an upload is shown after its dialog has closed', async (t) => {
  const { inbox, page, dialog } = await scene(t);
  let release;
  await page.route(/\.csv/, (route) => (release = () => route.continue()));
  await press(page, 'Upload CSV…');
  await choose(dialog, Buffer.from('a'));
  await sees(dialog, 'new sheet “a”');
  await press(dialog, 'Upload');
  await press(dialog, 'Close');
  await sees(page, 'Uploading…');
  await upload(inbox, 'office', 'A', 'made meanwhile');
  (await until(() => release))();
  await sees(page.locator('.toast.bad'), 'The sheet has changed');
});

test('on a phone with many sheets, cells are edited and sheets renamed and deleted', async (t) => {
  const phone = { viewport: PHONE, hasTouch: true, isMobile: true };
  const { inbox, page, dialog, cell, stores } = await scene(t, undefined, phone);
  for (let n = 0; n < 20; n++) await upload(inbox, 'office', `sheet ${n}`, 'a');
  await sees(page, 'office / sheet 19');
  assert((await page.locator('.grid').boundingBox()).height > 250);
  await cell(0, 0).tap();
  await cell(0, 0).tap();
  await page.keyboard.type('s');
  await cell(1, 0).tap();
  await stores('bolts', 'nut');

  await press(page, 'Rename…');
  await dialog.getByLabel('New name').fill('orders');
  await press(dialog, 'Rename');
  await hasTexts(page.locator('.chip[aria-current]'), ['office / orders']);
  await press(page, 'Delete…');
  await sees(dialog, 'Its 3 rows go with it');
  await press(dialog, 'Delete');
  await hasTexts(page.locator('.chip[aria-current]'), ['office / sheet 0']);
});

test('what is typed or pasted never goes astray when rows go or a save fails', async (t) => {
  const { inbox, page, dialog, cell, items, rows, stores } = await scene(t, 'I,S\na,\nb,\nc,\nd,');
  const remove = async (index) => {
    const { id, texts } = (await rows())[index];
    await edit(inbox, 'office', SHEET, { delete: [{ row: id, from: texts }] });
  };
  await page.route('**/edits*', (route) => route.abort(), { times: 1 });
  await cell(0, 1).click();
  await page.keyboard.type('mine\n');
  await dialog.waitFor();
  await page.keyboard.type('typing on\n');
  await dialog.getByRole('button', { name: 'Try again' }).click();
  await stores('a|mine', 'b', 'c', 'd');

  await remove(1);
  await page.getByText('This row was deleted.').waitFor();
  await cell(0, 1).click();
  await paste(page, '1\n2\n3');
  await page.getByText('One of these rows was deleted.').waitFor();
  await stores('a|mine', 'c', 'd');

  // The server keeps 64 views, so it forgets the page's, and d takes the place of c.
  await cell(2, 1).click();
  for (let count = 0; count < 64; count++) await rows();
  await edit(inbox, 'office', SHEET, { add: [{ texts: ['e'] }] });
  await until(async () => String(await items.allInnerTexts()) === 'a,c,d,e');
  assert.equal(await page.getByRole('button', { name: 'Delete rows' }).isEnabled(), false);
});

test('what is typed into the only row is shown again if that row goes meanwhile', async (t) => {
  const { inbox, page, dialog, cell, rows } = await scene(t, 'Item,State\nbolt,');
  await cell(0, 1).click();
  await page.keyboard.type('mine');
  const [{ id, texts }] = await rows();
  await edit(inbox, 'office', SHEET, { delete: [{ row: id, from: texts }] });
  await sees(page, 'No rows yet.');
  await page.keyboard.press('Enter');
  await sees(dialog, 'This row was deleted.');
  await sees(dialog, 'mine');
});
