// Requests that providers send to try an endpoint, and replies that depend on the request.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { Webhook } from 'standardwebhooks';

import { SECRET } from './support/inbox.js';
import {
  FORM,
  VERIFY_TOKEN,
  anotherSecret,
  deliver,
  ed25519,
  inboxOfAll,
  mac,
  signed,
} from './support/providers.js';

const MORE = `
[sources.new-notion]
provider = "notion"
[sources.rotating]
provider = "zoom"
secret = [{ file = "next.secret" }, { file = "test.secret" }]`;

let inbox;
before(async () => {
  inbox = await inboxOfAll(null, MORE, { 'next.secret': 'the next secret' });
  await inbox.start();
});
after(() => inbox.close());

// Resolves to the status and the text, having checked that nothing was stored.
async function shake(target, request) {
  const { status, text, events } = await deliver(inbox, target, request);
  assert.deepEqual(events, []);
  return [status, text];
}
const REFUSED = [401, 'unauthorized'];

test("Slack's challenge is answered only when it is signed", async () => {
  const body = { type: 'url_verification', challenge: 'a"b' };
  const answer = await shake('slack', await signed('slack', { body }));
  assert.deepEqual(answer, [200, '{"challenge":"a\\"b"}']);
  assert.deepEqual(await shake('slack', await signed('slack', { body, key: 'other' })), REFUSED);
});

test("Slack's ssl_check needs no signature, and carries nothing in", async () => {
  const body = 'ssl_check=1&token=x&command=%2Fdeploy&trigger_id=1';
  assert.deepEqual(await shake('slack', { body, headers: FORM }), [200, '']);
});

test("Slack's commands and interactions get an empty 200, duplicates too", async () => {
  const payload = JSON.stringify({ type: 'block_actions', trigger_id: '3.4' });
  for (const [body, id, type] of [
    ['command=%2Fdeploy&text=a+b&trigger_id=1.2', '1.2', '/deploy'],
    [`payload=${encodeURIComponent(payload)}`, '3.4', 'block_actions'],
  ]) {
    const request = await signed('slack', { body, headers: FORM });
    const { status, text, events } = await deliver(inbox, 'slack', request);
    assert.deepEqual([status, text, events[0].event_id, events[0].event_type], [200, '', id, type]);
    assert.deepEqual(await shake('slack', request), [200, '']);
  }
});

test("Zoom's validation is verified, then answered with the secret Zoom has", async () => {
  const body = { event: 'endpoint.url_validation', payload: { plainToken: 'abc' } };
  const answer = JSON.stringify({ plainToken: 'abc', encryptedToken: mac(SECRET, 'abc') });
  assert.deepEqual(await shake('zoom', await signed('zoom', { body })), [200, answer]);
  assert.deepEqual(await shake('rotating', await signed('zoom', { body })), [200, answer]);
  assert.deepEqual(await shake('zoom', await signed('zoom', { body, key: 'other' })), REFUSED);
});

test("Meta's subscription takes the verify token, which signs nothing", async () => {
  const subscribe = (token) =>
    shake(`/webhooks/meta?hub.mode=subscribe&hub.verify_token=${token}&hub.challenge=1158`, {
      method: 'GET',
    });
  assert.deepEqual(await subscribe(VERIFY_TOKEN), [200, '1158']);
  assert.deepEqual(await subscribe(encodeURIComponent(SECRET)), REFUSED);
  assert.deepEqual(await shake('meta', { method: 'GET' }), REFUSED);
  assert.deepEqual(await shake('meta', await signed('meta', { key: VERIFY_TOKEN })), REFUSED);
});

test("Discord's two pings get their own answers, and a bad one gets 401", async () => {
  for (const [name, type, answer] of [
    ['discord', 1, [200, '{"type":1}']],
    ['discord-events', 0, [204, '']],
  ]) {
    const ping = await signed(name, { body: { type } });
    assert.deepEqual(await shake(name, ping), answer);
    assert.equal((await inbox.post(name, ping)).headers['content-type'], 'application/json');
    const forged = await signed(name, { body: { type }, key: ed25519().key });
    assert.deepEqual(await shake(name, forged), REFUSED);
  }
});

test("Discord's components and completions are deferred in their own ways", async () => {
  const answerTo = async (type) =>
    (await inbox.post('discord', await signed('discord', { body: { id: `i${type}`, type } }))).json;
  assert.deepEqual(await answerTo(3), { type: 6 });
  assert.deepEqual(await answerTo(4), { type: 8, data: { choices: [] } });
  assert.deepEqual(await answerTo(5), { type: 5 });
});

test("LINE's Verify button gets 200 if it is signed", async () => {
  const body = { destination: 'U1', events: [] };
  assert.deepEqual(await shake('line', await signed('line', { body })), [200, '']);
  assert.deepEqual(await shake('line', await signed('line', { body, key: 'other' })), REFUSED);
});

test("Notion's token is shown to the operator, and never trusted, stored or logged", async () => {
  const key = 'secret_fromNotion0123456789';
  const offer = await signed('notion', { body: { verification_token: key }, key });
  assert.deepEqual(await shake('new-notion', offer), [200, '']);
  assert.deepEqual(await shake('new-notion', await signed('notion', { key })), REFUSED);
  const shown = await inbox.api('/api/sources/new-notion/token', { method: 'POST' });
  assert.deepEqual(shown.json, { token: key });
  assert(!inbox.log.includes(key));

  assert.deepEqual(await shake('notion', offer), REFUSED, 'where a secret is configured');
  const known = await signed('notion', { body: { verification_token: SECRET } });
  assert.deepEqual(await shake('notion', known), [200, '']);
});

test('the endpoint challenge of Standard Webhooks satisfies the official package', async () => {
  const request = { headers: { 'webhook-challenge': 'a challenge' } };
  const { status, headers, events } = await deliver(inbox, 'standard-webhooks', request);
  assert.deepEqual([status, events], [204, []]);
  const check = (secret) =>
    new Webhook(secret).verifyEndpointVerificationResponse(
      'a challenge',
      headers['webhook-challenge-response'],
    );
  check(SECRET);
  assert.throws(() => check(anotherSecret().secret));
});

test('only a `gas` source lets browsers call it', async () => {
  const headers = { Origin: 'https://example.com', 'Access-Control-Request-Headers': 'x-own' };
  const preflight = await inbox.post('gas', { method: 'OPTIONS', headers });
  assert.equal(preflight.status, 204);
  assert.equal(preflight.headers['access-control-allow-origin'], '*');
  assert.equal(preflight.headers['access-control-allow-headers'], 'x-own');
  assert.equal((await inbox.post('token', { method: 'OPTIONS', headers })).status, 405);
});

test('Twilio gets TwiML, for a duplicate too', async () => {
  const request = await signed('twilio');
  for (const { headers } of [
    await inbox.post('twilio', request),
    await inbox.post('twilio', request),
  ]) {
    assert.equal(headers['content-type'], 'text/xml');
  }
});
