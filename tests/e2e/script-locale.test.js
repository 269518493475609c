// Locales and formats: in cells, and in toLocaleString and its kin.
/* global SpreadsheetApp, Utilities */
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { evaluator, lines, upload } from './support/scripts.js';

const top = 'time_zone = "Asia/Tokyo"';
const YEAR = new Date().toLocaleDateString('en-US', { timeZone: 'Asia/Tokyo', year: 'numeric' });

// Writes the texts, if there are any, and reads the first row of the first sheet.
function writeAndRead(texts) {
  const sheet = SpreadsheetApp.getActiveSheet();
  if (texts) sheet.clear().appendRow(texts);
  const show = (date) => Utilities.formatDate(date, 'Asia/Tokyo', "'on' yyyy-MM-dd HH:mm");
  const [row] = sheet.getDataRange().getValues();
  return row.map((cell) => (cell instanceof Date ? show(cell) : cell));
}

const SHARED = {
  '09:05': 'on 1899-12-30 09:05',
  '7/21': `on ${YEAR}-07-21 00:00`,
  '7/21 3:04 PM': `on ${YEAR}-07-21 15:04`,
  '1,200': 1200,
  '-$1,234.50': -1234.5,
  '10%': 0.1,
  '8.2%': 0.082,
};
const BY_LOCALE = {
  en_US: { '12/28/2026': 'on 2026-12-28 00:00', 'Jan 2, 2026': 'on 2026-01-02 00:00' },
  ja_JP: { '2026年1月2日': 'on 2026-01-02 00:00', '¥500': 500 },
};
const TEXTS = ['007', '090-1234-5678', '2/30', '1,20', '9:75', '3 apples', '28/12/2026'];

test('with a locale, text becomes the dates and numbers that Google makes', async (t) => {
  for (const [locale, own] of Object.entries(BY_LOCALE)) {
    const { run } = await evaluator(t, `locale = "${locale}"`, { top });
    const typed = { ...SHARED, ...own };
    const texts = [...Object.keys(typed), ...TEXTS];
    assert.deepEqual(await run(writeAndRead, texts), [...Object.values(typed), ...TEXTS]);
    const shown = () => SpreadsheetApp.getActiveSheet().getDataRange().getDisplayValues()[0];
    assert.deepEqual(await run(shown), texts);
  }
});

test('without a locale the same text stays text', async (t) => {
  const { run } = await evaluator(t, '', { top });
  const texts = Object.keys({ ...SHARED, ...BY_LOCALE.en_US, ...BY_LOCALE.ja_JP });
  assert.deepEqual(await run(writeAndRead, texts), texts);
});

test('number formats stay with the sheet, and move with its rows and columns', async (t) => {
  const { run, inbox } = await evaluator(t, '', { top });
  await run(() => {
    const sheet = SpreadsheetApp.getActiveSheet().appendRow([5]);
    sheet.getRange('A:A').setNumberFormat('@');
    sheet.getRange('B2:C2').setNumberFormats([['HH:mm', '#,##0']]);
  });
  await run(() => {
    const sheet = SpreadsheetApp.getActiveSheet();
    sheet.appendRow(['123', new Date('2026-01-02T00:05:00Z'), 1234567.8, '123']);
    sheet.getRange(1500, 1).setValue('2026/1/2');
    sheet.insertRowBefore(1).insertColumnBefore(1);
  });
  const read = () => {
    const sheet = SpreadsheetApp.getActiveSheet();
    const row = sheet.getRange('B3:E3');
    const texts = ['B2', 'B1501'].map((cell) => sheet.getRange(cell).getValue());
    return [texts, row.getValues()[0], row.getDisplayValues()[0], row.getNumberFormat()];
  };
  assert.deepEqual(await run(read), [
    ['5', '2026/1/2'],
    ['123', '2026-01-02T00:05:00.000Z', 1234567.8, 123],
    ['123', '09:05', '1,234,568', '123'],
    '@',
  ]);
  assert.equal((await lines(inbox, 'app', 'Sheet1'))[2], ',123,2026-01-02 09:05:00,1234567.8,123');

  const show = (format, value) =>
    SpreadsheetApp.getActiveSheet()
      .getRange('H1')
      .setValue(value ?? new Date('2016-04-05T07:08:53Z'))
      .setNumberFormat(format)
      .getDisplayValue();
  for (const [format, value, expected] of [
    ['000.0000', 12.34, '012.3400'],
    ['0.0,,"M"', 1230000, '1.2M'],
    ['0.00%', 0.01005, '1.01%'],
    ['[$¥-411]#,##0', -1200, '-¥1,200'],
    ['#,##0;[Red](#,##0)', -1234, '(1,234)'],
    ['[h]:mm', 1.5, '36:00'],
    ['yyyy/MM/dd HH:mm:ss', null, '2016/04/05 16:08:53'],
    ['dddd, m/d/yy h:mm am/pm', null, 'Tuesday, 4/5/16 4:08 PM'],
    ['yyyy"年"m"月"d"日"', null, '2016年4月5日'],
  ]) {
    assert.equal(await run(show, format, value), expected);
  }
  for (const format of ['0.00E+00', '000-0000']) {
    assert.equal(await run(show, format, 1500001), '1500001');
    const [{ note }] = inbox.sql('SELECT note FROM deliveries ORDER BY id DESC');
    assert.match(note, /not supported/);
  }
});

test('frozen rows stay with the sheet, through an import too', async (t) => {
  const { run, inbox } = await evaluator(t);
  await run(() => void SpreadsheetApp.getActiveSheet().setFrozenRows(1));
  await upload(inbox, 'app', 'Sheet1', 'name\nb\na');
  assert.equal(await run(() => SpreadsheetApp.getActiveSheet().sort(1).getFrozenRows()), 1);
  assert.deepEqual(await lines(inbox, 'app', 'Sheet1'), ['name', 'a', 'b']);
});

test('toLocaleString and its kin agree with Node', async (t) => {
  const { run } = await evaluator(t);
  const either = (key, ...values) => [{}, ...values.map((value) => ({ [key]: value }))];
  const product = (...lists) =>
    lists.reduce((all, list) => all.flatMap((one) => list.map((other) => ({ ...one, ...other }))));
  const months = either('month', 'numeric', '2-digit', 'short', 'long').slice(1);
  const clocks = [{}, { hour: '2-digit', minute: '2-digit' }, { hour: 'numeric' }];
  const dateOptions = [
    ...product(either('weekday', 'short', 'long'), clocks),
    ...product(either('year', 'numeric'), months),
    ...product(
      either('weekday', 'short', 'long'),
      either('year', 'numeric', '2-digit'),
      months,
      either('day', 'numeric', '2-digit').slice(1),
      clocks.slice(0, 2),
    ),
    ...product(clocks, either('hour12', true, false)),
  ];
  const numberOptions = product(
    [
      {},
      { style: 'percent' },
      ...['JPY', 'USD', 'EUR'].map((currency) => ({ style: 'currency', currency })),
    ],
    [
      {},
      { minimumFractionDigits: 2 },
      { maximumFractionDigits: 0 },
      { minimumIntegerDigits: 2, useGrouping: false },
    ],
  );
  const showAll = (locale, dates, numbers) => {
    const date = new Date('2026-01-02T06:04:05Z');
    const zoned = (options) => ({ timeZone: 'Asia/Tokyo', ...options });
    return [
      ...dates.map((options) => date.toLocaleString(locale, zoned(options))),
      ...dates
        .slice(0, 19)
        .flatMap((options) => [
          date.toLocaleDateString(locale, zoned(options)),
          date.toLocaleTimeString(locale, zoned(options)),
          new Intl.DateTimeFormat(locale, zoned(options)).format(date),
        ]),
      ...['full', 'long', 'medium', 'short'].map((dateStyle) =>
        date.toLocaleString(locale, zoned({ dateStyle, timeStyle: 'short' })),
      ),
      ...numbers.flatMap((options) => [
        ...[0, 1.005, -1234.5, 999.9996, 1e21].map((n) => n.toLocaleString(locale, options)),
        ...[0n, -12345678901234567891n].map((n) => n.toLocaleString(locale, options)),
        ...[1200, 9007199254740993n].map(Intl.NumberFormat(locale, options).format),
      ]),
    ].map((text) => text.replace('\u202f', ' ')); // which some versions put before PM
  };
  for (const locale of ['en-US', 'ja-JP']) {
    const values = [locale, dateOptions, numberOptions];
    assert.deepEqual(await run(showAll, ...values), showAll(...values));
  }
});

test('an import takes a locale and the number of frozen rows', async (t) => {
  const { run, inbox } = await evaluator(t, '', { top });
  inbox.write('log.csv', '"1,200",10%,09:05,2026年1月2日,007\nb\na\n');
  const importWith = (...options) =>
    inbox.cli(['sheets', 'import', 'app', 'log', inbox.path('log.csv'), ...options]);
  assert.match((await importWith('--locale', 'fr_FR')).stderr, /"fr_FR" is not en_US or ja_JP/);
  assert.equal((await importWith('--locale', 'ja_JP', '--frozen-rows', '1')).status, 0);
  const expected = [1200, 0.1, 'on 1899-12-30 09:05', 'on 2026-01-02 00:00', '007'];
  assert.deepEqual(await run(writeAndRead, null), expected);
  await run(() => void SpreadsheetApp.getActiveSheet().sort(1, false).sort(1));
  assert.deepEqual(await lines(inbox, 'app', 'log'), [
    '"1,200",10%,09:05,2026年1月2日,007',
    'a,,,,',
    'b,,,,',
  ]);
});
