// Events of 8 KB that are received, synced, forwarded to an app and recorded, with no backlog growing.
import assert from 'node:assert/strict';

import { until } from '../../e2e/support/http.js';
import { flood } from '../support/load.js';
import { inTurns, measure, memoryOf, ratio } from '../support/measure.js';
import { ceiling, express, forwardingTo, using } from '../support/servers.js';

const SIZE = 8192;
const BISECTIONS = 5;

// Of the events due in a trial, this share may be unsent or undelivered at its end.
const IN_FLIGHT = 0.03;

// Offers a rate, or with none all that the server takes. Every event must be delivered in the end.
async function trial(server, seconds, rate) {
  const before = server.delivered();
  const load = await flood(server.url, { seconds, size: SIZE, rate });
  const deliveredInTime = server.delivered() - before;
  await until(() => server.delivered() - before === load.count, 'every event to be delivered');
  assert.equal(server.stored(), before + load.count, 'Events are lost.');
  const duration = load.count / load.rate;
  return { ...load, keptUp: deliveredInTime >= rate * duration * (1 - IN_FLIGHT) };
}

// The rate of a flood is the upper bound, since receiving goes first.
const highestSteadyRate = (start, seconds) => () =>
  using(start(), async (server) => {
    let [best, tooHigh] = [{ rate: 0 }, (await trial(server, 1)).rate];
    for (let n = 0; n < BISECTIONS; n++) {
      const rate = (best.rate + tooHigh) / 2;
      const result = await trial(server, seconds, rate);
      if (result.keptUp) best = result;
      else tooHigh = rate;
    }
    assert(best.rate > 0, 'The server kept up with no rate.');
    return { rate: best.rate, p99: best.p99, peak: memoryOf(server.process).peak };
  });

export async function wholePath(options) {
  const { rounds, seconds } = options;
  const results = await using(ceiling(options), (app) =>
    inTurns(rounds, {
      ukebako: highestSteadyRate(() => forwardingTo(app), seconds),
      Express: highestSteadyRate(() => express({ app }), seconds),
    }),
  );
  const { ukebako: ours, Express: theirs } = results;
  return [
    ...Object.entries(results).flatMap(([name, { rate, p99 }]) => [
      measure(`${name}, the whole path`, 'events/s', rate, {
        bar: ['Events a second, received and forwarded, 8 KB', name],
      }),
      measure(`${name}, 99th percentile of replies at that rate`, 'ms', p99),
    ]),
    measure('Rate against Express', 'x', ratio(ours.rate, theirs.rate), { atLeast: 8 }),
    measure('ukebako, peak memory', 'MB', ours.peak, { atMost: 30 }),
    measure('Express, peak memory', 'MB', theirs.peak),
  ];
}
