// Who gets into the admin port: links, sessions, wrong tokens, tunnels and proxies.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { configuration, serve, SETTINGS, VIEWER_TOKEN } from './support/admin.js';
import { request } from './support/http.js';
import { ADMIN_TOKEN, Inbox, run } from './support/inbox.js';

// Sends what a browser would that has the page open at `origin`, and keeps its cookie. `host` is
// what arrives as Host, which a proxy may have changed.
function browser(inbox, origin = inbox.adminUrl, host = new URL(origin).host) {
  const self = {
    async send(method, route, json, headers = {}) {
      const own = { host, cookie: self.cookie ?? '', ...(method !== 'GET' && { origin }) };
      const options = { method, headers: { ...own, ...headers }, body: JSON.stringify(json) };
      const reply = await request(inbox.adminUrl + route, options);
      self.setCookie = reply.headers['set-cookie']?.[0] ?? self.setCookie;
      self.cookie = self.setCookie?.split(';')[0];
      return reply;
    },
    signIn: (json) => self.send('POST', '/api/session', json),
    role: async () => (await self.send('GET', '/api/status')).json.role,
    pause: (headers) => self.send('POST', '/api/destinations/deploy/pause', {}, headers),
  };
  return self;
}

test('the link from `login` signs in once, and signing out ends the session', async (t) => {
  const inbox = await serve(t);
  const link = (await inbox.cli(['login'])).stdout.trim();
  const [page, code] = link.split('#/login?code=');
  assert.equal(page, `${inbox.adminUrl}/`);

  const mine = browser(inbox);
  assert.equal(await mine.role(), undefined);
  assert.deepEqual((await mine.signIn({ code })).json, { role: 'admin' });
  assert.match(mine.setCookie, /; HttpOnly; SameSite=Strict$/);
  assert.equal(await mine.role(), 'admin');
  assert.equal((await browser(inbox).signIn({ code })).json.error.code, 'link_expired');
  assert.equal((await inbox.api('/api/status', { token: code })).status, 401);

  const { cookie } = mine;
  await mine.send('DELETE', '/api/session');
  assert.match(mine.setCookie, /Max-Age=0/);
  assert.equal((await mine.send('GET', '/api/status', undefined, { cookie })).status, 401);
  for (const secret of [code, cookie.split('=')[1], ADMIN_TOKEN])
    assert(!inbox.log.includes(secret));
});

test('a session has the role of its token, and ends when that is replaced', async (t) => {
  const inbox = await serve(t);
  const [admin, viewer] = [browser(inbox), browser(inbox)];
  await admin.signIn({ token: ` ${ADMIN_TOKEN}\r\n` });
  await viewer.signIn({ token: VIEWER_TOKEN });
  assert.equal(await viewer.role(), 'viewer');
  assert.equal((await viewer.pause()).json.error.code, 'forbidden');
  assert.equal((await admin.pause({ authorization: 'Basic Zm9yOnByb3h5' })).status, 200);

  inbox.write('admin.token', 'a-new-admin-token-0123456789');
  assert.match((await inbox.cli(['login'])).stderr, /reload the server/);
  await inbox.reload();
  assert.deepEqual([await admin.role(), await viewer.role()], [undefined, 'viewer']);
  assert.equal((await inbox.api('/api/status')).status, 401);
  assert.equal((await inbox.cli(['login'])).status, 0);
});

test('a session outlasts a restart, unless it was ended', async (t) => {
  const inbox = await serve(t);
  const [admin, viewer, gone] = [browser(inbox), browser(inbox), browser(inbox)];
  await admin.signIn({ token: ADMIN_TOKEN });
  await viewer.signIn({ token: VIEWER_TOKEN });
  await gone.signIn({ token: ADMIN_TOKEN });
  const { cookie } = gone;
  await gone.send('DELETE', '/api/session');
  await inbox.kill();
  await inbox.start();

  assert.deepEqual([await admin.role(), await viewer.role()], ['admin', 'viewer']);
  assert.equal((await gone.send('GET', '/api/status', undefined, { cookie })).status, 401);
  assert.equal(fs.statSync(inbox.path('data/sessions')).mode & 0o777, 0o600);
  for (const secret of [ADMIN_TOKEN, admin.cookie.split('=')[1]]) {
    assert(!inbox.read('data/sessions').includes(secret));
  }

  await inbox.stop();
  inbox.write('data/sessions', inbox.read('data/sessions').replace('viewer', 'admin') + 'cut sh');
  await inbox.start();
  assert.equal(await viewer.role(), 'viewer');
});

test('wrong tokens are slowed, and nobody who is right is locked out', async (t) => {
  const inbox = await serve(t);
  const mine = browser(inbox);
  await mine.signIn({ token: ADMIN_TOKEN });
  for (const wrong of ['', ADMIN_TOKEN.slice(0, -1), `${ADMIN_TOKEN}0`]) {
    assert.equal((await inbox.api('/api/status', { token: wrong })).status, 401);
  }
  const guesses = Array.from({ length: 60 }, (_, n) => browser(inbox).signIn({ token: `no-${n}` }));
  const slowed = await Promise.any(
    guesses.map(async (guess) => ((await guess).status === 429 ? guess : Promise.reject())),
  );
  assert.equal(slowed.json.error.code, 'too_many_attempts');
  assert(slowed.headers['retry-after']);
  assert.equal(await mine.role(), 'admin');
  await Promise.all(guesses);
  assert.equal((await inbox.api('/api/status')).status, 200);
});

test('another site can neither rebind its name nor use the cookie', async (t) => {
  const inbox = await serve(t);
  for (const host of ['other.example', 'localhost.other.example', '127.0.0.1.other.example']) {
    for (const route of ['/', '/api/status']) {
      const { error } = (await inbox.api(route, { headers: { host } })).json;
      assert.equal(error.code, 'bad_host');
      assert.match(error.message, /public_url/);
    }
  }
  const mine = browser(inbox);
  await mine.signIn({ token: ADMIN_TOKEN });
  for (const origin of ['https://other.example', 'null', inbox.url]) {
    assert.equal((await mine.pause({ origin })).json.error.code, 'bad_origin');
    assert.equal(
      (await browser(inbox, origin, 'localhost').signIn({ token: ADMIN_TOKEN })).status,
      403,
    );
  }
  const bare = { method: 'POST', headers: { cookie: mine.cookie } };
  assert.equal(
    (await request(`${inbox.adminUrl}/api/destinations/deploy/pause`, bare)).status,
    403,
  );
  assert.equal((await inbox.api('/api/status')).json.stalled, 0);
});

test('a tunnel on any local port works, and two tunnels keep their own cookies', async (t) => {
  const inbox = await serve(t);
  const names = new Set();
  for (const origin of ['http://localhost:9001', 'http://localhost:9002', 'http://[::1]:9003']) {
    const tunnel = browser(inbox, origin);
    await tunnel.signIn({ token: ADMIN_TOKEN });
    assert.equal((await tunnel.pause()).status, 200);
    names.add(tunnel.cookie.split('=')[0]);
  }
  assert.equal(names.size, 3);
});

test('a reverse proxy works at public_url, whether or not it passes Host on', async (t) => {
  const origin = 'https://ops.example.com:8443';
  const inbox = await serve(t, { admin: `public_url = "${origin}/inbox"` });
  assert((await inbox.cli(['login'])).stdout.startsWith(`${origin}/inbox/#/login?code=`));
  for (const host of ['ops.example.com:8443', 'OPS.example.com', `127.0.0.1:${inbox.adminPort}`]) {
    const proxied = browser(inbox, origin, host);
    await proxied.signIn({ token: ADMIN_TOKEN });
    assert.match(proxied.setCookie, /; Path=\/inbox;.*; Secure$/);
    assert.equal((await proxied.pause()).status, 200);
    assert.equal((await proxied.pause({ origin: 'https://ops.example.com:444' })).status, 403);
  }
});

test('the commands reach an admin port that speaks TLS', async (t) => {
  const admin = `${SETTINGS.admin}\ntls_cert = "admin.crt"\ntls_key = "admin.key"`;
  const files = { 'viewer.token': VIEWER_TOKEN };
  const inbox = await Inbox.create(t, configuration(), { admin, files });
  const make = 'req -x509 -newkey ed25519 -nodes -subj /CN=ops.example.com -days 90';
  await run('openssl', `${make} -keyout admin.key -out admin.crt`.split(' '), { cwd: inbox.dir });
  await inbox.start();
  const { stdout, stderr } = await inbox.cli(['login']);
  assert.match(stdout, /^https:\/\//, stderr);
});

test('the page loads without a token, under a strict policy, and is revalidated', async (t) => {
  const inbox = await serve(t);
  const page = await request(`${inbox.adminUrl}/`);
  assert.match(page.headers['content-type'], /^text\/html/);
  const policy = page.headers['content-security-policy'];
  assert.match(policy, /^default-src 'none';.*frame-ancestors 'none'/);
  assert.doesNotMatch(policy, /unsafe|\*/);
  assert.equal(page.headers['x-content-type-options'], 'nosniff');

  const headers = { 'if-none-match': `W/${page.headers.etag}` };
  assert.equal((await request(`${inbox.adminUrl}/`, { headers })).status, 304);
  assert.equal((await inbox.api('/api/events')).headers['cache-control'], 'no-store');
  assert.equal((await request(`${inbox.adminUrl}/..%2Fukebako.toml`)).status, 404);
});
