// Timed functions, ScriptApp's triggers and `ukebako run`.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';

import { receiver, until } from './support/http.js';
import { Inbox } from './support/inbox.js';
import { evaluator, GAS_PATH, lines, replying, script } from './support/scripts.js';
import { source } from './support/senders.js';

const CODE = `
  const add = (...cells) => SpreadsheetApp.getActiveSheet().appendRow(cells);
  function doPost() {}
  function poll(e) { add(e.ukebako.eventId); console.log(JSON.stringify(e)); }
  function setUp(...given) { add('set up'); console.log('given', given.length, '\\x1b[2J'); }
  function broken() { add('half'); console.log('before'); null.field; }`;

const project = (extra) => source('gas', 'gas') + script('gas', extra);
const serve = (t, extra, code = CODE, options = {}) =>
  Inbox.serve(t, project(extra), { files: { 'code.gs': code }, ...options });
const rows = (inbox) => lines(inbox, 'app', 'Sheet1');
const runs = (inbox, status = 'succeeded') =>
  inbox.events().filter((it) => it.source === 'ukebako.script' && it.processing_status === status);
const triggersOf = async (inbox) =>
  (await inbox.api('/api/destinations')).json.destinations.find((it) => it.kind === 'script')
    .triggers;

async function reportOn(t, code, extra) {
  const inbox = await Inbox.create(t, project(extra), { files: { 'code.gs': code } });
  const { stdout } = await inbox.cli(['check']);
  return Array.from(stdout.matchAll(/^app: (?!Only Google)(.*)/gm), ([, line]) => line);
}

async function stopFiring(inbox, config = project()) {
  inbox.configure(config);
  await inbox.reload();
  await until(async () => (await triggersOf(inbox)).length === 0);
  await inbox.settled();
}

test("a firing is an event with Google's event object, for its script alone", async (t) => {
  const other = await receiver(t);
  const others = `[destinations.other]\nkind = "http"\nurl = "${other.url}"\nallow_private = true
    from = ["gas", "ukebako"]\nsecret = { file = "test.secret" }\n`;
  const picky = `types = ["none"]\nwhen = { "/a" = "b" }\nfilter = "false"\norder = "latest"\n`;
  const inbox = await serve(t, `${picky}triggers = { poll = "1s" }\n${others}`);
  await until(() => runs(inbox).length >= 2);
  const [trigger] = await triggersOf(inbox);
  assert.deepEqual([trigger.function, trigger.schedule, trigger.configured], ['poll', '1s', true]);
  assert(trigger.last_run.event >= 2 && trigger.next_run_at > trigger.last_run.at);
  await stopFiring(inbox, project(picky + others));

  const event = (await inbox.api('/api/events/1')).json;
  const due = new Date(event.occurred_at);
  const { 'week-of-year': week, ...given } = JSON.parse(event.attempts[0].output);
  assert(week >= 1 && week <= 53);
  assert.deepEqual(given, {
    authMode: 'FULL',
    triggerUid: 'poll',
    timezone: 'UTC',
    year: due.getUTCFullYear(),
    month: due.getUTCMonth() + 1,
    'day-of-month': due.getUTCDate(),
    'day-of-week': due.getUTCDay() || 7,
    hour: due.getUTCHours(),
    minute: due.getUTCMinutes(),
    second: due.getUTCSeconds(),
  });

  assert.match((await inbox.cli(['try', 'app', '1'])).stdout, /^Event 1: taken\./);
  assert.match((await inbox.cli(['try', 'other', '1'])).stdout, /not taken.*only to the script/);
  assert.match((await inbox.cli(['replay', '1'])).stdout, /Queued for a replay at app\./);
  const elsewhere = await inbox.cli(['replay', '1', '--destination', 'other']);
  assert.match(elsewhere.stderr, /only to the script that it was for/);
  await inbox.settled();
  assert.equal((await rows(inbox)).filter((id) => id === event.event_id).length, 2);
  assert.deepEqual(inbox.sql('SELECT DISTINCT destination FROM deliveries'), [
    { destination: 'app' },
  ]);
  assert.deepEqual((await inbox.api('/api/status')).json.problems, []);
  assert.doesNotMatch((await inbox.cli(['doctor'])).stdout, /ukebako\.script/);
});

test('through kills, each firing has its own time and adds its row once', async (t) => {
  const slow = CODE.replace('eventId);', 'eventId); Utilities.sleep(300);');
  const inbox = await serve(t, 'triggers = { poll = "1s" }', slow);
  for (let round = 1; round <= 3; round++) {
    await until(() => runs(inbox).length >= round && runs(inbox, 'processing').length > 0);
    await inbox.kill();
    await inbox.start();
  }
  await stopFiring(inbox);
  const fired = runs(inbox);
  assert.equal(fired.length, inbox.events().length);
  assert.deepEqual((await rows(inbox)).sort(), fired.map((it) => it.event_id).sort());
  assert.equal(new Set(fired.map((it) => it.occurred_at)).size, fired.length);
});

test('a firing that fails is retried, and leaves no half of its work', async (t) => {
  const inbox = await serve(t, 'triggers = { broken = "1s" }\nretry = ["10ms"]');
  await until(() => runs(inbox, 'failed').length > 0);
  assert.equal((await inbox.api('/api/events/1')).json.attempts.length, 2);
  assert.deepEqual(inbox.sql('SELECT * FROM sheet_rows'), []);
  assert.match(inbox.notices('delivery.failed')[0].message, /app/);
});

test('cron is read in time_zone, and follows a change of it', async (t) => {
  const config = 'triggers = { poll = "0 9 1 JAN *" }';
  const inbox = await serve(t, config, CODE, { top: 'time_zone = "Asia/Tokyo"' });
  const isNext = (time) => async () => (await triggersOf(inbox))[0]?.next_run_at.endsWith(time);
  await until(isNext('-01-01T00:00:00.000Z'));
  inbox.configure(project(config), { top: 'time_zone = "America/New_York"' });
  await inbox.reload();
  await until(isNext('-01-01T14:00:00.000Z'));
});

test('steps of a whole hour or day, and all nicknames, are read as cron reads them', async (t) => {
  const inbox = await serve(
    t,
    `[destinations.app.triggers]
    broken = "*/60 * 1 1 *"
    doPost = "30 */24 1 1 *"
    poll = "@midnight"
    setUp = "@annually"`,
    CODE,
    { top: 'time_zone = "UTC"' },
  );
  await until(async () => (await triggersOf(inbox)).length === 4);
  const times = (await triggersOf(inbox)).map((it) => it.next_run_at);
  [/-01-01T..:00:/, /-01-01T00:30:/, /T00:00:/, /-01-01T00:00:/].forEach((time, i) =>
    assert.match(times[i], time),
  );
});

test('a bad schedule is an error at its line', async (t) => {
  const table = `[destinations.app.triggers]
    poll = "0 25 * * *"
    setUp = "0 0 30 2 *"
    broken = "daily"
    doPost = "10ms"
    "poll()" = "5m"`;
  const inbox = await Inbox.create(t, project(table), { files: { 'code.gs': CODE } });
  const { status, stderr } = await inbox.cli(['check']);
  assert.equal(status, 2);
  const first = inbox.read('ukebako.toml').split('[destinations.app.t')[0].split('\n').length + 1;
  ['The hour goes from 0 to 23', 'never fires', 'is neither', 'once a second', 'cannot be the name']
    .map((cause, i) => new RegExp(`ukebako.toml:${first + i}: .*${cause}`))
    .forEach((line) => assert.match(stderr, line));
});

test('`run` waits, prints the log, and tells a failure by its status', async (t) => {
  const log = '[destinations.log]\nkind = "command"\nfrom = ["gas"]\nrun = ["true"]';
  const inbox = await serve(t, `retry = ["1h"]\n${log}`);
  const done = await inbox.cli(['run', 'app', 'setUp']);
  assert.deepEqual([done.status, done.stderr], [0, 'Event 1: setUp returned.\n']);
  assert.match(done.stdout, /^given 0 \\\w+\[2J\n$/);

  const threw = await inbox.cli(['run', 'app', 'broken']);
  assert.equal(threw.status, 1);
  assert.match(threw.stdout, /^before\nTypeError.*\n.*code\.gs:6/);
  assert.equal(runs(inbox, 'failed').length, 1);
  assert.deepEqual(await rows(inbox), ['set up']);

  const refuses = async (args, cause) => {
    const { status, stderr } = await inbox.cli(['run', ...args]);
    assert.equal(status, 1);
    assert.match(stderr, cause);
  };
  await refuses(['app', 'missing'], /Script function not found: missing/);
  await refuses(['app', 'Date'], /Script function not found: Date/);
  await refuses(['app', 'toString'], /Script function not found: toString/);
  await refuses(['app', 'setUp()'], /cannot be the name of a function/);
  await refuses(['ap', 'setUp'], /There is no destination "ap"\. Did you mean "app"/);
  await refuses(['log', 'setUp'], /log is not a script/);
  await inbox.cli(['pause', 'app']);
  await refuses(['app', 'setUp'], /app is paused/);
  assert.equal(inbox.events().length, 5);
});

test('`run` says when a pause keeps it waiting, and goes on after it', async (t) => {
  let release;
  const gate = await receiver(t, () => new Promise((resolve) => (release = resolve)));
  const code = `${CODE}\nfunction hold() { UrlFetchApp.fetch('${gate.url}'); }`;
  const inbox = await serve(t, 'allow_private = true', code);
  await inbox.api('/api/destinations/app/run', { json: { function: 'hold' } });
  await until(() => release);

  const child = spawn(inbox.executable, ['run', 'app', 'setUp'], { cwd: inbox.dir });
  t.after(() => child.kill());
  const closed = once(child, 'close');
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  await until(() => inbox.events().length === 2);
  await inbox.cli(['pause', 'app']);
  release(200);
  await until(() => stderr.includes('paused, so event 2 waits'));

  await inbox.cli(['resume', 'app']);
  assert.equal((await closed)[0], 0);
  assert.match(stderr, /^The script has been paused.*\nEvent 2: setUp returned\.\n$/);
});

test('`run` finds a function however the script defines it', async (t) => {
  const code = `function doPost() {}
    function escape() {}
    const bound = doPost.bind(null);
    var assigned = doPost.bind(null);
    Object.defineProperty(globalThis, 'hidden', { value() {} });`;
  const inbox = await serve(t, '', code);
  for (const name of ['escape', 'bound', 'assigned', 'hidden']) {
    assert.equal((await inbox.cli(['run', 'app', name])).status, 0, name);
  }
});

test('a one-off trigger outlasts a kill, fires once, and stays until it is deleted', async (t) => {
  const code = `${CODE}
    const make = (name) => ScriptApp.newTrigger(name).timeBased().after(1500).create();
    function start() { make('poll'); make('tidy'); }
    function tidy(e) {
      const all = ScriptApp.getProjectTriggers();
      ScriptApp.deleteTrigger(all.find((it) => it.getUniqueId() === e.triggerUid));
    }`;
  const inbox = await serve(t, '', code);
  assert.equal((await inbox.cli(['run', 'app', 'start'])).status, 0);
  await inbox.kill();
  await inbox.start();
  await until(() => runs(inbox).length === 3);
  const [left, ...others] = await triggersOf(inbox);
  assert.deepEqual([left.function, left.next_run_at, others], ['poll', null, []]);
  assert.equal((await rows(inbox)).length, 1);

  await inbox.cli(['delete', String(left.last_run.event)]);
  assert.deepEqual((await triggersOf(inbox))[0].last_run, {
    ...left.last_run,
    event: null,
    status: null,
  });
});

test('triggers are committed with the rest of a run, large or small, and by doGet', async (t) => {
  const code = `
    const make = () => ScriptApp.newTrigger('doPost').timeBased().everyHours(1).create();
    function doGet() { make(); }
    function doPost() {}
    function fails() { ScriptApp.deleteTrigger(ScriptApp.getProjectTriggers()[0]); make(); null.a; }
    function large() {
      ScriptApp.deleteTrigger(ScriptApp.getProjectTriggers()[0]);
      make(), make();
      const cells = Array(5000).fill(['x'.repeat(200)]);
      SpreadsheetApp.getActiveSheet().getRange(1, 1, 5000, 1).setValues(cells);
    }`;
  const inbox = await Inbox.serve(t, replying(), { files: { 'code.gs': code } });
  const ids = async () => (await triggersOf(inbox)).map((it) => it.id);
  await inbox.post(GAS_PATH, { method: 'GET' });
  const [first] = await ids();
  assert.match(first, /^\d+$/);
  assert.equal((await inbox.cli(['run', 'app', 'fails'])).status, 1);
  assert.deepEqual(await ids(), [first]);
  assert.equal((await inbox.cli(['run', 'app', 'large'])).status, 0);
  assert.deepEqual(
    (await ids()).map((id) => id > first),
    [true, true],
  );
});

test('ClockTriggerBuilder', async (t) => {
  const { inbox, run, fail } = await evaluator(t, '', { top: 'time_zone = "Asia/Tokyo"' });
  const making = (chain) => `() => {
    ScriptApp.getProjectTriggers().forEach(ScriptApp.deleteTrigger);
    ScriptApp.newTrigger('doPost').timeBased().${chain}.create();
  }`;
  const NEW_YORK = `inTimezone('America/New_York')`;
  for (const [chain, schedule, every, next] of [
    ['at(new Date(2090, 0, 2, 9, 30))', null, 1, /^2090-01-02T00:30/],
    ['atDate(2090, 1, 2)', null, 1, /^2090-01-01T15:00/],
    [`atDate(2090, 7, 2).atHour(9).nearMinute(5).${NEW_YORK}`, null, 1, /^2090-07-02T13:05/],
    ['everyMinutes(10)', '10m', 1, /Z$/],
    ['everyHours(6)', '6h', 1, /Z$/],
    ['everyHours(2).nearMinute(15)', '15 * * * *', 2, /:15:00/],
    ['atHour(5).nearMinute(30).everyDays(3)', '30 5 * * *', 3, /T20:30/],
    [`everyDays(1).atHour(12).inTimezone('UTC')`, '0 12 * * *', 1, /T12:00/],
    ['everyWeeks(2).onWeekDay(ScriptApp.WeekDay.FRIDAY).atHour(9)', '0 9 * * FRI', 2, /T00:00/],
    ['onMonthDay(2).atHour(10)', '0 10 2 * *', 1, /-02T01:00/],
  ]) {
    await run(making(chain));
    const [made, ...others] = await triggersOf(inbox);
    assert.deepEqual([made.schedule, made.every, others], [schedule, every, []], chain);
    assert.match(made.next_run_at, next, chain);
  }
  for (const [chain, cause] of [
    ['everyMinutes(7)', /takes 1, 5, 10, 15 or 30, not 7/],
    ['atHour(24).everyDays(1)', /from 0 to 23, not 24/],
    ['atHour(9)', /needs a time or a frequency/],
    ['everyWeeks(1)', /needs onWeekDay/],
    ['everyDays(1).onMonthDay(1)', /both everyDays and onMonthDay/],
    ['atDate(2090, 2, 30)', /no date 2090-2-30/],
    [`at('tomorrow')`, /takes a Date/],
    [`onWeekDay('FUNDAY')`, /takes a ScriptApp.WeekDay/],
    [`everyDays(1).inTimezone('Mars/Base')`, /"Mars\/Base" is not known/],
  ]) {
    assert.match((await fail(making(chain))).excerpt, cause);
  }
  const missing = await fail(`() => ScriptApp.newTrigger('gone').timeBased().after(1).create()`);
  assert.match(missing.excerpt, /Script function not found: gone/);
  const onEdit = await fail(`() => ScriptApp.newTrigger('doPost').forSpreadsheet('id')`);
  assert.match(onEdit.excerpt, /forSpreadsheet is not supported.*Only timeBased/);
});

test('a script makes at most 20, and sees but cannot delete the configured ones', async (t) => {
  const { inbox, run, fail } = await evaluator(t, 'triggers = { doPost = "30d" }');
  const make = `(n) => {
    while (n--) ScriptApp.newTrigger('doPost').timeBased().everyHours(12).create();
    return ScriptApp.getProjectTriggers().length;
  }`;
  assert.equal(await run(make, 20), 21);
  assert.match((await fail(make, 1)).excerpt, /too many triggers: it can make 20/);
  const left = await run(`() => {
    ScriptApp.getProjectTriggers().forEach(ScriptApp.deleteTrigger);
    return ScriptApp.getProjectTriggers().map((it) => [
      it.getHandlerFunction(),
      it.getEventType() === ScriptApp.EventType.CLOCK,
      it.getTriggerSource() === ScriptApp.TriggerSource.CLOCK,
    ]);
  }`);
  assert.deepEqual(left, [['doPost', true, true]]);
  assert.match(inbox.notices('script.unsupported')[0].message, /cannot delete the trigger of/);
});

const SET_UP =
  "setUp makes triggers. Call it once with `ukebako run`, or add it to `triggers` if it has one in Google's editor.";
const daily = (name) => `ScriptApp.newTrigger(${name}).timeBased().everyDays(1).create()`;

for (const [title, code, report, extra] of [
  [
    'follows set-up functions and the triggers that they make',
    `function setUp() { ${daily("'digest'")}; }
    function digest() { DriveApp.getFiles(); }`,
    ['digest needs DriveApp.getFiles (code.gs:2).', 'setUp runs here.', SET_UP],
  ],
  [
    'follows a trigger whose function is named to a helper',
    `function setUp() { ['digest', 'tidy'].forEach(make); }
    function digest() { DriveApp.getFiles(); }
    function tidy() {}
    function make(name) { ${daily('name')}; }
    function onOpen(menu) { menu.addItem('Help', 'help'); }
    function help() {}`,
    ['digest needs DriveApp.getFiles (code.gs:2).', 'tidy runs here.', 'setUp runs here.', SET_UP],
  ],
  [
    'finds a set-up function that only a menu or onOpen calls',
    `function onOpen(menu) { menu.addItem('Set up', 'setUp'); setUp(); }
    function setUp() { ${daily("'digest'")}; }
    function digest() {}`,
    ['digest runs here.', 'setUp runs here.', SET_UP],
  ],
  [
    'tells of a function that only makes its own next trigger',
    `function digest() { again(); }
    function again() { ${daily("'digest'")}; }`,
    ['digest runs here.', 'Nothing makes the first trigger of digest. Make it with `ukebako run`.'],
  ],
  [
    'has no advice where a configured trigger makes the others',
    `function plan() { ${daily("'digest'")}; }
    function digest() {}`,
    ['plan runs here.', 'digest runs here.'],
    'triggers = { plan = "@daily" }',
  ],
  [
    'tells of a function that would get two triggers',
    `function setUp() { ${daily("'digest'")}; }
    function digest() {}`,
    [
      'digest runs here.',
      'setUp runs here.',
      SET_UP,
      'digest is in `triggers`, and setUp would give it a second one.',
    ],
    'triggers = { digest = "@daily" }',
  ],
  [
    'tells of a trigger for a function that is missing',
    `function setUp() { ${daily("'gone'")}; }`,
    ['setUp needs a function gone (code.gs:1).', SET_UP],
  ],
  [
    'tells of triggers that wait for an edit',
    `function watch() {
      ScriptApp.newTrigger('edited').forSpreadsheet('id').onEdit().create();
      ScriptApp.newTrigger('opened').forSpreadsheet('id').onOpen().create();
    }
    function edited() {}
    function opened() {}`,
    [
      'Edits and form answers start no function here: edited.',
      "Nothing calls watch. Add those that have a trigger in Google's editor to `triggers`.",
      'Not supported, but never reached: forSpreadsheet (code.gs:2).',
    ],
  ],
]) {
  test(`\`check\` ${title}`, async (t) => {
    assert.deepEqual(await reportOn(t, `${code}\nfunction doPost() {}`, extra), [
      'doPost runs here.',
      ...report,
    ]);
  });
}

test('`check` takes a script with triggers and no doPost, and says what follows', async (t) => {
  const code = `function setUp() { ${daily("'digest'")}; }\nfunction digest() {}`;
  assert.deepEqual(await reportOn(t, code), [
    'No file defines doPost, so each event from the sources in `from` fails.',
    'digest runs here.',
    'setUp runs here.',
    SET_UP,
  ]);
});
