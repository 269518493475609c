// The `gas` destination, against a loopback mock of a web app. The mock follows published accounts
// of Google's answers; nothing here has been compared with Google itself.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { attempts, destination, inTurn } from './support/forwarding.js';
import { freePort, receiver, until } from './support/http.js';
import { Inbox, SECRET } from './support/inbox.js';
import { source } from './support/senders.js';

const TOKEN = `token=${encodeURIComponent(SECRET)}`;
const redirect = (Location) => ({ status: 302, headers: { Location } });
const ECHO = redirect('/macros/echo?user_content_key=k&lib=l');
const PLACE = '(line 3, file "Code")';
const MAY_HAVE_RUN = ['permanent', /may have run/];
const page = (title, words) => ({
  headers: { 'Content-Type': 'text/html; charset=utf-8' },
  body: `<html><head><title>${title}</title><style>p{}</style></head><body><p>${words}</p></body>`,
});

test('the script gets the same body, type and query, and a 302 is not followed', async (t) => {
  const google = await receiver(t, () => ECHO);
  const url = `${google.url}/macros/s/ID/exec?v=1`;
  const inbox = await Inbox.serve(t, source('gas') + destination('app', 'gas', 'gas', url));
  const headers = { 'Content-Type': 'application/x-www-form-urlencoded' };
  const query = `k=1&${TOKEN}&ukebako%5Fmessage_id=forged&k=%32+3`;
  await inbox.post(`/webhooks/gas?${query}`, { body: 'a=caf%E9', headers });
  assert.equal((await inbox.settled())[0].processing_status, 'succeeded');

  const [{ message_id }] = inbox.sql('SELECT message_id FROM deliveries');
  assert.equal(google.requests.length, 1);
  const [got] = google.requests;
  const sent = `v=1&k=1&${TOKEN}&k=%32+3&ukebako_message_id=${message_id}`;
  assert.equal(got.url, `/macros/s/ID/exec?${sent}`);
  assert.equal(got.text, 'a=caf%E9');
  assert.equal(got.headers['content-type'], headers['Content-Type']);
});

test('each answer is judged by whether the script may have run', async (t) => {
  const thrown = page('Error', `TypeError: bad ${SECRET} ${PLACE}`);
  const cases = {
    nothing: [page('Error', 'The script completed but did not return anything.'), 'ok', /ran/],
    framed: [page('Error', '<iframe id="sandboxFrame"></iframe>'), 'ok', /ran/],
    login: [redirect('/ServiceLogin?continue=/macros/echo'), 'retry', /sign-in.*"Anyone"/],
    login_page: [page('Sign in - Google Accounts', ''), 'retry', /sign-in.*"Anyone"/],
    consent: [page('Authorization needed', ''), 'retry', /Run it once/],
    no_handler: [page('Error', 'Script function not found: doPost'), 'retry', /new version/],
    crowded: [page('Error', 'There are too many scripts running'), 'retry', /concurrency/],
    missing: [404, 'retry', /Check url/],
    reserved: [405, 'permanent', /c or sid/],
    thrown: [thrown, 'permanent', /error page.*may have run/],
    quoting: [page('Error', 'Error: Script function not found: doPost'), ...MAY_HAVE_RUN],
    rethrown: [page('Error', `Script function not found: doPost ${PLACE}`), ...MAY_HAVE_RUN],
    midway: [page('Error', `There are too many scripts running ${PLACE}`), ...MAY_HAVE_RUN],
    no_success: [page('Error', `Error: sandboxFrame did not return anything`), ...MAY_HAVE_RUN],
    german: [page('Fehler', 'Fehler bei accounts.google.com (Zeile 3)'), ...MAY_HAVE_RUN],
    elsewhere: [redirect('/elsewhere'), ...MAY_HAVE_RUN],
    output: [{ body: 'Script function not found: doPost' }, 'ok', /ran/],
    fault: [500, 'permanent', /may have run/],
    silent: [undefined, 'permanent', /timed out.*may have run/, 'timeout = "3s"'],
    insisted: [thrown, 'retry', /error page/, 'retry = ["1h"]'],
  };
  const google = await receiver(t, ({ url }) => cases[url.match(/\w+/)[0]][0]);
  const tables = Object.entries(cases).map(([name, [, , , extra]]) =>
    destination(name, 'gas', 'gas', `${google.url}/${name}/exec`, extra),
  );
  const closed = `http://127.0.0.1:${await freePort()}/exec`;
  tables.push(destination('unreachable', 'gas', 'gas', closed));
  const inbox = await Inbox.serve(t, source('gas') + tables.join(''));
  await inbox.post(`/webhooks/gas?${TOKEN}`, { body: '{}' });

  for (const [name, [, outcome, words]] of Object.entries(cases)) {
    const [attempt] = await attempts(inbox, name);
    assert.equal(attempt.outcome, outcome, name);
    assert.match(attempt.summary, words);
  }
  assert.equal((await attempts(inbox, 'unreachable'))[0].outcome, 'retry');
  const [{ excerpt }] = await attempts(inbox, 'thrown');
  assert.equal(excerpt, 'TypeError: bad [secret] (line 3, file "Code")');
});

test('a crash repeats the post under the same id, unless on_interrupt says not to', async (t) => {
  const [again, once] = [await receiver(t, inTurn(undefined, ECHO)), await receiver(t, () => {})];
  const config =
    source('gas') +
    destination('again', 'gas', 'gas', `${again.url}/exec`) +
    destination('once', 'gas', 'gas', `${once.url}/exec`, 'on_interrupt = "fail"');
  const inbox = await Inbox.serve(t, config);
  await inbox.post(`/webhooks/gas?${TOKEN}`, { body: '{}' });
  await until(() => again.requests.length === 1 && once.requests.length === 1);
  await inbox.kill();
  await inbox.start();
  await inbox.settled();

  assert.equal((await attempts(inbox, 'again'))[0].status, 'succeeded');
  assert.equal(again.requests[1].url, again.requests[0].url);
  assert.equal((await attempts(inbox, 'once'))[0].status, 'failed');
  assert.equal(once.requests.length, 1);
});

test("with reply_from, the script's output is fetched and goes to the sender", async (t) => {
  const google = await receiver(t, inTurn(ECHO, { body: 'thank you' }));
  const config =
    source('gas', 'gas', 'reply_from = "app"') +
    destination('app', 'gas', 'gas', `${google.url}/exec`);
  const inbox = await Inbox.serve(t, config);
  assert.equal((await inbox.post(`/webhooks/gas?${TOKEN}`, { body: '{}' })).text, 'thank you');
  assert.deepEqual(
    google.requests.map((each) => each.method),
    ['POST', 'GET'],
  );
});
