// Backups that leave the machine, and the manual's way back from a lost one.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import test from 'node:test';

import { freePort, receiver, request, until } from './support/http.js';
import { ADMIN_TOKEN, EXECUTABLE, Inbox, ROOT, run } from './support/inbox.js';
import { source } from './support/senders.js';

async function metric(inbox, name) {
  const { text } = await inbox.api('/metrics');
  return Number(text.match(RegExp(`^ukebako_last_${name}_timestamp_seconds (.*)`, 'm'))[1]);
}

const UPLOAD = `#!/bin/sh
[ -e broken ] && echo "denied for $KEY" >&2 && exit 3
cp "$1" "$2" && echo "$1" >>uploads.log`;

test('each backup is uploaded once; a failure raises a notice, and is tried again', async (t) => {
  const config = `${source('github')}[backup]
upload = ["./upload.sh", "{file}", "remote.db"]
env = { KEY = { file = "key.secret" } }`;
  const files = { 'upload.sh': UPLOAD, 'key.secret': 'key-of-the-bucket', broken: '' };
  const inbox = await Inbox.serve(t, config, { files });
  const [notice] = await until(() => inbox.notices('backup.failed')[0] && inbox.notices('backup.%'));
  assert.match(JSON.stringify(notice), /not uploaded.*status 3/);
  await until(() => /denied for \[secret\]/.test(inbox.log));
  assert(!inbox.log.includes('key-of-the-bucket'));
  assert((await metric(inbox, 'backup')) > 0);
  assert.equal(await metric(inbox, 'upload'), 0);
  assert.match((await inbox.cli(['doctor'])).stdout, /No backup has left this machine/);

  fs.rmSync(inbox.path('broken'));
  await inbox.reload();
  await until(async () => (await metric(inbox, 'upload')) > 0);
  const uploaded = inbox.read('uploads.log');
  assert.deepEqual(fs.readFileSync(inbox.path('remote.db')), fs.readFileSync(uploaded.trim()));
  assert.doesNotMatch((await inbox.cli(['doctor'])).stdout, /left this machine|leaves/);

  await inbox.stop();
  await inbox.start();
  await inbox.stop();
  assert.equal(inbox.read('uploads.log'), uploaded);
});

test('an upload ends at its time limit, and doctor says when there is none', async (t) => {
  const backup = `${source('github')}[backup]\n`;
  const inbox = await Inbox.serve(t, `${backup}upload = ["sleep", "600"]\ntimeout = "100ms"`);
  await until(() => /timed out after 100 ms/.test(JSON.stringify(inbox.notices('backup.failed'))));
  inbox.configure(backup);
  assert.match((await inbox.cli(['doctor'])).stdout, /No backup leaves this machine/);
});

const KEYS = { AWS_ACCESS_KEY_ID: 'ukebako', AWS_SECRET_ACCESS_KEY: 'secret-of-the-test-bucket' };

async function startMinio(t) {
  const [dir, port] = [fs.mkdtempSync(path.join(os.tmpdir(), 'ukebako-')), await freePort()];
  const env = {
    PATH: process.env.PATH,
    HOME: dir,
    MINIO_ROOT_USER: KEYS.AWS_ACCESS_KEY_ID,
    MINIO_ROOT_PASSWORD: KEYS.AWS_SECRET_ACCESS_KEY,
    MINIO_UPDATE: 'off',
    MINIO_BROWSER: 'off',
  };
  const args = ['server', '--address', `127.0.0.1:${port}`, `${dir}/disk`];
  const server = spawn('minio', args, { env, stdio: 'ignore' });
  t.after(async () => {
    server.kill('SIGKILL');
    await once(server, 'exit');
    fs.rmSync(dir, { recursive: true });
  });
  const url = `http://127.0.0.1:${port}`;
  const health = () => request(`${url}/minio/health/cluster`).catch(() => ({}));
  await until(async () => (await health()).status === 200, 'MinIO');
  return { url, dir };
}

const skip = spawnSync('minio', ['--version']).error && 'MinIO needs micromamba to be installed';

test("the manual's recipe brings a lost machine back from S3", { skip }, async (t) => {
  const [minio, app] = [await startMinio(t), await receiver(t)];
  const inbox = await Inbox.create(t, '', {
    files: { 'restic.secret': 'password-of-the-backups', 's3.secret': KEYS.AWS_SECRET_ACCESS_KEY },
  });
  const guide = fs.readFileSync(path.join(ROOT, 'docs/guides/backup.md'), 'utf8');
  const repository = `s3:${minio.url}/ukebako`;
  const recipe = guide
    .match(/```toml\n([^`]*RESTIC_REPOSITORY[^`]*)```/)[1]
    .replace(/s3:https[^"]*/, repository)
    .replace('YOUR-KEY-ID', KEYS.AWS_ACCESS_KEY_ID)
    .replace('"/var/backups/ukebako"', `"${minio.dir}/backups"`)
    .replace('"/etc/ukebako"', `"${inbox.dir}", "--exclude=${inbox.path('data')}", "--no-cache"`);
  const env = { ...KEYS, RESTIC_PASSWORD: inbox.read('restic.secret') };
  const restic = async (...args) => {
    const { status, stderr } = await run('restic', ['--no-cache', '-r', repository, ...args], { env });
    assert.equal(status, 0, stderr);
  };
  await restic('init');
  const send = async (input) => {
    const { status, stderr } = await inbox.cli(['send', 'github', '--body-file', '-'], { input });
    assert.equal(status, 0, stderr);
  };

  const config = `${source('github')}[destinations.app]\nkind = "http"\nfrom = ["github"]
url = "${app.url}"\nallow_private = true\nsecret = { file = "test.secret" }\n`;
  inbox.configure(config);
  await inbox.start();
  await inbox.cli(['pause', 'app']);
  await send('{"order":"waits-in-the-backup"}');
  inbox.configure(config + recipe);
  await inbox.reload();
  await until(async () => (await metric(inbox, 'upload')) > 0, 'the upload');
  await inbox.kill();
  const plain = await run('grep', ['-rlE', 'waits-in-the-backup|whsec_', `${minio.dir}/disk`]);
  assert.equal(plain.status, 1, 'nothing is stored unencrypted');

  for (const lost of [inbox.dir, `${minio.dir}/backups`]) fs.rmSync(lost, { recursive: true });
  // The new machine has run with a starter configuration, as it does once it is installed.
  inbox.write('admin.token', ADMIN_TOKEN);
  inbox.configure(source('starter', 'github').replace('test.secret', 'admin.token'));
  const options = ['--fallback', inbox.path('data/fallback.toml')];
  await inbox.start({ options });
  await inbox.stop();

  // Without the lines that need root and systemd.
  const places = {
    '/tmp/restored': `${minio.dir}/restored`,
    '/etc/ukebako': inbox.dir,
    '/etc': path.dirname(inbox.dir),
    '/var/backups/ukebako': `${minio.dir}/backups`,
    '/var/lib/ukebako': inbox.path('data'),
  };
  const steps = guide
    .match(/After a lost machine[^]*?```sh\n([^`]*)```/)[1]
    .replace(/^(systemctl|chown) .*/gm, '')
    .replace(RegExp(Object.keys(places).join('|'), 'g'), (place) => places[place])
    .replace(/^ukebako /gm, `${EXECUTABLE} `);
  const restored = await run('sh', ['-ec', steps], {
    cwd: inbox.dir,
    env: { ...env, RESTIC_REPOSITORY: repository, RESTIC_CACHE_DIR: `${minio.dir}/cache` },
  });
  assert.equal(restored.status, 0, restored.stdout + restored.stderr);
  // Or an error in the restored file would put the events under the starter's retention.
  assert.doesNotMatch(inbox.read('data/fallback.toml'), /starter/);
  await inbox.start({ options });
  await inbox.cli(['resume', 'app']);
  await send('{"order":"after"}');
  await inbox.settled();
  assert.deepEqual(app.requests.map(({ text }) => JSON.parse(text).order).sort(), [
    'after',
    'waits-in-the-backup',
  ]);
});
