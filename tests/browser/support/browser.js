// Chromium, driven against a running inbox. One browser serves a whole test file.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after } from 'node:test';

import axe from 'axe-core';
import { chromium } from 'playwright-core';

import { until } from '../../e2e/support/http.js';
import { ADMIN_TOKEN } from '../../e2e/support/inbox.js';

const PATIENCE_MS = 60_000;

export const PHONE = { width: 375, height: 740 };

// A name for loopback that the browser does not count as secure.
export const PLAIN_HOST = 'inbox.test';

const browser = await chromium.launch({
  executablePath:
    process.env.UKEBAKO_CHROMIUM ??
    execFileSync('sh', ['-c', 'command -v chromium']).toString().trim(),
  args: [
    '--disable-gpu',
    `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
  ],
});
after(() => browser.close());

// A tab at `url`. Its test fails on a script error, on a breach of the content security policy,
// and on a request to any other origin.
export async function visit(t, url, options = {}) {
  const defaults = { viewport: { width: 1360, height: 860 }, locale: 'en-GB' };
  const context = await browser.newContext({ ...defaults, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on(
    'console',
    (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()),
  );
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export async function enterToken(page, token = ADMIN_TOKEN) {
  await page.locator('[name=token]').fill(token);
  await page.keyboard.press('Enter');
}

// The same, signed in and at one of the inbox's views.
export async function open(t, inbox, route = '#/', { token, ...options } = {}) {
  const page = await visit(t, `${inbox.adminUrl}/${route}`, options);
  await enterToken(page, token);
  await page.locator('.shell').waitFor();
  return page;
}

// Resolves once the page has taken note of the new route.
export const go = (page, route) =>
  page.evaluate(async (hash) => {
    if (location.hash === hash) return;
    location.assign(hash);
    await new Promise((resolve) => addEventListener('hashchange', resolve, { once: true }));
  }, route);

// Waits until `text` is visible somewhere in `scope`, which is a page or a locator.
export const sees = (scope, text) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();

export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();

// Waits until the elements of `locator` have exactly these texts.
export async function hasTexts(locator, expected) {
  let texts;
  const agree = async () => String((texts = await locator.allTextContents())) === String(expected);
  await until(agree).catch(() => {});
  assert.deepEqual(texts, expected);
}

export const subjects = (page) => page.locator('.row .subject strong');

export async function assertAccessible(page, label) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
  const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
  assert.deepEqual(found, [], label);
}
