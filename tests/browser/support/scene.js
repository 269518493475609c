// An inbox in which every view has something to show.
import { receiver, until } from '../../e2e/support/http.js';
import { Inbox } from '../../e2e/support/inbox.js';
import { envelope, github, source, token } from '../../e2e/support/senders.js';

const DEPLOY = `#!/bin/sh
echo "Fetching acme/site"
if grep -q 'Add the pricing page'; then
  echo "Building 42 pages"
  echo "error: pricing.md:12: the link to /plans leads nowhere" >&2
  exit 1
fi
echo "Deployed"
`;

const config = (appUrl, chatUrl) => `
${source('github')}
${source('drawings', 'envelope', 'entity = "/data/drawing_id"')}
${source('contact', 'token', 'type = "/form"\nsummary = "{/company}: {/message}"')}
[destinations.deploy]
kind = "command"
from = ["github"]
types = ["push"]
run = ["./deploy.sh"]

[destinations.app]
kind = "http"
from = ["drawings", "github"]
types = ["drawing.*", "part.*", "push", "pull_request"]
url = "${appUrl}"
allow_private = true
secret = { file = "test.secret" }
retry = ["200ms", "30m"]

[destinations.alerts]
kind = "chat"
from = ["ukebako"]
url = "${chatUrl}"
format = "slack"
allow_private = true

[destinations.enquiries]
kind = "sheet"
from = ["contact"]
book = "office"
sheet = "Enquiries"
columns = [["Received", "event:received_at"], ["Company", "/company"], ["Message", "/message"]]
`;

const repository = { full_name: 'acme/site', private: true };
const sender = { login: 'site-bot' };
const pull_request = { number: 42, title: 'New prices' };
const opened = { action: 'opened', pull_request, repository, sender };
const push = (message) =>
  github({
    ref: 'refs/heads/main',
    head_commit: { id: '9f2c41e07b', message, modified: ['pricing.md', 'index.md'] },
    repository,
    sender,
  });
const drawing = (event_type, drawing_id, fields) =>
  envelope({ event_type, data: { drawing_id, revision: 'C' }, ...fields });
const enquiry = (company, message) => token({ form: 'enquiry', company, message });

// Resolves to the inbox, and to the URL of each view with a selector that shows it has loaded.
export async function scene(t) {
  const refused = new Set();
  const app = await receiver(t, ({ text }) => {
    const isFirstTry = text.includes('pricing page') && refused.size < refused.add(text).size;
    if (isFirstTry) return { status: 500, body: 'The database is restarting.' };
    return text.includes('D-1077') ? { status: 422, body: 'There is no part P-88.' } : 204;
  });
  const chat = await receiver(t, () => ({ body: 'ok' }));
  const inbox = await Inbox.serve(t, config(app.url, chat.url), {
    top: 'time_zone = "Asia/Tokyo"',
    intake: 'public_url = "https://hooks.example.com"',
    files: { 'deploy.sh': DEPLOY },
  });

  const released = drawing('drawing.released', 'D-1042');
  const requests = [
    ['github', github({ repository }, { type: 'ping' })],
    ['contact', enquiry('みなと製作所', '図面の一括出力はできますか？')],
    ['github', push('Fix the footer')],
    ['drawings', drawing('drawing.released', 'D-1040', { schema_version: 2 })],
    ['drawings', released],
    ['drawings', released],
    ['contact', enquiry('Example Tools', 'Please send a quote for 40 seats.')],
    ['drawings', drawing('part.updated', 'D-1077')],
    ['github', github(opened, { type: 'pull_request' })],
    ['drawings', drawing('drawing.revised', 'D-1051', { schema_version: 2 })],
    ['github', push('Add the pricing page')],
    ['drawings', drawing('drawing.released', 'D-1063')],
    ['github', github({}, { secret: 'the old secret' })],
    ['drawings', envelope({}, { at: Date.now() - 11 * 60_000 })],
  ];
  for (const [name, request] of requests) await inbox.post(name, request);
  // The one that stays open is the part that the app refuses.
  await until(
    () => inbox.sql('SELECT 1 FROM webhook_events WHERE processed_at IS NULL').length === 1,
  );
  await until(() => inbox.sql('SELECT DISTINCT source FROM rejections').length === 2);

  const failed = inbox.events().findLast(({ event_type }) => event_type === 'push');
  const views = {
    inbox: ['#/', '.row'],
    event: [`#/events/${failed.id}`, '.tree'],
    quarantine: ['#/quarantine', '.card'],
    rejections: ['#/rejections', '.card'],
    sources: ['#/sources', '.card'],
    destinations: ['#/destinations', '.card'],
    sheets: ['#/sheets', '.grid'],
    checker: ['#/checker', '.verdict p'],
    audit: ['#/audit', '.audit'],
  };
  return { inbox, views };
}
