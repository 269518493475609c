// The receiver that most teams would write: it checks the signature and commits each event.
// With a URL it then forwards the event there, signed and eight at a time, and commits the result.
// Usage: node express.js PORT DATABASE SECRET [URL]
import { createHmac, timingSafeEqual } from 'node:crypto';
import http from 'node:http';

import Database from 'better-sqlite3';
import express from 'express';

const [port, file, secret, target] = process.argv.slice(2);

const db = new Database(file);
db.pragma('journal_mode = WAL');
db.pragma('synchronous = FULL');
db.exec('CREATE TABLE events (id TEXT PRIMARY KEY, type TEXT, received_at INTEGER, body BLOB)');
const insert = db.prepare('INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?)');
db.exec('CREATE TABLE attempts (event TEXT, finished_at INTEGER, status INTEGER)');
const record = db.prepare('INSERT INTO attempts VALUES (?, ?, ?)');
const agent = new http.Agent({ keepAlive: true, maxSockets: 8 });

function isSigned(request) {
  const digest = createHmac('sha256', secret).update(request.body).digest('hex');
  const expected = Buffer.from(`sha256=${digest}`);
  const given = Buffer.from(request.get('X-Hub-Signature-256') ?? '');
  return given.length === expected.length && timingSafeEqual(given, expected);
}

function forward(id, body) {
  const timestamp = Math.floor(Date.now() / 1000);
  const hmac = createHmac('sha256', secret).update(`${id}.${timestamp}.`).update(body);
  const headers = {
    'Content-Type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${hmac.digest('base64')}`,
  };
  http
    .request(target, { method: 'POST', agent, headers }, (answer) => {
      record.run(id, Date.now(), answer.resume().statusCode);
    })
    .on('error', () => record.run(id, Date.now(), null))
    .end(body);
}

express()
  .disable('etag')
  .post('/webhooks/github', express.raw({ type: '*/*', limit: '25mb' }), (request, response) => {
    if (!isSigned(request)) return response.sendStatus(401);
    JSON.parse(request.body);
    const [id, type] = [request.get('X-GitHub-Delivery'), request.get('X-GitHub-Event')];
    const isNew = insert.run(id, type, Date.now(), request.body).changes > 0;
    response.sendStatus(isNew ? 202 : 200);
    if (isNew && target) forward(id, request.body);
  })
  .listen({ port: Number(port), host: '127.0.0.1', backlog: 4096 });
