// `sign = "original"` for every preset that we can sign.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { Webhook as Svix } from 'svix';

import { receiver, until } from './support/http.js';
import { OFFICIAL } from './support/official.js';
import { KEYS, KEY_PAIRS, PROVIDERS, inboxOfAll, signed } from './support/providers.js';

const NAMES = Object.keys(PROVIDERS).filter((name) => !KEY_PAIRS.includes(name));

let app;
let inbox;
before(async () => {
  app = await receiver(null);
  const destination = (name) => `
[destinations.${name}]
kind = "http"
from = ["${name}"]
url = "${app.url}/${name}"
allow_private = true
sign = "original"`;
  inbox = await inboxOfAll(null, NAMES.map(destination).join(''));
  await inbox.start();
});
after(async () => {
  await inbox.close();
  app.close();
});

async function forward(name, request) {
  const earlier = app.requests.length;
  await inbox.post(name, request);
  return until(() => app.requests[earlier]);
}

for (const name of NAMES) {
  test(`${name} is signed afresh`, async () => {
    const at = Date.now();
    const request = await signed(name, { at: at - 120_000 });
    const { text: body, headers, url: target } = await forward(name, request);
    const url = app.url + target;
    if (!['linear', 'mailgun'].includes(name)) assert.equal(body, request.body);
    if (name in OFFICIAL) {
      assert(await OFFICIAL[name]({ body, headers, url, secret: KEYS[name].secret }));
    }

    // By then the sender's own timestamp is too old.
    const later = String(Math.floor(at / 1000) + 240);
    const lines = Object.entries(headers).map((pair) => pair.join(': '));
    const args = ['--body-file', '-', '--header', lines.join('\n'), '--url', url, '--at', later];
    assert.equal((await inbox.cli(['verify', name, ...args], { input: body })).stdout, 'valid\n');
  });
}

test('a request keeps the header names that it came with', async () => {
  const { body, headers } = await signed('standard-webhooks');
  const renamed = Object.entries(headers).map(([key, value]) => [
    key.replace('webhook', 'svix'),
    value,
  ]);
  const received = await forward('standard-webhooks', {
    body,
    headers: Object.fromEntries(renamed),
  });
  assert.equal(received.headers['webhook-signature'], undefined);
  assert(new Svix(KEYS['standard-webhooks'].secret).verify(received.text, received.headers));
});
