// Editing a sheet while scripts change it, and views that sort and filter it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { fixture } from '../upgrade/scene.js';
import { Inbox } from './support/inbox.js';
import { evaluator, lines, upload } from './support/scripts.js';
import { edit, view } from './support/sheets.js';

const { inbox, run } = await evaluator(null, '', { top: 'time_zone = "Asia/Tokyo"' });
after(() => inbox.close());

const TASKS = 'Name,State\nAnn,\nBen,\nCho,';
const look = (params) => view(inbox, 'app', 'tasks', params);
const change = (json) => edit(inbox, 'app', 'tasks', json);
const sheet = () => lines(inbox, 'app', 'tasks');
const firstCells = ({ rows }) => rows.map((row) => row?.texts[0] ?? null);

// Runs `code` as a script, with the sheet as its argument.
const script = (code) =>
  run(`() => (${code})(SpreadsheetApp.getActiveSpreadsheet().getSheetByName('tasks')) ?? null`);

async function start(csv = TASKS) {
  assert.equal((await upload(inbox, 'app', 'tasks', csv)).status, 200);
  return (await look()).rows;
}

async function saved(json) {
  const reply = await change(json);
  assert.equal(reply.status, 200, reply.text);
  return reply.json;
}

test('an edit lands on the row that was seen, wherever a script has put it', async () => {
  const moves = {
    insert: (s) => void s.insertRowBefore(2).getRange(2, 1).setValue('New'),
    delete: (s) => void s.deleteRow(3),
    sort: (s) => void s.getRange('A2:B4').sort({ column: 1, ascending: false }),
    'change and sort': (s) => {
      s.getRange('C2:C4').setValues([[3], [1], [2]]);
      s.getRange('A2:C4').sort(3);
    },
    'clear and write back': (s) => {
      const [heading, ...rows] = s.getDataRange().getValues();
      s.clear();
      for (const row of [heading, ...rows.reverse()]) s.appendRow(row);
    },
    'write back in another order': (s) => {
      const rows = s.getRange('A2:B4').getValues().reverse();
      s.getRange('A2:B4').clearContent().setValues(rows);
    },
    'change, reorder and write back': (s) => {
      const rows = s.getRange('A2:C4').getValues().reverse();
      s.getRange('A2:C4').setValues(rows.map(([name], i) => [name, '', i]));
    },
    'change every row in its place': (s) => void s.getRange('C2:C4').setValue('seen'),
    'a change so large that it is staged': (s) => {
      s.insertRowsBefore(2, 5000).getRange(2, 1, 5000).setValue('x');
    },
  };
  for (const [name, move] of Object.entries(moves)) {
    const [ann] = await start();
    await script(move);
    await saved({ set: [{ row: ann.id, column: 2, from: '', to: '対応済' }] });
    const done = await script((s) =>
      s
        .getDataRange()
        .getValues()
        .filter((row) => row[1] === '対応済'),
    );
    assert.deepEqual(
      done.map(([who]) => who),
      ['Ann'],
      name,
    );
  }
});

test('a row that is in doubt after a rewrite is a conflict, never another row', async () => {
  const rewrites = {
    'every name changes': (rows) => rows.reverse().map(([n, who]) => [n + 10, `${who}!`, 'open']),
    'rows are numbered anew': (rows) => rows.reverse().map(([, ...rest], i) => [i + 1, ...rest]),
    'one goes and one comes': ([, ...rows]) => [...rows, [4, 'Dan', 'open']],
    'another takes its place': ([, ...rows]) => [[4, 'Dan', 'open'], ...rows],
  };
  for (const [name, rewrite] of Object.entries(rewrites)) {
    const [ann] = await start('No,Name,State\n1,Ann,open\n2,Ben,open\n3,Cho,open');
    await script(
      `(s) => void s.getRange('A2:C4').setValues((${rewrite})(s.getRange('A2:C4').getValues()))`,
    );
    const reply = await change({ set: [{ row: ann.id, column: 3, from: 'open', to: 'done' }] });
    assert.deepEqual(reply.json.error?.conflicts, [{ row: ann.id, column: 3, now: null }], name);
  }
});

test('rows with no unique cell keep their identity when a script fills a column', async () => {
  const rows = await start('Name,Day\nAnn,Mon\nAnn,Tue\nBen,Mon\nBen,Tue');
  await script((s) => void s.getRange('C2:C5').setValue('seen'));
  const ids = (list) => list.map(({ id }) => id);
  assert.deepEqual(ids((await look()).rows), ids(rows));
});

test('search finds katakana of either width', async () => {
  await start('Name\nｶﾞｽﾊﾟｲﾌﾟ\nヴィーナス\nカス');
  for (const [q, expected] of [
    ['ガスパイプ', 'ｶﾞｽﾊﾟｲﾌﾟ'],
    ['ｳﾞｨｰﾅｽ', 'ヴィーナス'],
    ['ｶｽ', 'カス'],
  ]) {
    assert.deepEqual(firstCells(await look({ q })), [expected]);
  }
});

test('what has changed meanwhile is reported with its value, and nothing is saved', async () => {
  const [ann, ben, cho] = await start();
  await script((s) => void s.deleteRow(3).getRange('B2').setValue('by script'));
  const set = [ann, ben, cho].map(({ id }) => ({ row: id, column: 2, from: '', to: 'mine' }));
  const refused = await change({ set, delete: [{ row: ann.id, from: ann.texts }] });
  assert.equal(refused.status, 409);
  assert.deepEqual(refused.json.error.conflicts, [
    { row: ann.id, column: 2, now: 'by script' },
    { row: ben.id, column: 2, now: null },
    { row: ann.id, column: null, now: ['Ann', 'by script'] },
  ]);
  assert.deepEqual(await sheet(), ['Name,State', 'Ann,by script', 'Cho,']);

  await script((s) => void s.insertColumnBefore(2));
  const moved = await change({ header: ['Name', 'State'], set: [set[2]] });
  assert.equal(moved.json.error.code, 'sheet_changed');

  await start();
  assert.equal((await change({ set: [set[2]] })).status, 409, 'an import makes other rows');
});

test('undo brings back cells with their types, and rows with their places and events', async () => {
  await start('Name,State\nAnn,1.50\nBen,');
  await script((s) => void s.appendRow(["'42", new Date(1234)]).appendRow(['last']));
  const before = (await look()).rows;
  const [ann, ben, scripted] = before;
  assert.equal(scripted.event, inbox.events().at(-1).id);
  for (const json of [
    { set: scripted.texts.map((from, i) => ({ row: scripted.id, column: i + 1, from, to: 'x' })) },
    { set: [{ row: ben.id, column: 1, from: 'Ben', to: '' }] },
    { delete: [ann, scripted].map(({ id, texts }) => ({ row: id, from: texts })) },
    { add: [{ texts: ['Dan', '', '007'] }, { texts: ['Eve'] }] },
  ]) {
    const { undo } = await saved(json);
    assert.notDeepEqual((await look()).rows, before);
    await saved(undo);
    assert.deepEqual((await look()).rows, before, JSON.stringify(json));
  }
});

test('a faulty edit names its fault', async () => {
  const [{ id }] = await start();
  for (const [json, expected] of [
    [{ set: [{ row: id, column: 2, to: 'x' }] }, /lacks "from"/],
    [{ set: [{ row: id, column: 0, from: '', to: 'x' }] }, /"column" must be from 1/],
    [{ set: [{ row: id, colum: 1 }] }, /Did you mean "column"/],
    [{ set: [1] }, /list of objects/],
    [{ add: [{ texts: [''] }] }, /at least one cell/],
    [{ put_back: [{ row: 1, number: 2, stored: '[' }] }, /as `undo` gave it/],
  ]) {
    const reply = await change(json);
    assert.equal(reply.status, 400, reply.text);
    assert.match(reply.json.error.message, expected);
  }
});

test('a view sorts and filters by what the cells show, and leaves the sheet as it is', async () => {
  const rows = ['東京　本社,10,2026-12-29 09:00', 'ＡＢＣ,9,2027/1/5', 'c,,', 'd,text,', 'e,-1,'];
  await start(['Place,N,Due', ...rows].join('\n'));
  for (const [params, expected] of [
    [{ q: '東京 本社' }, ['東京　本社']],
    [{ q: 'ａｂｃ' }, ['ＡＢＣ']],
    [{ q: 'abc' }, ['ＡＢＣ']],
    [{ q: '2026/12/29' }, ['東京　本社']],
    [{ q: '2027/1/5' }, ['ＡＢＣ']],
    [{ sort: 2 }, ['e', 'ＡＢＣ', '東京　本社', 'd', 'c']],
    [{ sort: 2, order: 'desc' }, ['d', '東京　本社', 'ＡＢＣ', 'e', 'c']],
    [{ 'filter.2': 'is:' }, ['c']],
    [{ 'filter.2': 'contains:1', 'filter.1': 'is_not:E' }, ['東京　本社']],
  ]) {
    const found = await look(params);
    assert.deepEqual([firstCells(found), found.matches], [expected, expected.length]);
  }
  assert.equal((await look()).rows[1].texts[2], '2027/1/5');
  assert.deepEqual((await sheet()).slice(1), rows);
  assert.equal((await inbox.api('/api/sheets/app/tasks/view?filter.1=x')).status, 400);
});

test('the rows of a view keep their places, and new ones are counted', async () => {
  await start();
  const { view: id } = await look({ order: 'desc' });
  await script((s) => void s.deleteRow(3).appendRow(['Dan']).appendRow(['Eve']));
  const later = await look({ order: 'desc', view: id, find_row: 2 });
  assert.deepEqual(
    [firstCells(later), later.new_rows, later.found_at],
    [['Cho', null, 'Ann'], 2, 2],
  );
  assert.deepEqual(firstCells(await look({ view: id, offset: 2 })), ['Ann']);
});

test('an event and the rows that it added lead to each other', async () => {
  await start();
  await script((s) => void s.appendRow(['Zoe']).appendRow(['Yui']));
  const event = inbox.events().at(-1).id;
  await script((s) => {
    s.getRange('B5').setValue('changed');
    s.getRange('A2:B6').sort({ column: 1, ascending: false });
  });
  assert.deepEqual(firstCells(await look({ event })), ['Zoe', 'Yui']);
  const added = async (id) => (await inbox.api(`/api/events/${id}`)).json.added_rows;
  assert.deepEqual(await added(event), [{ book: 'app', sheet: 'tasks', count: 2 }]);
  assert.deepEqual(await added(inbox.events().at(-1).id), []);
});

test('rows that the first release stored keep their identity when they move', async (t) => {
  const files = { 'data/ukebako.db': gunzipSync(fs.readFileSync(fixture('ukebako.db.gz'))) };
  const old = await Inbox.serve(t, '', { files });
  const { header, rows } = await view(old, 'stock', 'Parts');
  const apply = async (json) => assert.equal((await edit(old, 'stock', 'Parts', json)).status, 200);
  await apply({ delete: [{ row: rows[0].id, from: rows[0].texts }] });
  await apply({
    set: [
      { row: rows[1].id, column: 2, from: '12', to: '13' },
      { row: header.id, column: 1, from: 'Part', to: 'Item' },
    ],
  });
  assert.deepEqual(await lines(old, 'stock', 'Parts'), ['Item,Price,Since', ',,', '"Nut, M4",13,']);
});

test('an edit with a key is made once, and one without each time', async () => {
  await start('Name');
  const add = [{ texts: ['Dan'] }];
  const [first, again] = await Promise.all([saved({ key: 'a', add }), saved({ key: 'a', add })]);
  assert.deepEqual(again, first);
  assert.deepEqual(await sheet(), ['Name', 'Dan']);
  for (const key of ['b', undefined, undefined]) await saved({ key, add });
  assert.equal((await sheet()).length, 5);
});
