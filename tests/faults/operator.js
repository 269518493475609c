// An operator who starts bulk jobs, imports, renames and erasures under load, and the audit of
// their work.
import assert from 'node:assert/strict';

import { until } from '../e2e/support/http.js';
import { github } from '../e2e/support/senders.js';

const REPLAYED_UP_TO = 700;
const IMPORTED_ROWS = 10_000;
const REPLAY = { action: 'replay', q: 'type:status', up_to: REPLAYED_UP_TO };

// The source, the script and the sheet go back and forth between their names and these.
const OTHER_NAMES = { github: 'code', script: 'program', sheet: 'table' };

function renamed(configuration, isAway) {
  const text = configuration.replace(/^\[(\w+)\.(github|script|sheet)\]$/gm, (_, table, name) => {
    const [from, to] = isAway ? [name, OTHER_NAMES[name]] : [OTHER_NAMES[name], name];
    const path = isAway && table === 'sources' ? '\npath = "/webhooks/github"' : '';
    return `[${table}.${to}]\nrenamed_from = "${from}"${path}`;
  });
  return isAway ? text.replaceAll('from = ["github"]', 'from = ["code"]') : text;
}

export class Operator {
  cutShort = { jobs: 0, imports: 0, renames: 0, erasures: 0 }; // by a kill
  #selection; // whose confirmation has not been answered
  #jobs = 0;
  #imports = { sent: 0, acknowledged: 0 };
  #isAway = false;
  #isErasing = false;

  constructor(load) {
    this.load = load;
    this.inbox = load.inbox;
  }

  // Stores the events that every job replays. No destination takes them, so only history shows it.
  async prepare() {
    await this.inbox.start();
    await this.load.run(REPLAYED_UP_TO);
    await this.inbox.settled();
    await this.inbox.stop();
  }

  // Begins one of its tasks, in turn. Resolves when that has been answered, or the server is gone.
  async act(round) {
    const task = [this.#replay, this.#import, this.#rename][round % 3];
    // A wipe outlasts many rounds, so more erasures would take every place for a bulk job.
    const erasure = round % 2 === 1 && !this.#isErasing && this.#erase();
    await Promise.all([task.call(this), this.#resend(), erasure]).catch((error) => {
      if (error instanceof assert.AssertionError) throw error;
    });
  }

  async #replay() {
    const dryRun = () => this.inbox.api('/api/bulk', { json: { ...REPLAY, dry_run: true } });
    this.#selection ??= (await dryRun()).json.selection;
    await this.#confirm();
  }

  async #confirm() {
    const reply = await this.inbox.api('/api/bulk', { json: { ...REPLAY, selection: this.#selection } });
    if (reply.status === 503 && /under way/.test(reply.text)) return;
    this.#selection = undefined;
    if (reply.status === 404) return; // An erasure has dropped it.
    assert.equal(reply.status, 200, reply.text);
    this.#jobs++;
  }

  // It matches no event, but it overwrites the unused bytes of every page.
  async #erase() {
    const reply = await this.inbox.api('/api/bulk', { json: { action: 'erase', q: 'number:0' } });
    assert(reply.status === 200 || /under way/.test(reply.text), reply.text);
  }

  async #import() {
    const version = ++this.#imports.sent;
    const body = Array.from({ length: IMPORTED_ROWS }, (_, row) => `${version},${row}\n`).join('');
    const reply = await this.inbox.api('/api/sheets/imported/List.csv', { method: 'PUT', body });
    assert.equal(reply.status, 200, reply.text);
    this.#imports.acknowledged = version;
  }

  #rename() {
    this.#isAway = !this.#isAway;
    this.inbox.configure(renamed(this.load.configuration, this.#isAway));
    this.inbox.process?.kill('SIGHUP');
  }

  async #resend() {
    const id = `event-${this.load.random(this.load.sent.size)}`;
    if (!this.load.acknowledged.has(id)) return;
    const reply = await this.inbox.post('github', github(JSON.parse(this.load.sent.get(id)), { id }));
    assert.equal(reply.status, 200, `the resend of ${id} is a duplicate`);
  }

  // After each kill, since the next import would hide a torn one.
  inspect() {
    const [found] = this.inbox.sql(`
      SELECT EXISTS (SELECT 1 FROM bulk_jobs WHERE state = 'running' AND action = 'replay') AS jobs,
             EXISTS (SELECT 1 FROM bulk_jobs WHERE state = 'running' AND action = 'erase') AS erasures,
             EXISTS (SELECT 1 FROM renames WHERE stage NOT NULL) AS renames,
             count(*) AS size, min(cells ->> 0) AS oldest, max(cells ->> 0) AS newest
      FROM sheets JOIN sheet_rows ON sheet = sheets.id WHERE book = 'imported'`);
    this.cutShort.jobs += found.jobs;
    this.cutShort.erasures += found.erasures;
    this.#isErasing = found.erasures === 1;
    this.cutShort.renames += found.renames;
    const { sent, acknowledged } = this.#imports;
    if (sent > acknowledged && sent !== this.#imports.inspected) this.cutShort.imports++;
    this.#imports.inspected = sent;
    if (found.size === 0 && acknowledged === 0) return;
    assert.deepEqual([found.size, found.oldest], [IMPORTED_ROWS, found.newest], 'one whole import');
    assert(found.newest >= acknowledged, 'the last acknowledged import, or a later one');
  }

  // Starts the server under the first names, and waits for all that was begun.
  async finish() {
    this.inbox.configure(renamed(this.load.configuration, false));
    await this.inbox.start();
    const open = `SELECT 1 FROM bulk_jobs WHERE state = 'running'
                  UNION ALL SELECT 1 FROM renames WHERE stage NOT NULL`;
    const rest = () => until(() => this.inbox.sql(open).length === 0, 'jobs and renames to end');
    await rest();
    if (this.#selection) await this.#confirm();
    await rest();
  }

  audit() {
    const { inbox } = this;
    const replays = inbox.sql(`
      SELECT DISTINCT (SELECT count(*) FROM history WHERE event = webhook_events.id) AS n
      FROM webhook_events WHERE event_type = 'status' AND id <= ${REPLAYED_UP_TO}`);
    assert.deepEqual(replays, [{ n: this.#jobs }], 'each job acted on each event once');
    const unfinished = `SELECT * FROM bulk_jobs WHERE state NOT IN ('selected', 'done')`;
    assert.deepEqual(inbox.sql(unfinished), []);

    const others = Object.values(OTHER_NAMES).map((name) => `'${name}'`);
    const stranded = inbox.sql(`
      SELECT name FROM (SELECT source AS name FROM webhook_events
                        UNION SELECT destination FROM deliveries UNION SELECT book FROM sheets)
      WHERE name IN (${others})`);
    assert.deepEqual(stranded, [], 'nothing is left under an old name');
    this.inspect();
    return `${this.#jobs} jobs; in flight at a kill: ${JSON.stringify(this.cutShort)}`;
  }
}
