// Signing in and out, the viewer's limits, and the page behind a proxy or a tunnel.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { test } from 'node:test';

import { receiver, request } from '../e2e/support/http.js';
import { ADMIN_TOKEN, Inbox } from '../e2e/support/inbox.js';
import { envelope, github, source } from '../e2e/support/senders.js';
import { enterToken, go, hasTexts, open, press, sees, subjects, visit } from './support/browser.js';

const GITHUB = source('github');

test('a token signs in at the view that was asked for, and signing out ends it', async (t) => {
  const inbox = await Inbox.serve(t, GITHUB);
  const page = await visit(t, `${inbox.adminUrl}/#/sources`);
  await enterToken(page, 'a-wrong-token');
  await sees(page, 'That token is not right.');
  await enterToken(page, ` ${ADMIN_TOKEN} `);
  await sees(page, `${inbox.url}/webhooks/github`);

  const kept = await page.evaluate(() =>
    JSON.stringify([document.cookie, localStorage, sessionStorage]),
  );
  assert.equal(kept, '["",{},{}]');

  await press(page, 'Sign out');
  await sees(page, 'ukebako login');
  await page.reload();
  await sees(page, 'ukebako login');
});

test('the one-time link works once, and leaves the address bar', async (t) => {
  const inbox = await Inbox.serve(t, GITHUB);
  const [link] = (await inbox.cli(['login'])).stdout.match(/http\S+/);
  const page = await visit(t, link);
  await sees(page, 'Nothing has arrived yet');
  assert.equal(page.url(), `${inbox.adminUrl}/#/`);

  await sees(await visit(t, link), 'That link was used already, or has expired.');
});

test('a viewer reads everything and can change nothing', async (t) => {
  const failing = '[destinations.job]\nkind = "command"\nfrom = ["github"]\nrun = ["/bin/false"]';
  const viewerToken = 'viewer-token-for-tests-0123456789';
  const inbox = await Inbox.serve(t, GITHUB + source('envelope') + failing, {
    admin: 'viewer_token = { file = "viewer.token" }',
    files: { 'viewer.token': viewerToken },
  });
  await inbox.post('github', github());
  await inbox.post('envelope', envelope({ schema_version: 2 }));
  const [{ id }] = await inbox.settled();

  const viewer = await open(t, inbox, '#/', { token: viewerToken });
  const admin = await open(t, inbox);
  await sees(viewer, 'Read only');
  const views = {
    [`#/events/${id}`]: 'job: attempt 1 failed',
    '#/quarantine': 'Unknown version',
    '#/destinations': 'From github',
    '#/sheets': 'No sheets yet',
  };
  const changes = (page) =>
    page.locator('main button', { hasText: /Retry|Replay|Release|Cancel|Delete|Pause|Upload/ });
  for (const [route, text] of Object.entries(views)) {
    for (const page of [viewer, admin]) await go(page, route).then(() => sees(page, text));
    assert.equal(await changes(viewer).count(), 0, route);
    assert.notEqual(await changes(admin).count(), 0, route);
  }

  const remove = async (path) => (await fetch(path, { method: 'DELETE' })).status;
  assert.equal(await viewer.evaluate(remove, `api/events/${id}`), 403);
  assert.equal(inbox.events().length, 2);
});

async function deletesAnEvent(page, inbox) {
  await inbox.post('github', github());
  await enterToken(page);
  await subjects(page).click();
  await press(page, 'Delete');
  await press(page.getByRole('dialog'), 'Delete');
  await hasTexts(subjects(page), []);
  assert.deepEqual(inbox.events(), []);
}

test('it works under a path of a reverse proxy', async (t) => {
  const inbox = await Inbox.create(t, GITHUB);
  const proxy = await receiver(t, async ({ method, url, headers, bytes }) => {
    if (!url.startsWith('/hooks/')) return 404;
    const target = inbox.adminUrl + url.slice('/hooks'.length);
    const reply = await request(target, { method, headers, body: bytes }).catch(() => null);
    return reply ? { status: reply.status, headers: reply.headers, body: reply.bytes } : 502;
  });
  inbox.configure(GITHUB, { admin: `public_url = "${proxy.url}/hooks"` });
  await inbox.start();
  await deletesAnEvent(await visit(t, `${proxy.url}/hooks/`), inbox);
});

test('it works through a tunnel on another port', async (t) => {
  const inbox = await Inbox.serve(t, GITHUB);
  const tunnel = net.createServer((near) => {
    const far = net.connect(inbox.adminPort, '127.0.0.1');
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  await once(tunnel.listen(0, '127.0.0.1'), 'listening');
  t.after(() => tunnel.close());
  await deletesAnEvent(await visit(t, `http://127.0.0.1:${tunnel.address().port}/`), inbox);
});

test('it says when the server is gone, carries on after a restart, and ends with its token', async (t) => {
  const inbox = await Inbox.serve(t, GITHUB);
  const page = await open(t, inbox, '#/sources');
  await sees(page, 'No events yet');
  await inbox.stop();
  await sees(page, 'Cannot reach ukebako.');
  await inbox.start();
  await inbox.post('github', github());
  await sees(page, 'Last event:');
  await hasTexts(page.locator('.problems .callout'), []);

  inbox.write('admin.token', 'another-token-for-tests-0123456789');
  await inbox.reload();
  await sees(page, 'ukebako login');
});
