// Inboxes with Apps Script projects, and their sheets.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

import { Inbox, SECRET } from './inbox.js';
import { source } from './senders.js';

export const GAS_PATH = `/webhooks/gas?token=${encodeURIComponent(SECRET)}`;

// A file of tests/e2e/scripts.
export const sample = (name) => fs.readFileSync(new URL(`../scripts/${name}`, import.meta.url));

// The destination `app`, which runs `code.gs`. `extra` is more lines for it.
export const script = (from, extra = '', files = ['code.gs']) =>
  `[destinations.app]\nkind = "script"\nfrom = ["${from}"]\n` +
  `files = ${JSON.stringify(files)}\n${extra}\n`;

export const replying = (extra = '') =>
  source('gas', 'gas', 'reply_from = "app"\nreply_timeout = "80s"') + script('gas', extra);

export const csvPath = (book, sheet) =>
  `/api/sheets/${encodeURIComponent(book)}/${encodeURIComponent(sheet)}.csv`;

export const upload = (inbox, book, sheet, body, query = '') =>
  inbox.api(csvPath(book, sheet) + query, { method: 'PUT', body });

// The lines of a sheet's export.
export async function lines(inbox, book, sheet) {
  const reply = await inbox.api(csvPath(book, sheet));
  assert.equal(reply.status, 200, reply.text);
  return reply.text.slice(1).split('\r\n').slice(0, -1);
}

export const lastAttempt = (inbox) =>
  inbox.sql(
    `SELECT outcome, summary, CAST(excerpt AS TEXT) AS excerpt
     FROM attempts ORDER BY rowid DESC LIMIT 1`,
  )[0];

// Everything in the database, as text and with blobs spelled in hex.
export const dump = (inbox) =>
  execFileSync('sqlite3', ['-readonly', inbox.path('data/ukebako.db'), '.dump']).toString();

const EVALUATOR = `function doPost(e) {
  const { code, values } = JSON.parse(e.postData.contents);
  const result = (0, eval)('(' + code + ')')(...values, e);
  return Promise.resolve(result)
    .then((value) => ContentService.createTextOutput(JSON.stringify({ value })));
}`;

// An inbox that runs any function as a script. `run(fn, ...values)` resolves to its result, and
// `fail(fn, ...values)` to the attempt that it failed.
export async function evaluator(t, extra = '', { files, ...options } = {}) {
  const inbox = await Inbox.serve(t, replying(extra), {
    files: { 'code.gs': EVALUATOR, ...files },
    ...options,
  });
  const post = (code, values) =>
    inbox.post(GAS_PATH, { body: JSON.stringify({ code: String(code), values }) });
  const run = async (code, ...values) => {
    const reply = await post(code, values);
    if (reply.status !== 200) assert.fail(JSON.stringify(lastAttempt(inbox)));
    return reply.json.value;
  };
  const fail = async (code, ...values) => {
    const reply = await post(code, values);
    assert.equal(reply.status, 500, reply.text);
    return lastAttempt(inbox);
  };
  return { inbox, run, fail };
}
