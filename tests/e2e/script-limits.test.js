// What a run cannot do: pass its limits, reach outside, or put a secret into the database.
/* global CacheService, ContentService, DriveApp, Logger, PropertiesService, SpreadsheetApp */
/* global UrlFetchApp, Utilities */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { receiver, until } from './support/http.js';
import { Inbox, SECRET } from './support/inbox.js';
import {
  dump,
  evaluator,
  GAS_PATH,
  lastAttempt,
  lines,
  replying,
  script,
} from './support/scripts.js';
import { source } from './support/senders.js';

test('nothing outlasts the timeout, and catching does not help', async (t) => {
  const silent = await receiver(t, () => undefined);
  const { fail } = await evaluator(t, 'timeout = "300ms"\nallow_private = true');
  for (const code of [
    'for (;;);',
    "for (const big = 'x'.repeat(2e7); ; ) try { JSON.stringify(big); } catch {}",
    'for (;;) try { for (;;); } catch {}',
    'for (;;) try { (async () => { for (;;); })(); } catch {}',
    'return (async () => { for (;;) await 0; })();',
    "/(a+)+$/.test('a'.repeat(60) + '!');",
    'try { Utilities.sleep(1e6); } catch {}',
    `try { UrlFetchApp.fetch('${silent.url}'); } catch {}`,
  ]) {
    const { outcome, summary } = await fail(`() => { ${code} }`);
    assert.deepEqual(
      [outcome, summary],
      ['permanent', 'The script ran past its timeout of 300 ms.'],
      code,
    );
  }
});

test('memory, stack and sizes are limited, and the next run is unharmed', async (t) => {
  const { run, fail, inbox } = await evaluator(t);
  const sheet = 'SpreadsheetApp.getActiveSheet()';
  for (const [code, expected] of [
    ['const all = []; for (;;) all.push(new ArrayBuffer(1e6));', /more than 256 MiB/],
    ['try { new ArrayBuffer(257 << 20); } catch {}', /more than 256 MiB/],
    ['(function down() { down(); })();', /stack overflow/],
    ["JSON.parse('['.repeat(1e6));", /stack overflow/],
    ['return new Promise(() => {});', /waits for a promise/],
    ["Promise.reject(new Error('unheard'));", /unheard/],
    ["return 'x'.repeat(1 << 20);", /a reply is at most 1 MiB/],
    [`${sheet}.getRange(1e7 + 1, 1).setValue(1);`, /at most 10000000 rows/],
    [`${sheet}.appendRow(Array(18279).fill(1));`, /at most 18278 columns/],
    ["CacheService.getScriptCache().put('k', 'x'.repeat(1 << 20));", /at most 1 MiB/],
  ]) {
    assert.match((await fail(`() => { ${code} }`)).summary, expected, code);
  }
  assert.equal(await run('function down(n) { return n && down(n - 1) + 1; }', 500), 500);
  assert.equal(await run(() => new ArrayBuffer(200 << 20).byteLength), 200 << 20);
  assert.equal(await run(`() => ${sheet}.getRange('ZZZ10000000').setValue(1).getValue()`), 1);

  await run(() => {
    for (let line = 1; line <= 5000; line++) console.log(`line ${line}`);
  });
  const { excerpt } = lastAttempt(inbox);
  assert(excerpt.length <= 16384 && excerpt.endsWith('line 5000\n'));

  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  await inbox.post(GAS_PATH, { body: 'a=1&'.repeat(100_000), headers });
  assert.match(lastAttempt(inbox).summary, /more than 100000 parameters/);
});

test('a running script can be cancelled, and keeps nothing', async (t) => {
  const signal = await receiver(t);
  const code = `function doPost() {
    SpreadsheetApp.getActiveSheet().appendRow([1]);
    UrlFetchApp.fetch('${signal.url}');
    Utilities.sleep(300000);
  }`;
  const config = source('gas') + script('gas', 'allow_private = true');
  const inbox = await Inbox.serve(t, config, { files: { 'code.gs': code } });
  await inbox.post(GAS_PATH);
  await until(() => signal.requests.length);
  assert.equal((await inbox.cli(['cancel', '1'])).status, 0);
  await until(() => lastAttempt(inbox).outcome === 'interrupted');
  assert.deepEqual((await inbox.api('/api/sheets')).json, { sheets: [] });
});

test('a script reaches no file, process or private address', async (t) => {
  const local = await receiver(t);
  const { run, fail, inbox } = await evaluator(t);
  const names = ['std', 'os', 'require', 'process', 'fetch', 'scriptArgs', 'host'];
  assert.deepEqual(await run((all) => all.filter((name) => name in globalThis), names), []);
  assert.match((await fail("() => import('os')")).summary, /cannot import/);
  assert.match((await fail((url) => UrlFetchApp.fetch(url), local.url)).summary, /allow_private/);
  await fail((file) => UrlFetchApp.fetch(`file://${file}`), inbox.path('test.secret'));
  assert.equal(local.requests.length, 0);
});

test('what is lacking throws by name, and is logged even if it is caught', async (t) => {
  const { run, fail, inbox } = await evaluator(t);
  assert.match(
    (await fail(() => DriveApp.getFiles())).summary,
    /DriveApp\.getFiles is not supported/,
  );
  await run(() => {
    try {
      SpreadsheetApp.getActiveSheet().getRange('A1').setNote('kept?');
    } catch {
      return ContentService;
    }
  });
  assert.match(lastAttempt(inbox).excerpt, /Range\.setNote is not supported/);
});

test('secrets are usable, and reach neither the database nor the log', async (t) => {
  const key = 'api/key+"0123456789"';
  const settings = 'properties = { KEY = { file = "api.key" } }';
  const { run, fail, inbox } = await evaluator(t, settings, { files: { 'api.key': key } });
  const echoed = await run((e) => {
    const properties = PropertiesService.getScriptProperties();
    const secret = properties.getProperty('KEY');
    Logger.log(properties.getProperties()).log(encodeURIComponent(secret)).log(e);
    SpreadsheetApp.getActiveSheet().appendRow([secret, e.queryString, e.parameter.token]);
    properties.setProperties({ ...properties.getProperties(), HEADER: `Bearer ${secret}` });
    CacheService.getScriptCache().put(secret, JSON.stringify([secret]));
    return secret;
  });
  assert.equal(echoed, '[secret]');
  assert.deepEqual(await lines(inbox, 'app', 'Sheet1'), ['[secret],token=[secret],[secret]']);

  const readBack = () => {
    const { KEY, HEADER } = PropertiesService.getScriptProperties().getProperties();
    const cached = JSON.parse(CacheService.getScriptCache().get(KEY));
    return [HEADER === `Bearer ${KEY}`, cached[0] === KEY, Utilities.base64Encode(KEY).length];
  };
  assert.deepEqual(await run(readBack), [true, true, 28]);
  const thrown = await fail(() => {
    throw new Error(PropertiesService.getScriptProperties().getProperty('KEY'));
  });
  assert.match(thrown.summary, /^Error: \[secret\]/);
  const overwritten = await fail(() =>
    PropertiesService.getScriptProperties().setProperty('KEY', 'x'),
  );
  assert.match(overwritten.summary, /KEY is a secret of the configuration/);

  const everything = dump(inbox) + inbox.log;
  for (const piece of ['0123456789', SECRET.slice(6, 30)]) {
    assert(!everything.includes(piece) && !everything.includes(Buffer.from(piece).toString('hex')));
  }

  // Text that imitates the stored form of a secret stays what it is.
  const [{ value: sealed }] = inbox.sql("SELECT value FROM script_values WHERE key = 'HEADER'");
  const roundTrip = (text) =>
    PropertiesService.getUserProperties().setProperty('a', text).getProperty('a');
  assert.equal(await run(roundTrip, sealed), sealed);
});

test('Date follows time_zone, whatever the zone of the process, and after a reload', async (t) => {
  const options = { top: 'time_zone = "Asia/Tokyo"', env: { TZ: 'America/Denver' } };
  const { run, inbox } = await evaluator(t, '', options);
  const probe = () => {
    const summer = new Date('2026-07-01T00:00:00Z');
    return [summer.getHours(), new Date(2026, 0, 1).toISOString(), summer.toLocaleString('ja-JP')];
  };
  assert.deepEqual(await run(probe), [9, '2025-12-31T15:00:00.000Z', '2026/7/1 9:00:00']);
  inbox.configure(replying(), { top: 'time_zone = "Europe/Berlin"' });
  await inbox.reload();
  assert.deepEqual(await run(probe), [2, '2025-12-31T23:00:00.000Z', '2026/7/1 2:00:00']);
});

test('local times around a change of the clocks are those of Node', async (t) => {
  const probe = () =>
    ['03-08', '11-01', '04-05', '10-04'].flatMap((day) =>
      [0, 1, 2, 3, 4, 9, 20].map((hour) => [
        new Date(2026, day.slice(0, 2) - 1, day.slice(3), hour, 30),
        new Date(`2026/${day.replace('-', '/')} ${hour}:30:00`),
        new Date(`2026-${day}T${String(hour).padStart(2, '0')}:30`),
        Date.parse(`2026-${day}T03:30:00+02:00`),
        new Date(`2026-${day}`).setHours(hour),
        new Date(`2026/${day.replace('-', '/')}`),
      ]),
    );
  for (const TZ of ['America/New_York', 'Australia/Sydney']) {
    const { run } = await evaluator(t, '', { top: `time_zone = "${TZ}"` });
    const code = `JSON.stringify((${probe})())`;
    const expected = execFileSync(process.execPath, ['-p', code], { env: { TZ } });
    assert.deepEqual(await run(probe), JSON.parse(expected), TZ);
  }
});
