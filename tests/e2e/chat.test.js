// The `chat` destination, against loopback mocks of Slack's and Discord's incoming webhooks.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { attempts, destination, inTurn } from './support/forwarding.js';
import { receiver, until } from './support/http.js';
import { Inbox } from './support/inbox.js';
import { envelope, github, source, token } from './support/senders.js';

const PATH = '/services/T0/B0/hush';

// Posts one event for each text, to be shown in order as "*New:* TEXT".
async function say(t, format, texts, { answer, extra = 'rate_limit = "100/s"' } = {}) {
  const service = await receiver(t, answer);
  const settings = `format = "${format}"\ntext = "*New:* {/text}"\n${extra}`;
  const config = destination('chat', 'chat', 'token', service.url + PATH, settings);
  const inbox = await Inbox.serve(t, source('token') + config);
  for (const text of texts) {
    await inbox.post('token', token(Buffer.isBuffer(text) ? text : { text }));
  }
  const record = await attempts(inbox, 'chat', texts.length);
  return { inbox, service, record, messages: service.requests.map((each) => each.json) };
}

test('Slack gets values escaped, and cut between characters and escapes', async (t) => {
  const { messages } = await say(t, 'slack', [
    '<!channel> & <https://a.test|"b">\n',
    Buffer.from('{"text":"caf\xe9"}', 'latin1'),
    'あ'.repeat(3993),
    'あ'.repeat(3994),
    '&'.repeat(1000),
  ]);
  assert.deepEqual(messages, [
    { text: '*New:* &lt;!channel&gt; &amp; &lt;https://a.test|"b"&gt;\n' },
    { text: '*New:* caf\ufffd' },
    { text: `*New:* ${'あ'.repeat(3993)}` },
    { text: `*New:* ${'あ'.repeat(3992)}…` },
    { text: `*New:* ${'&amp;'.repeat(798)}…` },
  ]);
});

test('Discord gets no markup and no mentions from a value, and is asked to confirm', async (t) => {
  const { messages, service } = await say(t, 'discord', [
    '@everyone <@1> **[a](https://a.test)** https://a.test/x_y#z',
    `x${'🤨'.repeat(2000)}`,
  ]);
  assert.deepEqual(
    messages.map((message) => message.content),
    [
      '*New:* @everyone \\<@1\\> \\*\\*\\[a\\](https://a.test)\\*\\* https://a.test/x_y#z',
      `*New:* x${'🤨'.repeat(995)}…`,
    ],
  );
  assert.deepEqual(messages[0].allowed_mentions, { parse: [] });
  assert.equal(service.requests[0].url, `${PATH}?wait=true`);
  assert.match(service.requests[0].headers['user-agent'], /^ukebako\//);
});

test('Slack gets one message a second', async (t) => {
  const { record } = await say(t, 'slack', ['a', 'b'], { extra: '' });
  assert(record[1].started_at - record[0].started_at >= 1000);
});

test("Discord's waits are kept, after a 429 and when its bucket is empty", async (t) => {
  const empty = { 'X-RateLimit-Remaining': '0', 'X-RateLimit-Reset-After': '0.6' };
  const answer = inTurn({ headers: empty }, { status: 429, body: '{"retry_after":0.7}' }, 200);
  const { inbox } = await say(t, 'discord', ['a', 'b'], { answer, extra: 'retry = ["10ms"]' });
  const [first, refused, last] = await attempts(inbox, 'chat', 3);
  assert.deepEqual([first.code, refused.code, last.code], [200, 429, 200]);
  assert(refused.started_at - first.started_at >= 600);
  assert(last.started_at - refused.started_at >= 700);
});

test('what Slack calls permanent is not retried, and the URL is shown nowhere', async (t) => {
  const answer = inTurn({ status: 404, body: `no_service at ${PATH}` }, 500);
  const { inbox, record } = await say(t, 'slack', ['a', 'b'], { answer });
  assert.deepEqual([record[0].outcome, record[0].status], ['permanent', 'failed']);
  assert.match(record[0].summary, /no_service/);
  assert.equal(record[1].outcome, 'retry');
  const shown = [await inbox.api('/api/destinations'), await inbox.api('/api/events/1')];
  assert.match(shown[1].text, /no_service/);
  assert.doesNotMatch(shown[0].text + shown[1].text + inbox.log, /hush/);
});

test('a Discord webhook that was deleted disables the destination', async (t) => {
  const { inbox } = await say(t, 'discord', ['a'], { answer: () => 404 });
  assert.equal(inbox.sql('SELECT state FROM destination_state')[0].state, 'disabled');
});

test('with no text, a notice is its sentence and any other event is named', async (t) => {
  const [alerts, feed] = [await receiver(t), await receiver(t)];
  const inbox = await Inbox.serve(
    t,
    source('envelope') +
      source('github') +
      destination('alerts', 'chat', 'ukebako', alerts.url) +
      destination('feed', 'chat', 'github', feed.url),
  );
  await inbox.post('envelope', envelope({ schema_version: 2 }));
  await inbox.post('github', github({}, { id: 'd-1', type: '<!here>' }));
  await until(() => alerts.requests.length && feed.requests.length);
  assert.match(alerts.requests[0].json.text, /^Event 1 .* quarantine/);
  assert.equal(feed.requests[0].json.text, 'github sent &lt;!here&gt; (d-1).');
});
