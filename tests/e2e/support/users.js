// An inbox with a user of each role, and two books of which `support` has one.
import assert from 'node:assert/strict';

import { serve, VIEWER_TOKEN } from './admin.js';
import { ADMIN_TOKEN } from './inbox.js';
import { token } from './senders.js';

export const TOKENS = {
  admin: ADMIN_TOKEN,
  viewer: VIEWER_TOKEN,
  oncall: 'oncall-token-for-tests-0123456789',
  auditor: 'auditor-token-for-tests-0123456789',
  support: 'support-token-for-tests-0123456789',
};

export const user = (name, role, more = '') =>
  `\n[admin.users.${name}]\ntoken = { file = "${name}.token" }\nrole = "${role}"\n${more}\n`;

export const USERS =
  user('oncall', 'admin') +
  user('auditor', 'viewer') +
  user('support', 'sheets', 'books = ["enquiries", "unused"]');

export const TOKEN_FILES = Object.fromEntries(
  Object.entries(TOKENS).map(([name, value]) => [`${name}.token`, value]),
);

const sheet = (book) =>
  `\n[destinations.${book}]\nkind = "sheet"\nfrom = ["plain"]\nsheet = "log"\n` +
  `columns = [["Name", "/name"]]\n`;

// Event 1 has added a row to the sheet `log` of both books.
export async function serveTeam(t, { more = '', ...options } = {}) {
  const tables = sheet('enquiries') + sheet('payroll') + more + USERS;
  const inbox = await serve(t, { more: tables, files: TOKEN_FILES, ...options });
  assert.equal((await inbox.post('plain', token({ name: 'first-customer' }))).status, 202);
  await inbox.settled();
  return inbox;
}

// Like inbox.api, with that user's token.
export const as = (inbox, name) => (route, options) =>
  inbox.api(route, { token: TOKENS[name], ...options });

export function editConfig(inbox, from, to) {
  const text = inbox.read('ukebako.toml');
  assert(text.includes(from), from);
  inbox.write('ukebako.toml', text.replace(from, to));
}
