// Events of 8 KB that are received, synced, published to a stream on three servers, and recorded.
// The servers share the cores with ukebako, so each side's processor time is measured too.
import assert from 'node:assert/strict';
import fs from 'node:fs';

import { NatsServer, Stream, natsDestination } from '../../e2e/support/nats.js';
import { flood } from '../support/load.js';
import { inTurns, measure, memoryOf, timed } from '../support/measure.js';
import { drained, ukebako, using } from '../support/servers.js';

const SIZE = 8192;
const MICROSECONDS_PER_TICK = 10_000; // of /proc, on every Linux

function processorTimeOf({ pid }) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * MICROSECONDS_PER_TICK;
}

async function cluster() {
  const servers = await NatsServer.cluster(null);
  return { servers, close: () => Promise.all(servers.map((server) => server.close())) };
}

// The time runs until the last event is in the stream, so a backlog cannot flatter the rate.
async function publish(inbox, servers, stream, seconds) {
  const processes = [inbox, ...servers].map((each) => each.process);
  const before = processes.map(processorTimeOf);
  let count;
  const ms = await timed(async () => {
    ({ count } = await flood(inbox.url, { seconds, size: SIZE }));
    await drained(inbox);
  });
  const [ours, ...theirs] = processes.map((each, n) => (processorTimeOf(each) - before[n]) / count);
  const { messages, bytes } = (await stream.info()).state;
  assert.equal(messages, count, 'The stream lacks events, or has some twice.');
  return {
    rate: (count * 1000) / ms,
    ours,
    theirs: theirs.reduce((sum, each) => sum + each),
    size: bytes / count,
    peak: memoryOf(inbox.process).peak,
  };
}

const publishing = (seconds, extra) => () =>
  using(cluster(), ({ servers }) =>
    using(Stream.create(null, servers, { num_replicas: 3 }), (stream) =>
      using(ukebako(natsDestination('bus', 'github', servers, extra)), (inbox) =>
        publish(inbox, servers, stream, seconds),
      ),
    ),
  );

export async function jetstream({ rounds, seconds }) {
  const { usual, wide } = await inTurns(rounds, {
    usual: publishing(seconds),
    wide: publishing(seconds, 'concurrency = 64'),
  });
  return [
    measure('Received and published, 8 KB', 'events/s', usual.rate),
    measure('The same, with `concurrency = 64`', 'events/s', wide.rate),
    measure("ukebako's processor time for each event", 'µs', wide.ours),
    measure('That of the three NATS servers together', 'µs', wide.theirs),
    measure('A message in the stream', 'bytes', wide.size),
    measure('ukebako, peak memory', 'MB', wide.peak),
  ];
}
