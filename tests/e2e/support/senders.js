// Signed requests for Inbox.post(), and the sources that take them.
import { createHmac, randomUUID } from 'node:crypto';

import { SECRET } from './inbox.js';

// The table of a source. `extra` is more lines for it.
export function source(name, provider = name, extra = '') {
  return `[sources.${name}]\nprovider = "${provider}"\nsecret = { file = "test.secret" }\n${extra}\n`;
}

const hmacHex = (secret, ...pieces) =>
  pieces.reduce((hmac, piece) => hmac.update(piece), createHmac('sha256', secret)).digest('hex');

const asBytes = (body) =>
  typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);

export function github(payload = {}, { id = randomUUID(), type = 'push', secret = SECRET } = {}) {
  const body = asBytes(payload);
  const headers = {
    'Content-Type': 'application/json',
    'X-GitHub-Delivery': id,
    'X-GitHub-Event': type,
    'X-Hub-Signature-256': `sha256=${hmacHex(secret, body)}`,
  };
  return { body, headers };
}

// `fields` replace those of a valid envelope; undefined removes one.
export function envelope(fields = {}, { at = Date.now(), secret = SECRET } = {}) {
  const body = JSON.stringify({
    event_id: randomUUID(),
    event_type: 'drawing.released',
    occurred_at: '2026-09-24T09:00:00+09:00',
    schema_version: 1,
    data: {},
    ...fields,
  });
  const timestamp = String(Math.floor(at / 1000));
  const headers = {
    'Content-Type': 'application/json',
    'X-Webhook-Timestamp': timestamp,
    'X-Webhook-Signature': `sha256=${hmacHex(secret, timestamp, '.', body)}`,
  };
  return { body, headers };
}

export function token(payload = {}, headers = {}) {
  const all = { 'Content-Type': 'application/json', Authorization: `Bearer ${SECRET}`, ...headers };
  return { body: asBytes(payload), headers: all };
}
