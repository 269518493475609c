// Receiving, against other servers.
import assert from 'node:assert/strict';
import path from 'node:path';

import { selfSigned } from '../../e2e/support/self_signed.js';
import { inTurns, measure, median, ratio } from '../support/measure.js';
import { ceiling, express, round, ukebako, using, webhook } from '../support/servers.js';

const TARGETS = {
  1024: { webhook: { atLeast: 2.5 }, express: { atLeast: 5 }, written: { atMost: 8 } },
  8192: { webhook: { atLeast: 3 }, written: { atMost: 22 } },
};

const turn = (start, load) => () => using(start(), (server) => round(server, load));

const rates = (results, setting) =>
  Object.entries(results).map(([name, { rate }]) =>
    measure(`${name}, ${setting}`, 'requests/s', rate, {
      bar: [`Requests a second, ${setting}`, name],
    }),
  );

async function compareAt(size, options) {
  const load = { size, seconds: options.seconds };
  const at = `${size / 1024} KB`;
  console.log(`Bodies of ${at}`);
  const results = await inTurns(options.rounds, {
    ukebako: turn(ukebako, load),
    webhook: turn(webhook, load),
    Express: turn(express, load),
    'bare cpp-httplib': turn(() => ceiling(options), load),
  });
  const ours = results.ukebako;
  const targets = TARGETS[size] ?? {};
  const against = (name, key) => ratio(ours[key], results[name][key]);
  const each = (key, what, unit, target) =>
    Object.entries(results).map(([name, figures]) =>
      measure(`${name}, ${what}, ${at}`, unit, figures[key], name === 'ukebako' ? target : {}),
    );
  return [
    ...rates(results, at),
    measure(`Rate against webhook, ${at}`, 'x', against('webhook', 'rate'), targets.webhook),
    measure(`Rate against Express, ${at}`, 'x', against('Express', 'rate'), targets.express),
    measure(`Written for each event, ${at}`, 'KB', ours.written, targets.written),
    ...each('p99', '99th percentile', 'ms'),
    measure(`99th percentile against webhook, ${at}`, 'x', against('webhook', 'p99'), {
      atMost: 1 / 3,
    }),
    ...each('idle', 'idle memory', 'MB', { atMost: 15 }),
    ...each('peak', 'peak memory', 'MB', { atMost: 30 }),
    measure(`Worker done after the last reply, ${at}`, 'ms', ours.lag, { atMost: 200 }),
  ];
}

export async function intake(options) {
  const measures = [];
  for (const size of options.sizes) measures.push(...(await compareAt(size, options)));
  return measures;
}

export async function slowDisk({ rounds, seconds, tools }) {
  const env = { LD_PRELOAD: path.join(tools, 'libbench_slow_sync.so') };
  const results = await inTurns(rounds, {
    ukebako: turn(() => ukebako('', { env }), { seconds }),
    Express: turn(() => express({ env }), { seconds }),
  });
  // A server can commit 100 times a second, and at most one event from each connection each time.
  assert(median(results.Express.rate) <= 100, "Express's syncs were not slowed.");
  assert(median(results.ukebako.rate) <= 6400, "ukebako's syncs were not slowed.");
  const gain = ratio(results.ukebako.rate, results.Express.rate);
  return [
    ...rates(results, '1 KB, 10 ms added to each sync'),
    measure('Rate against Express', 'x', gain, { atLeast: 20 }),
    measure('ukebako, 99th percentile', 'ms', results.ukebako.p99),
    measure('Worker done after the last reply', 'ms', results.ukebako.lag, { atMost: 200 }),
  ];
}

export async function tls({ rounds, seconds }) {
  const { cert, key } = selfSigned();
  const start = async () => {
    const files = { 'cert.pem': cert, 'key.pem': key };
    const inbox = await ukebako('', {
      files,
      intake: 'tls_cert = "cert.pem"\ntls_key = "key.pem"',
    });
    return Object.assign(inbox, { url: inbox.url.replace('http:', 'https:'), ca: cert });
  };
  const results = await inTurns(rounds, { ukebako: turn(start, { seconds, reconnect: true }) });
  const { rate, p99, peak } = results.ukebako;
  return [
    measure('A new TLS connection for each request, 1 KB, P-256 key', 'requests/s', rate),
    measure('99th percentile, after the handshake', 'ms', p99),
    measure('Peak memory', 'MB', peak),
  ];
}
