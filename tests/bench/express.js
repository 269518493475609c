// The receiver that most teams would write: it checks the signature and commits each event.
// Usage: node express.js PORT DATABASE SECRET
import { createHmac, timingSafeEqual } from 'node:crypto';

import Database from 'better-sqlite3';
import express from 'express';

const [port, file, secret] = process.argv.slice(2);

const db = new Database(file);
db.pragma('journal_mode = WAL');
db.pragma('synchronous = FULL');
db.exec('CREATE TABLE events (id TEXT PRIMARY KEY, type TEXT, received_at INTEGER, body BLOB)');
const insert = db.prepare('INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?)');

function isSigned(request) {
  const digest = createHmac('sha256', secret).update(request.body).digest('hex');
  const expected = Buffer.from(`sha256=${digest}`);
  const given = Buffer.from(request.get('X-Hub-Signature-256') ?? '');
  return given.length === expected.length && timingSafeEqual(given, expected);
}

express()
  .disable('etag')
  .post('/webhooks/github', express.raw({ type: '*/*', limit: '25mb' }), (request, response) => {
    if (!isSigned(request)) return response.sendStatus(401);
    JSON.parse(request.body);
    const [id, type] = [request.get('X-GitHub-Delivery'), request.get('X-GitHub-Event')];
    response.sendStatus(insert.run(id, type, Date.now(), request.body).changes ? 202 : 200);
  })
  .listen({ port: Number(port), host: '127.0.0.1', backlog: 4096 });
