// The usual Apps Script receiver, which appends a row for each event.
import assert from 'node:assert/strict';
import http from 'node:http';

import { source, token } from '../../e2e/support/senders.js';
import { drain, hold } from '../support/backlog.js';
import { inTurns, measure, ratio } from '../support/measure.js';
import { ukebako, using } from '../support/servers.js';

const SHEET = '/api/sheets/log/Log.csv';

const CONFIG = `${source('form', 'gas')}
[destinations.log]
kind = "script"
from = ["form"]
files = ["Code.gs"]
sheets = ["Log"]`;

const CODE = `
function doPost(e) {
  const order = JSON.parse(e.postData.contents);
  const sheet = SpreadsheetApp.getActiveSpreadsheet().getSheetByName('Log');
  sheet.appendRow([new Date(), order.item, order.quantity]);
  return ContentService.createTextOutput('ok');
}`;

const runsOn = (rows, count) => () =>
  using(ukebako(CONFIG, { files: { 'Code.gs': CODE } }), async (inbox) => {
    const body = `Time,Item,Quantity\n${'2026-09-24 09:00:00,Bolt M6,12\n'.repeat(rows)}`;
    const headers = { 'content-type': 'text/csv' };
    const upload = await inbox.api(SHEET, { method: 'PUT', body, headers });
    assert(upload.status < 300, upload.text);

    await hold(inbox, 'log');
    const agent = new http.Agent({ keepAlive: true, maxSockets: 32 });
    const post = (_, quantity) =>
      inbox.post('form', { ...token({ item: 'Nut', quantity }), agent });
    await Promise.all(Array.from({ length: count }, post));
    const { rate } = await drain(inbox, 'log', count);
    assert.equal((await inbox.api(SHEET)).text.match(/,Nut,/g).length, count);
    return { rate };
  });

export async function script({ rounds, seconds, rows }) {
  const count = 400 * seconds;
  const { empty, long } = await inTurns(rounds, {
    empty: runsOn(0, count),
    long: runsOn(rows, count),
  });
  return [
    measure('Appending to an empty sheet', 'runs/s', empty.rate, { atLeast: 500 }),
    measure(`Appending to ${rows.toLocaleString('en')} rows`, 'runs/s', long.rate, {
      atLeast: 500,
    }),
    measure('Long against empty', 'x', ratio(long.rate, empty.rate), { atLeast: 0.9 }),
  ];
}
