// The services other than SpreadsheetApp, and all of them against Google's type declarations.
/* global CacheService, ContentService, HtmlService, LockService, Logger, MailApp */
/* global PropertiesService, Session, SpreadsheetApp, UrlFetchApp, Utilities */
import assert from 'node:assert/strict';
import { createHash, createHmac } from 'node:crypto';
import fs from 'node:fs';
import { after, test } from 'node:test';

import { receiver } from './support/http.js';
import { evaluator } from './support/scripts.js';

const { run, fail, inbox } = await evaluator(null, 'allow_private = true', {
  top: 'time_zone = "Asia/Tokyo"\nsendmail = ["./sendmail"]',
  files: { sendmail: '#!/bin/sh\ncat > "$(dirname "$0")/mail.eml"\n' },
});
after(() => inbox.close());

// The methods of each interface that @types/google-apps-script declares.
function declaredMethods() {
  const folder = new URL('../node_modules/@types/google-apps-script/', import.meta.url);
  const files = 'base cache content html lock mail properties spreadsheet url-fetch utilities';
  const text = files
    .split(' ')
    .map((name) => fs.readFileSync(new URL(`google-apps-script.${name}.d.ts`, folder), 'utf8'))
    .join('')
    .replace(/\/\*\* @deprecated.*\*\/.*|\/\*[^]*?\*\//g, '');
  const interfaces = [...text.matchAll(/^ {8}interface (\w+)[^{]*\{$([^]*?)^ {8}\}/gm)];
  return Object.fromEntries(
    interfaces.map(([, name, body]) => [name, body.match(/(?<=^ {12})\w+(?=\()/gm) ?? []]),
  );
}

test('every declared method exists, if only to say that it is not supported', async (t) => {
  const api = await receiver(t);
  const survey = (declared, url) => {
    const Sheet = SpreadsheetApp.getActiveSheet();
    const objects = {
      ...{ SpreadsheetApp, ContentService, HtmlService, UrlFetchApp, PropertiesService },
      ...{ CacheService, LockService, MailApp, Utilities, Session, Logger, Sheet },
      Spreadsheet: Sheet.getParent(),
      Range: Sheet.getRange(1, 1),
      RangeList: Sheet.getRangeList(['A1']),
      TextFinder: Sheet.createTextFinder(''),
      TextOutput: ContentService.createTextOutput(),
      HtmlOutput: HtmlService.createHtmlOutput(),
      HTTPResponse: UrlFetchApp.fetch(url),
      Properties: PropertiesService.getScriptProperties(),
      Cache: CacheService.getScriptCache(),
      Lock: LockService.getScriptLock(),
      Blob: Utilities.newBlob(''),
    };
    return Object.entries(objects).flatMap(([type, object]) =>
      declared[type].map((name) => [`${type}.${name}`, typeof object[name]]),
    );
  };
  const found = await run(survey, declaredMethods(), api.url);
  assert(found.length > 500);
  assert.deepEqual(
    found.filter(([, type]) => type !== 'function'),
    [],
  );
});

test('digests, HMAC and base64 give signed bytes that agree with Node', async () => {
  const signed = (buffer) => [...new Int8Array(buffer)];
  for (const name of ['MD5', 'SHA_1', 'SHA_256', 'SHA_384', 'SHA_512']) {
    const hash = name.replace('_', '');
    const compute = (algorithm) => [
      Utilities.computeDigest(
        Utilities.DigestAlgorithm[algorithm],
        '受け箱',
        Utilities.Charset.UTF_8,
      ),
      Utilities.computeHmacSignature(Utilities.MacAlgorithm[`HMAC_${algorithm}`], [-1, 0], [1, -2]),
    ];
    assert.deepEqual(await run(compute, name), [
      signed(createHash(hash).update('受け箱').digest()),
      signed(
        createHmac(hash, Buffer.from([1, 254]))
          .update(Buffer.from([255, 0]))
          .digest(),
      ),
    ]);
  }
  const others = () => [
    Utilities.base64Encode(Utilities.computeHmacSha256Signature('body', 'key')),
    Utilities.base64EncodeWebSafe([-5, -1]),
    Utilities.base64DecodeWebSafe('-_8='),
    Utilities.newBlob(Utilities.base64Decode('5Y+X\n44GR')).getDataAsString(),
    Utilities.newBlob('').setDataFromString('日本', 'Shift_JIS').getBytes(),
    Utilities.newBlob([]).setName('a.png').setContentTypeFromExtension().getContentType(),
    Utilities.parseCsv('a,"b\n""c"""\r\n01,'),
    Utilities.formatString('%5.1f|%-3s|%03d|%x|100%%', 2.25001, 'a', -7, 255),
    (1234567.5).toLocaleString(),
    /^[-\da-f]{36}$/.test(Utilities.getUuid()),
  ];
  assert.deepEqual(await run(others), [
    createHmac('sha256', 'key').update('body').digest('base64'),
    '-_8=',
    [-5, -1],
    '受け',
    signed([0x93, 0xfa, 0x96, 0x7b]),
    'image/png',
    [
      ['a', 'b\n"c"'],
      ['01', ''],
    ],
    '  2.3|a  |-07|ff|100%',
    '1,234,567.5',
    true,
  ]);
});

test('formatDate and parseDate use the patterns and zones of Java', async () => {
  const format = (zone, pattern) =>
    Utilities.formatDate(
      new Date('2026-12-31T15:04:05.006Z'),
      zone ?? Session.getScriptTimeZone(),
      pattern,
    );
  for (const [zone, pattern, expected] of [
    [null, 'yyyy/MM/dd HH:mm:ss.SSS z', '2027/01/01 00:04:05.006 JST'],
    ['JST', 'yy年M月d日(E) k時 D u', '27年1月1日(Fri) 24時 1 5'],
    ['GMT', "yyyy-MM-dd'T'HH:mm:ssXXX YYYY w", '2026-12-31T15:04:05Z 2027 1'],
    ['GMT-3:30', "h 'o''clock' a Z", "11 o'clock AM -0330"],
    ['America/New_York', 'EEEE, MMMM d XXX', 'Thursday, December 31 -05:00'],
  ]) {
    assert.equal(await run(format, zone, pattern), expected);
  }
  assert.match((await fail(format, 'Asia/Tokio', 'yyyy')).summary, /"Asia\/Tokio" is not known/);

  const parse = (text, zone, pattern) => Utilities.parseDate(text, zone, pattern);
  for (const values of [
    ['20260308033000', 'America/New_York', 'yyyyMMddHHmmss'],
    ['Mar 8, 2026 4:30 PM', 'JST', 'MMM d, yyyy h:mm a'],
    ['2026-03-08T08:30:00+01:00', 'JST', "yyyy-MM-dd'T'HH:mm:ssXXX"],
  ]) {
    assert.equal(await run(parse, ...values), '2026-03-08T07:30:00.000Z');
  }
  assert.match((await fail(parse, 'soon', 'GMT', 'yyyy')).summary, /does not match/);
});

test('properties and the cache last from run to run, each in its scope', async () => {
  await run(() => {
    PropertiesService.getScriptProperties().setProperties({ a: 1, b: 2, c: 3 }).deleteProperty('b');
    PropertiesService.getUserProperties().setProperty('a', 'user');
    CacheService.getScriptCache().putAll({ kept: 'yes', removed: 'no' });
    CacheService.getScriptCache().put('expired', 'no', 0);
    CacheService.getScriptCache().remove('removed');
  });
  const read = () => [
    PropertiesService.getScriptProperties().getProperties(),
    PropertiesService.getScriptProperties().setProperties({ d: 4 }, true).getKeys(),
    PropertiesService.getUserProperties().getProperty('a'),
    PropertiesService.getDocumentProperties().getProperty('a'),
    CacheService.getScriptCache().getAll(['kept', 'removed', 'expired']),
  ];
  assert.deepEqual(await run(read), [{ a: '1', c: '3' }, ['d'], 'user', null, { kept: 'yes' }]);
});

test('UrlFetchApp sends forms and files, and throws on a failure unless muted', async (t) => {
  const api = await receiver(t, ({ url }) => ({
    status: url === '/missing' ? 404 : 200,
    headers: { 'Set-Cookie': ['a=1', 'b=2'] },
    body: '{"ok":"はい"}',
  }));
  const calls = (url) => {
    const file = Utilities.newBlob([0, -1], 'image/png', 'dot.png');
    const [form, , missing] = UrlFetchApp.fetchAll([
      { url, payload: { a: 'x y&', n: 1 } },
      { url, method: 'put', payload: { note: 'hi', file } },
      { url: `${url}/missing`, muteHttpExceptions: true },
    ]);
    return [JSON.parse(form), form.getAllHeaders()['Set-Cookie'], missing.getResponseCode()];
  };
  assert.deepEqual(await run(calls, api.url), [{ ok: 'はい' }, ['a=1', 'b=2'], 404]);
  const [form, multipart, plain] = api.requests;
  assert.deepEqual([form.method, multipart.method, plain.method], ['POST', 'PUT', 'GET']);
  assert.equal(form.text, 'a=x+y%26&n=1');
  const parts = await new Response(multipart.bytes, { headers: multipart.headers }).formData();
  assert.equal(parts.get('note'), 'hi');
  assert.deepEqual([...new Uint8Array(await parts.get('file').arrayBuffer())], [0, 255]);

  const fetch = (url, options) => UrlFetchApp.fetch(url, options);
  assert.match((await fail(fetch, `${api.url}/missing`, {})).summary, /returned code 404.*はい/);
  await fail(fetch, api.url, { headers: { A: 'b\r\nInjected: yes' } });
  assert.equal(api.requests.length, 4);
});

test('UrlFetchApp follows redirects as a browser does, and judges each anew', async (t) => {
  const other = await receiver(t, () => ({ body: 'arrived' }));
  const api = await receiver(t, ({ url }) => {
    const { status = 302, to = '/' } = Object.fromEntries(new URLSearchParams(url.slice(1)));
    return { status: Number(status), headers: { location: to } };
  });
  const post = (url, followRedirects) => {
    const options = { payload: 'x', headers: { Authorization: 'mine' }, followRedirects };
    const response = UrlFetchApp.fetch(url, options);
    return [response.getResponseCode(), response.getContentText()];
  };
  for (const status of [302, 307]) {
    assert.deepEqual(await run(post, `${api.url}/?status=${status}&to=${other.url}`, true), [
      200,
      'arrived',
    ]);
  }
  assert.deepEqual(
    other.requests.map(({ method, text, headers }) => [method, text, headers.authorization]),
    [
      ['GET', '', undefined],
      ['POST', 'x', undefined],
    ],
  );
  assert.deepEqual(await run(post, api.url, false), [302, '']);
  assert.match((await fail(post, api.url, true)).summary, /more than 10 times/);
  await fail(post, `${api.url}/?to=file://${inbox.path('test.secret')}`, true);
});

test('an answer past 50 MiB is refused, not cut', async (t) => {
  const api = await receiver(t, () => ({ body: Buffer.alloc((50 << 20) + 1) }));
  assert.match(
    (await fail((url) => UrlFetchApp.fetch(url), api.url)).summary,
    /larger than 50 MiB/,
  );
});

test('MailApp writes MIME, and no text becomes a header', async () => {
  await run(() =>
    MailApp.sendEmail(
      'a@example.com, "Lee, B" <b@example.com>',
      '件名\r\nBcc: x@example.com',
      '本文\n.\n',
      {
        name: 'Form\nBcc: y@example.com',
        htmlBody: '<b>hi</b>',
        attachments: [Utilities.newBlob('1,2', 'text/csv\r\nBcc: z', 'a"\r\nBcc: z.csv')],
      },
    ),
  );
  const mail = inbox.read('mail.eml');
  const head = mail.split('\n\n')[0].replace(/\?=\n =\?UTF-8\?B\?/g, '?==?UTF-8?B?');
  const decoded = head.replace(/=\?UTF-8\?B\?(.*?)\?=/g, (_, text) => Buffer.from(text, 'base64'));
  assert.doesNotMatch(mail, /^Bcc/m);
  assert.match(decoded, /^To: a@example\.com,\n Lee, B <b@example\.com>$/m);
  assert.match(decoded, /^Subject: 件名 Bcc: x@example\.com$/m);
  for (const content of ['本文\r\n.\r\n', '<b>hi</b>', '1,2']) {
    assert(mail.includes(`\n\n${Buffer.from(content).toString('base64')}\n`), content);
  }

  const send = (message) => MailApp.sendEmail(message);
  for (const field of ['to', 'cc', 'bcc', 'replyTo', 'from']) {
    const message = { to: 'a@example.com', [field]: 'b@example.com\nBcc: x@example.com' };
    assert.match((await fail(send, message)).summary, /Invalid email/, field);
  }
  assert.match((await fail(send, { subject: 'To nobody' })).summary, /no recipient/);
  inbox.write('sendmail', '#!/bin/sh\necho relay refused >&2\nexit 69\n');
  assert.match((await fail(send, { to: 'a@example.com' })).summary, /status 69.*relay refused/);
  fs.rmSync(inbox.path('sendmail'));
  assert.match((await fail(send, { to: 'a@example.com' })).summary, /cannot send mail.*`sendmail`/);
});
