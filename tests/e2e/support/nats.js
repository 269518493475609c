// The real nats-server on loopback, alone or as a cluster, and the official client to read it with.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';

import { freePort, until } from './http.js';

export const STREAM = 'WEBHOOKS';

export class NatsServer {
  dir = fs.mkdtempSync(path.join(os.tmpdir(), 'nats-'));
  log = '';

  // `config` is more lines for its file, `files` go beside that, and `t` is as for an Inbox.
  static async create(t, config = '', { name = 'n1', files = {} } = {}) {
    const server = new NatsServer();
    t?.after(() => server.close());
    server.name = name;
    server.port = await freePort();
    server.url = `nats://127.0.0.1:${server.port}`;
    for (const [file, text] of Object.entries(files)) server.write(file, text);
    server.configure(config);
    return server;
  }

  static async serve(t, config, options) {
    const server = await NatsServer.create(t, config, options);
    await server.start();
    return server;
  }

  // Three servers, named n1 to n3.
  static async cluster(t) {
    const ports = [await freePort(), await freePort(), await freePort()];
    const routes = JSON.stringify(ports.map((port) => `nats://127.0.0.1:${port}`));
    const servers = [];
    for (const [n, port] of ports.entries()) {
      const config = `cluster { name: test, listen: "127.0.0.1:${port}", routes: ${routes} }`;
      servers.push(await NatsServer.serve(t, config, { name: `n${n + 1}` }));
    }
    return servers;
  }

  write(name, text) {
    fs.writeFileSync(path.join(this.dir, name), text);
  }

  configure(config) {
    const own = `server_name: ${this.name}\nlisten: "127.0.0.1:${this.port}"`;
    this.write('nats.conf', `${own}\njetstream { store_dir: "${this.dir}" }\n${config}\n`);
  }

  async start() {
    const from = this.log.length;
    const stdio = ['ignore', 'ignore', 'pipe'];
    const child = spawn('nats-server', ['--config', 'nats.conf'], { cwd: this.dir, stdio });
    await once(child, 'spawn');
    this.process = child;
    this.exited = once(child, 'exit');
    child.stderr.setEncoding('utf8').on('data', (text) => (this.log += text));
    const isReady = () => this.log.includes('Server is ready', from);
    await until(() => isReady() || child.exitCode !== null, 'nats-server');
    assert(isReady(), `nats-server did not start:\n${this.log.slice(from)}`);
  }

  async kill() {
    this.process?.kill('SIGKILL');
    await this.exited;
  }

  async close() {
    await this.kill();
    fs.rmSync(this.dir, { recursive: true, force: true });
  }
}

// A stream that takes `webhooks.>`, and a client of it.
export class Stream {
  // `config` adds to that of the stream, and `client` to the options of the connection.
  static async create(t, servers, config = {}, client = {}) {
    const stream = new Stream();
    stream.connection = await connect({
      servers: [servers].flat().map(({ url }) => url),
      maxReconnectAttempts: -1,
      reconnectTimeWait: 100,
      ...client,
    });
    t?.after(() => stream.close());
    stream.manager = await jetstreamManager(stream.connection, { checkAPI: false, timeout: 2000 });
    const whole = { name: STREAM, subjects: ['webhooks.>'], ...config };
    await patiently(() => stream.manager.streams.add(whole));
    return stream;
  }

  info() {
    return patiently(() => this.manager.streams.info(STREAM));
  }

  // Calls `visit` with each message, as { subject, headers, bytes, text }.
  async forEach(visit) {
    let left = (await this.info()).state.messages;
    if (left === 0) return;
    const consumer = await patiently(() => jetstream(this.connection).consumers.get(STREAM));
    for await (const { subject, headers, data } of await consumer.consume()) {
      const bytes = Buffer.from(data);
      const fields = Object.fromEntries([...headers].map(([name, all]) => [name, all.join()]));
      visit({ subject, headers: fields, bytes, text: bytes.toString() });
      if (--left === 0) break;
    }
  }

  async messages() {
    const all = [];
    await this.forEach((message) => all.push(message));
    return all;
  }

  close() {
    return this.connection.close();
  }
}

// A cluster answers nothing while it elects a leader.
async function patiently(call) {
  let cause;
  const attempt = () => call().catch((error) => void (cause = error));
  return until(attempt, 'JetStream').catch((error) => Promise.reject(cause ?? error));
}

// The table of a destination. `extra` is more lines for it.
export function natsDestination(name, from, servers, extra = '') {
  const urls = [servers].flat().map(({ url }) => url);
  const subject = /^subject/m.test(extra) ? '' : 'subject = "webhooks.{event:source}.{event:type}"';
  return (
    `[destinations.${name}]\nkind = "nats"\nfrom = ${JSON.stringify([from].flat())}\n` +
    `servers = ${JSON.stringify(urls)}\nallow_private = true\n${subject}\n${extra}\n`
  );
}
