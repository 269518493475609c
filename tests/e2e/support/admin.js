// An inbox with something of everything in it, for the tests of the API and the commands.
import assert from 'node:assert/strict';

import { Inbox } from './inbox.js';
import { envelope, github, source } from './senders.js';

export const VIEWER_TOKEN = 'viewer-token-for-tests-0123456789';

export const SETTINGS = {
  top: 'time_zone = "Asia/Tokyo"',
  admin: 'viewer_token = { file = "viewer.token" }',
};

// `deploy` fails until the file `mended` exists, and notes each run's message id in `runs`.
// `slow` prints a line and then waits to be cancelled.
export function configuration(drawings = '') {
  return `${source('github')}${source('plain', 'token')}${source('drawings', 'envelope', drawings)}
[destinations.deploy]
kind = "command"
from = ["github"]
types = ["push"]
run = ["sh", "-c", "echo $UKEBAKO_MESSAGE_ID >> runs; echo deploying; test -e mended"]

[destinations.slow]
kind = "command"
from = ["github"]
types = ["release"]
run = ["sh", "-c", "echo working; exec sleep 600"]
`;
}

export function serve(t, { more = '', files = {}, ...options } = {}) {
  const all = { 'viewer.token': `${VIEWER_TOKEN}\n`, ...files };
  return Inbox.serve(t, configuration() + more, { ...SETTINGS, files: all, ...options });
}

export async function accept(inbox, name, request) {
  const reply = await inbox.post(name, request);
  assert.equal(reply.status, 202, reply.text);
  return inbox.events().at(-1).id;
}

// Resolves to the numbers of an event that failed, one that nothing wanted, and one in quarantine.
export async function fill(inbox) {
  const failed = await accept(inbox, 'github', github({ ref: 'main' }, { id: 'first-push' }));
  const unwanted = await accept(inbox, 'github', github({ zen: '承認' }, { type: 'ping' }));
  const quarantined = await accept(inbox, 'drawings', envelope({ schema_version: 2 }));
  await inbox.settled();
  return { failed, unwanted, quarantined };
}

// The numbers of the events that match, without ukebako's own notices.
export async function search(inbox, query) {
  const reply = await inbox.api(`/api/events?q=${encodeURIComponent(`-source:ukebako ${query}`)}`);
  assert.equal(reply.status, 200, reply.text);
  return reply.json.events.map((event) => event.id);
}

export const detail = async (inbox, id) => (await inbox.api(`/api/events/${id}`)).json;
