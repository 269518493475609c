// Start-up, pages, search and intake on a database that holds millions of events.
import assert from 'node:assert/strict';
import fs from 'node:fs';

import { source } from '../../e2e/support/senders.js';
import { fill } from '../support/fill.js';
import { inTurns, measure, ratio, timed } from '../support/measure.js';
import { openPages } from '../support/pages.js';
import { round, ukebako, using } from '../support/servers.js';

const OPEN_PAGES = 5;

function withEvents(total, work) {
  return using(ukebako(source('archive', 'github')), async (inbox) => {
    await inbox.stop();
    fill(inbox, total);
    await inbox.start();
    return work(inbox);
  });
}

async function startUp(inbox) {
  await inbox.stop();
  const [from, start] = [inbox.log.length, performance.now()];
  const starting = inbox.start();
  let ms;
  for (const stream of [inbox.process.stdout, inbox.process.stderr]) {
    stream.on('data', () => {
      if (inbox.log.includes(' is ready', from)) ms ??= performance.now() - start;
    });
  }
  await starting;
  return { ms };
}

// The milliseconds of each of `rounds` requests, whose replies must pass `isRight`.
async function timeRoute(inbox, route, rounds, isRight) {
  const samples = [];
  while (samples.length < rounds) {
    let reply;
    samples.push(await timed(async () => (reply = await inbox.api(route))));
    assert(reply.status === 200 && isRight(reply.json), `${route}: ${reply.text.slice(0, 300)}`);
  }
  return samples;
}

const listing = (query) => `/api/events?q=${encodeURIComponent(query)}`;
const hasEvents = ({ events }) => events.length > 0;

async function timePages(inbox, total, rounds) {
  const early = Math.ceil(total / 20);
  const [event] = inbox.sql(`SELECT * FROM webhook_events WHERE id = ${early}`);
  const moment = new Date(event.received_at).toISOString();
  const { next_cursor: cursor } = (await inbox.api(`${listing(`before:${moment}`)}&limit=1`)).json;
  const filters = [
    ...['source:github', 'source:archive', 'type:push', 'type:release', 'status:succeeded'],
    ...['status:failed', 'is:quarantined', `entity:${event.entity}`, 'source:github status:failed'],
  ];
  const routes = {
    'The first page': '/api/events',
    'A page 95% of the way back': `/api/events?cursor=${encodeURIComponent(cursor)}`,
    ...Object.fromEntries(filters.map((filter) => [`\`${filter}\``, listing(filter)])),
    '`id:`': listing(`id:${event.event_id}`),
    '`after:`': listing(`after:${moment}`),
    '`before:`': listing(`before:${moment}`),
  };
  const measures = [];
  const add = async (name, route, isRight, atMost = 50) =>
    measures.push(measure(name, 'ms', await timeRoute(inbox, route, rounds, isRight), { atMost }));
  for (const [name, route] of Object.entries(routes)) await add(name, route, hasEvents);
  await add("One event's detail", `/api/events/${early}`, ({ id }) => id === early);
  await add('Search, a word in one body of 1,000', listing('rollback'), hasEvents, 1000);
  await add('Search, a word in none', listing('承認'), (page) => !hasEvents(page), 1000);
  return measures;
}

const describeFile = (inbox, total) => [
  measure('Stored', 'events', total),
  measure('The database', 'MB', fs.statSync(inbox.path('data/ukebako.db')).size / 1e6),
];

export function pages({ rounds, seconds, events }) {
  return withEvents(events, async (inbox) => {
    const starts = await inTurns(rounds, { start: () => startUp(inbox) });
    const measures = [
      ...describeFile(inbox, events),
      measure('From the start to ready', 'ms', starts.start.ms, { atMost: 200 }),
      ...(await timePages(inbox, events, rounds)),
    ];
    const { alone, watched } = await inTurns(rounds, {
      alone: () => round(inbox, { seconds }),
      watched: () => using(openPages(inbox, OPEN_PAGES), () => round(inbox, { seconds })),
    });
    return [
      ...measures,
      measure('Intake with no page open', 'requests/s', alone.rate),
      measure(`Intake with ${OPEN_PAGES} pages open`, 'requests/s', watched.rate),
      measure('With them against without', 'x', ratio(watched.rate, alone.rate), { atLeast: 0.95 }),
    ];
  });
}

export function huge({ rounds, seconds, 'huge-events': events }) {
  return withEvents(events, async (inbox) => {
    const measures = [...describeFile(inbox, events), ...(await timePages(inbox, events, rounds))];
    const { empty, full, timedIds } = await inTurns(rounds, {
      empty: () => using(ukebako(), (fresh) => round(fresh, { seconds })),
      full: () => round(inbox, { seconds }),
      // These land side by side in the index of ids, where each random one needs its own page.
      timedIds: () => round(inbox, { seconds, ids: 'timed' }),
    });
    return [
      ...measures,
      measure('Intake into an empty database', 'requests/s', empty.rate),
      measure('Intake into this one', 'requests/s', full.rate),
      measure('This one against the empty one', 'x', ratio(full.rate, empty.rate), {
        atLeast: 0.7,
      }),
      measure('Into this one, with time-based ids', 'requests/s', timedIds.rate),
      measure('That against the empty one', 'x', ratio(timedIds.rate, empty.rate)),
      measure('Worker done after the last reply', 'ms', full.lag, { atMost: 200 }),
    ];
  });
}
