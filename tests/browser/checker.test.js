// The signature checker.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { test } from 'node:test';

import { receiver } from '../e2e/support/http.js';
import { Inbox } from '../e2e/support/inbox.js';
import { source } from '../e2e/support/senders.js';
import { enterToken, go, open, PLAIN_HOST, press, sees, visit } from './support/browser.js';

const MATCHES = 'The signature matches.';
const DIFFERS = 'The signature does not match.';

test("GitHub's published values match, a slip is named, and nothing is sent", async (t) => {
  const inbox = await Inbox.serve(t, source('github'));
  const page = await open(t, inbox, '#/checker');
  await sees(page, 'Enter a secret');
  const requests = new Set();
  page.on('request', (request) => requests.add(`${request.method()} ${request.url()}`));

  await press(page, "Load GitHub's test values");
  await sees(page, MATCHES);
  await sees(page, 'sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17');

  await page.getByLabel('Raw body').fill('Hello, World!\n');
  await sees(page, DIFFERS);
  await sees(page, 'It would match without the space after the body.');

  const file = { name: 'body', mimeType: 'text/plain', buffer: Buffer.from('Hello, World!') };
  await page.getByLabel('Or a file').setInputFiles(file);
  await sees(page, MATCHES);
  await page.getByLabel('Secret').fill("It's a Secret to Everybody ");
  await sees(page, 'It would match without the space around the secret.');

  requests.delete(`GET ${inbox.adminUrl}/api/status`);
  assert.deepEqual([...requests], []);
});

test('it names the causes that verify names, and keeps no stale verdict', async (t) => {
  const inbox = await Inbox.serve(t, source('github'));
  const page = await open(t, inbox, '#/checker');
  const body = '{"a":"b c"}';
  const sign = (encoding, key = 'abcd') => createHmac('sha256', key).update(body).digest(encoding);
  const header = page.getByLabel('X-Hub-Signature-256');
  await page.getByLabel('Secret').fill('abcd');
  for (const [text, signature, cause] of [
    [body, sign('hex'), 'written as <hex> and not as sha256=<hex>'],
    [body, `sha256=${sign('base64')}`, 'written as sha256=<base64>'],
    [body, `sha256=${sign('hex').slice(0, 40)}`, 'it has 40 of 64 characters'],
    [body, `sha1=${sign('hex')}`, 'no signature of the form sha256=<hex>'],
    [body, `sha256=${sign('hex', 'abcd\n')}`, 'has a stray space or line end'],
    [body, `sha256=${sign('hex', Buffer.from('abcd', 'hex'))}`, 'reads it as <hex>'],
    [body, `sha256=${sign('hex', 'other')}`, 'The secret or the body differs.'],
    ['{\n  "a": "b c"\n}', `sha256=${sign('hex')}`, 'The body was indented'],
  ]) {
    await page.getByLabel('Raw body').fill(text);
    await header.fill(signature);
    await sees(page, cause);
  }

  inbox.write('body.json', body);
  await page.getByLabel('Or a file').setInputFiles(inbox.path('body.json'));
  await sees(page, MATCHES);
  inbox.write('body.json', 'something else, and longer');
  await page.getByLabel('Secret').fill('wrong');
  await sees(page, 'The file has changed or is gone.');
  assert.equal(await page.getByText(MATCHES).count(), 0);
});

test("it opens on a rejection's provider, outlasts Back, and waits for the server", async (t) => {
  const inbox = await Inbox.serve(t, source('shop', 'stripe'));
  const signature = `t=${Math.floor(Date.now() / 1000)},v1=${'0'.repeat(64)}`;
  await inbox.post('shop', { body: '{}', headers: { 'Stripe-Signature': signature } });
  const page = await open(t, inbox, '#/rejections');
  const link = page.getByRole('link', { name: 'Try the signature checker' });
  await link.waitFor();

  await page.context().setOffline(true);
  await link.click();
  await page.getByLabel('Secret').fill('typed');
  await sees(page.locator('.verdict'), 'The providers have not loaded yet.');
  await page.context().setOffline(false);
  await page.getByLabel('Stripe-Signature').fill(signature);

  await go(page, '#/sources');
  await page.goBack();
  assert.equal(await page.getByLabel('Secret').inputValue(), 'typed');
  assert.equal(await page.getByLabel('Stripe-Signature').inputValue(), signature);
});

test('it agrees with the executable on every HMAC preset', async (t) => {
  const inbox = await Inbox.serve(t, source('github'));
  const { providers } = (await inbox.api('/api/providers')).json;
  assert(providers.length >= 20);

  // Good as text, as hex and as base64.
  const key = '0123456789abcdef'.repeat(2);
  const meta = (name) => (name === 'meta' ? 'verify_token = { file = "admin.token" }' : '');
  const sources = providers.map(({ name }) => source(name, name, meta(name))).join('');
  const sender = await Inbox.create(t, sources);
  const listener = await receiver(t, () => 200, { port: sender.port });
  const page = await open(t, inbox, '#/checker');

  for (const { name, key_prefix } of providers) {
    await t.test(name, async () => {
      const secret = (key_prefix ?? '') + key;
      sender.write('test.secret', secret);
      const sent = await sender.cli(['send', name]);
      assert.equal(sent.status, 0, sent.stderr);
      const { method, url, headers, text } = listener.requests.at(-1);
      await page.getByLabel('Provider').selectOption(name);
      await page.getByLabel('Raw body').fill(text);
      for (const input of await page.locator('.checker input[name]').all()) {
        const [kind, header] = (await input.getAttribute('name')).split(':');
        const pasted = header && `${header}: ${headers[header.toLowerCase()]}`;
        await input.fill({ method, url: sender.url + url }[kind] ?? pasted);
      }
      await page.getByLabel('Secret').fill(secret.replace('0', '1'));
      await sees(page, DIFFERS);
      await page.getByLabel('Secret').fill(secret);
      await sees(page, MATCHES);
    });
  }
});

test('over plain HTTP away from localhost, it says that it has no Web Crypto', async (t) => {
  const inbox = await Inbox.create(t, source('github'));
  const url = `http://${PLAIN_HOST}:${inbox.adminPort}`;
  inbox.configure(source('github'), { admin: `public_url = "${url}"` });
  await inbox.start();
  const page = await visit(t, `${url}/#/checker`);
  await enterToken(page);
  await sees(page, 'The browser withholds Web Crypto from this page.');
});
