// The manual's recipes for changing a secret. https.test.js has the certificate's.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { Webhook } from 'standardwebhooks';

import { destination } from './support/forwarding.js';
import { receiver, until } from './support/http.js';
import { Inbox, run, SECRET } from './support/inbox.js';
import { OFFICIAL } from './support/official.js';
import { github, source } from './support/senders.js';

const files = { 'old.secret': 'whsec_the-old-secret', 'new.secret': 'whsec_the-new-secret' };
const secrets = (...names) =>
  names.length > 0 ? `secret = [${names.map((name) => `{ file = "${name}.secret" }`)}]` : '';

const config = (provider, url, ofSource, ofDestination) =>
  `[sources.hooks]\nprovider = "${provider}"\n${secrets(...ofSource)}\n` +
  destination('app', 'http', 'hooks', url, `sign = "original"\n${secrets(...ofDestination)}`);

test('check warns when only the first of several secrets can sign', async (t) => {
  const inbox = await Inbox.create(t, '', { files });
  const warns = async (provider, ofSource, ofDestination) => {
    inbox.configure(config(provider, 'http://127.0.0.1:9', ofSource, ofDestination));
    const { status, stdout } = await inbox.cli(['check']);
    assert.equal(status, 0);
    return /warning: .*destinations\.app\.sign: .*only the first secret/.test(stdout);
  };
  assert(await warns('github', ['new', 'old'], []));
  assert(await warns('github', ['old'], ['new', 'old']));
  assert(!(await warns('github', ['new', 'old'], ['old'])));
  assert(!(await warns('stripe', ['new', 'old'], [])));
});

test('the rotation in the manual has no request refused, here or at the app', async (t) => {
  let atSender = files['old.secret'];
  let atApp = files['old.secret'];
  const verdicts = [];
  const app = await receiver(t, async ({ text: body, headers }) => {
    verdicts.push(await OFFICIAL.github({ body, headers, secret: atApp }));
    return verdicts.at(-1) ? 200 : 401;
  });
  const inbox = await Inbox.serve(t, config('github', app.url, ['old'], []), { files });
  const reload = async (ofSource, ofDestination) => {
    inbox.configure(config('github', app.url, ofSource, ofDestination));
    assert.doesNotMatch(await inbox.reload(), /warning|Not reloaded/);
  };
  const running = `SELECT 1 FROM deliveries WHERE status = 'processing'`;

  const steps = [
    () => reload(['new', 'old'], ['old']),
    () => (atSender = files['new.secret']),
    () => inbox.cli(['pause', 'app']).then(() => until(() => inbox.sql(running).length === 0)),
    () => (atApp = files['new.secret']),
    () => reload(['new'], []),
    () => inbox.cli(['resume', 'app']),
  ];
  for (const step of steps) {
    await step();
    assert.equal((await inbox.post('hooks', github({}, { secret: atSender }))).status, 202);
  }
  await until(() => verdicts.length >= steps.length);
  assert.deepEqual(verdicts, Array(steps.length).fill(true));
});

const reload = async (inbox) => assert.equal((await inbox.cli(['reload'])).status, 0);

test("a source's secret: both pass, and then only the new one", async (t) => {
  const hooks = (...names) => `[sources.hooks]\nprovider = "github"\n${secrets(...names)}`;
  const inbox = await Inbox.serve(t, hooks('old'), { files });
  const statuses = async (...names) => {
    inbox.configure(hooks(...names));
    await reload(inbox);
    const posts = Object.values(files).map((secret) => inbox.post('hooks', github({}, { secret })));
    return (await Promise.all(posts)).map((reply) => reply.status);
  };
  assert.deepEqual(await statuses('new', 'old'), [202, 202]);
  assert.deepEqual(await statuses('new'), [401, 202]);
});

test("a destination's secret: an app with either takes the event, then only the new", async (t) => {
  const app = await receiver(t, () => 200);
  const signedBy = (...names) =>
    source('github') + destination('app', 'http', 'github', app.url, secrets(...names));
  const inbox = await Inbox.serve(t, signedBy('test'));
  const fresh = (await inbox.cli(['secret'])).stdout.trim();
  inbox.write('new.secret', fresh);
  const verify = async (...names) => {
    inbox.configure(signedBy(...names));
    await reload(inbox);
    await inbox.post('github', github());
    await inbox.settled();
    const { text, headers } = app.requests.at(-1);
    return (secret) => new Webhook(secret).verify(text, headers);
  };
  const during = await verify('new', 'test');
  assert(during(SECRET) && during(fresh));
  const after = await verify('new');
  assert(after(fresh));
  assert.throws(() => after(SECRET));
});

test("a destination's URL: what waited goes to the new one", async (t) => {
  const app = await receiver(t, () => 200);
  const table = destination('app', 'http', 'github', 'URL', secrets('test'));
  const inbox = await Inbox.serve(t, source('github') + table.replace('"URL"', '{ file = "url" }'), {
    files: { url: `${app.url}/old` },
  });
  await inbox.cli(['pause', 'app']);
  await inbox.post('github', github());
  inbox.write('url', `${app.url}/new`);
  await reload(inbox);
  await inbox.cli(['resume', 'app']);
  await inbox.settled();
  assert.deepEqual(app.requests.map((it) => it.url), ['/new']);
});

test('a token: a list lets both in, and a generated one is made anew', async (t) => {
  const viewer = (...names) => ({ admin: secrets(...names).replace('secret', 'viewer_token') });
  const inbox = await Inbox.serve(t, source('github'), { files, ...viewer('old') });
  const status = async (token) => (await inbox.api('/api/status', { token })).status;
  const statuses = async (...names) => {
    inbox.configure(source('github'), viewer(...names));
    await reload(inbox);
    return Promise.all(Object.values(files).map(status));
  };
  assert.deepEqual(await statuses('new', 'old'), [200, 200]);
  assert.deepEqual(await statuses('new'), [401, 200]);

  inbox.write('ukebako.toml', inbox.read('ukebako.toml').replace(/^token = .*/m, ''));
  await reload(inbox);
  const generated = () => inbox.read('data/admin.token').trim();
  const old = generated();
  fs.rmSync(inbox.path('data/admin.token'));
  await reload(inbox);
  assert.deepEqual([await status(old), await status(generated())], [401, 200]);
});

test("a backup's storage key: the next upload has the new one", async (t) => {
  const backup = (name) => `${source('github')}[backup]
every = "1s"
upload = ["sh", "-c", "echo $KEY >> keys", "{file}"]
env = { KEY = { file = "${name}.secret" } }`;
  const inbox = await Inbox.serve(t, backup('old'), { files: { ...files, keys: '' } });
  const uploadsWith = (name) => until(() => inbox.read('keys').includes(files[`${name}.secret`]));
  await uploadsWith('old');
  inbox.configure(backup('new'));
  await reload(inbox);
  await uploadsWith('new');
  assert.deepEqual(inbox.notices('backup.failed'), []);
});

test("a backup's password: uploads go on with the new one, which opens the old too", async (t) => {
  const backup = `${source('github')}[backup]
upload = ["restic", "--no-cache", "backup", "{file}"]
env = { RESTIC_REPOSITORY = "repository", RESTIC_PASSWORD = { file = "restic.secret" } }`;
  const inbox = await Inbox.create(t, backup, { files: { ...files, 'restic.secret': 'first' } });
  const restic = (password, ...args) =>
    run('restic', ['--no-cache', '--repo', 'repository', ...args], {
      cwd: inbox.dir,
      env: { RESTIC_PASSWORD: password },
    });
  const snapshots = () => fs.readdirSync(inbox.path('repository/snapshots')).length;
  await restic('first', 'init');
  await inbox.start();
  await until(() => snapshots() === 1);

  await restic('first', 'key', 'passwd', '--new-password-file', 'new.secret');
  fs.renameSync(inbox.path('new.secret'), inbox.path('restic.secret'));
  inbox.configure(backup.replace('[backup]', '[backup]\nevery = "1s"'));
  await reload(inbox);
  await until(() => snapshots() > 1);
  await inbox.stop();
  assert.notEqual((await restic('first', 'snapshots', '--no-lock')).status, 0);
  const listed = await restic(files['new.secret'], 'snapshots', '--no-lock', '--json');
  assert(JSON.parse(listed.stdout).length > 1);
});
