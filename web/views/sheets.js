// The local sheets as a live grid, with CSV in and out.
import { get, request, withParams } from '../lib/api.js';
import { h, render } from '../lib/dom.js';
import { formatTime } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { mayChange, refresh } from '../lib/live.js';
import { currentRoute } from '../lib/routes.js';
import { openDialog, toast } from '../parts/feedback.js';
import { icon } from '../parts/icons.js';
import { blank, button, downloadLink, field, heading, searchBox } from '../parts/widgets.js';

/** @import { Phrase } from '../lib/i18n.js' */
/** @import { Cell, Route, RowPage, Sheet, View } from '../lib/types.js' */
/** @typedef {{q: string?, order: string?, cursor?: string?}} Place Newest first unless `asc`. */

const LONGEST_CELL = 500;
const ENCODINGS = ['UTF-8', 'Shift_JIS', 'EUC-JP', 'Windows-1252'];

/** @type {[string, Phrase][]} */
const SEPARATORS = [
  ['', 'As the file has it'],
  ['comma', 'Comma'],
  ['semicolon', 'Semicolon'],
  ['tab', 'Tab'],
];

/** @type {[string, Phrase][]} */
const DATE_ORDERS = [
  ['', 'Keep as text'],
  ['month-first', 'Month first'],
  ['day-first', 'Day first'],
];

/** @param {{book: string, name: string}} sheet */
const pathOf = ({ book, name }) => `sheets/${encodeURIComponent(book)}/${encodeURIComponent(name)}`;

/**
 * A, B, … Z, AA and so on.
 * @param {number} index
 * @returns {string}
 */
const columnName = (index) =>
  (index >= 26 ? columnName(Math.floor(index / 26) - 1) : '') +
  String.fromCharCode(65 + (index % 26));

/** @param {Cell} [cell] */
function textOf(cell = '') {
  if (typeof cell === 'object') return formatTime(cell.date, 'long');
  const text = typeof cell === 'boolean' ? String(cell).toUpperCase() : String(cell);
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text;
}

/**
 * @param {RowPage} page
 * @param {Place} place
 */
function grid({ sheet, header, rows }, { q, order }) {
  const columns = Array.from({ length: sheet.columns }, (_, index) => index);
  const isAscending = order === 'asc';
  const turn = {
    href: withParams(`#/${pathOf(sheet)}`, { q, order: isAscending ? null : 'asc' }),
    title: t(isAscending ? 'Show the last rows first' : 'Show the first rows first'),
  };
  const head = h(
    'tr',
    {},
    h(
      'th',
      { scope: 'col', 'aria-sort': isAscending ? 'ascending' : 'descending' },
      h('a', turn, t('Row'), icon(isAscending ? 'up' : 'down')),
    ),
    columns.map((index) =>
      h('th', { scope: 'col' }, h('small', {}, columnName(index)), ' ', textOf(header[index])),
    ),
  );
  const body = rows.map(({ number, cells }) =>
    h(
      'tr',
      { 'data-key': number, 'data-stop': true, tabindex: -1 },
      h('th', { scope: 'row' }, number),
      columns.map((index) => h('td', typeof cells[index], textOf(cells[index]))),
    ),
  );
  return h(
    'div',
    { class: 'grid', tabindex: 0, role: 'region', 'aria-label': sheet.name },
    h('table', {}, h('thead', {}, head), h('tbody', {}, body)),
    rows.length === 0 && h('p', 'muted', q ? t('No rows match.') : t('No rows yet.')),
  );
}

/**
 * @param {RowPage} page
 * @param {Place} place
 */
function pager({ sheet, next_cursor }, { q, order, cursor }) {
  /** @param {string?} at */
  const href = (at) => withParams(`#/${pathOf(sheet)}`, { q, order, cursor: at });
  return h(
    'div',
    'pager',
    h('p', {}, t('{n} row|{n} rows, with the heading', { n: sheet.rows })),
    cursor && h('a', { class: 'button', href: href(null) }, t('First page')),
    next_cursor && h('a', { class: 'button', href: href(next_cursor) }, t('Next page')),
  );
}

/** @param {FormData} fields */
async function upload(fields) {
  const text = (/** @type {string} */ name) => String(fields.get(name));
  const path = pathOf({ book: text('book'), name: text('name') });
  const dialect = {
    encoding: text('encoding'),
    separator: text('separator'),
    dates: text('dates'),
  };
  const options = { method: 'PUT', headers: { 'Content-Type': 'text/csv' } };
  const reply = await request(withParams(`${path}.csv`, dialect), {
    ...options,
    body: fields.get('file'),
  });
  const { rows, warnings } = await reply.json();
  const done = t('Imported {n} row.|Imported {n} rows.', { n: rows });
  toast([done, ...warnings].join(' '), warnings.length > 0 ? 'warn' : 'good');
  location.assign(`#/${path}`);
  refresh();
}

/** @param {Sheet} [sheet] */
function askForUpload(sheet) {
  const accept = '.csv,.tsv,.txt';
  const encodings = ENCODINGS.map((name) => h('option', { value: name.toLowerCase() }, name));
  /** @param {[string, Phrase][]} choices */
  const options = (choices) => choices.map(([value, phrase]) => h('option', { value }, t(phrase)));
  const content = [
    h('p', {}, t('The file replaces all that the sheet holds. A faulty file changes nothing.')),
    field(t('File'), h('input', { name: 'file', type: 'file', accept, required: true })),
    field(t('Book'), h('input', { name: 'book', value: sheet?.book, required: true })),
    field(t('Sheet'), h('input', { name: 'name', value: sheet?.name, required: true })),
    field(t('Encoding'), h('select', { name: 'encoding' }, encodings)),
    field(t('Separator'), h('select', { name: 'separator' }, options(SEPARATORS))),
    field(t('Dates such as 1/2/2026'), h('select', { name: 'dates' }, options(DATE_ORDERS))),
  ];
  openDialog(t('Upload CSV'), content, { label: t('Upload'), run: upload });
}

/**
 * @param {Sheet[]} sheets
 * @param {Sheet} [open]
 */
const tabs = (sheets, open) =>
  sheets.map((sheet) =>
    h(
      'a',
      { class: 'chip', href: `#/${pathOf(sheet)}`, 'aria-current': sheet === open && 'true' },
      `${sheet.book} / ${sheet.name}`,
    ),
  );

/** @implements {View} */
export class Sheets {
  #search = searchBox(t('Search this sheet'), t('Search this sheet'), (q) => {
    const order = currentRoute().params.get('order');
    if (this.#sheet) location.assign(withParams(`#/${pathOf(this.#sheet)}`, { q, order }));
  });
  #tools = h('div', 'toolbar');
  #tabs = h('nav', { class: 'chips', 'aria-label': t('Sheets') });
  #content = h('div', 'sheet');
  #shown = { url: '', revision: -1 };

  /** @type {Sheet | undefined} */
  #sheet;

  element = h(
    'div',
    'page sheets',
    heading(t('Sheets'), t('What scripts and sheet destinations write, as it comes.'), this.#tools),
    h('div', 'toolbar', this.#tabs, this.#search.form),
    this.#content,
  );

  /**
   * @param {Route} route
   * @param {AbortSignal} signal
   */
  async show({ parts: [book, name], params }, signal) {
    /** @type {{sheets: Sheet[]}} */
    const { sheets } = await get('sheets', {}, signal);
    const sheet = book ? sheets.find((one) => one.book === book && one.name === name) : sheets[0];
    this.#sheet = sheet;
    this.#search.form.hidden = !sheet;
    render(this.#tabs, tabs(sheets, sheet));
    render(
      this.#tools,
      sheet && downloadLink(t('Download CSV'), `${pathOf(sheet)}.csv`),
      mayChange() && button(`${t('Upload CSV')}…`, 'upload', () => askForUpload(sheet)),
    );
    if (sheet) return this.#showRows(sheet, params, signal);
    this.#shown.url = '';
    const advice = t('A script or a sheet destination makes one, and so does an upload.');
    const title = book ? t('There is no such sheet') : t('No sheets yet');
    return render(this.#content, blank('grid', title, h('p', {}, advice)));
  }

  /**
   * @param {Sheet} sheet
   * @param {URLSearchParams} params
   * @param {AbortSignal} signal
   */
  async #showRows(sheet, params, signal) {
    const place = { q: params.get('q'), order: params.get('order'), cursor: params.get('cursor') };
    const url = withParams(pathOf(sheet), place);
    const isSame = url === this.#shown.url;
    if (isSame && sheet.revision === this.#shown.revision) return;
    if (!isSame) this.#search.input.value = place.q ?? '';
    const query = { ...place, order: place.order ?? 'desc' };
    const page = await get(`${pathOf(sheet)}/rows`, query, signal);
    if (!isSame) this.#content.replaceChildren();
    render(this.#content, grid(page, place), pager(page, place));
    this.#shown = { url, revision: sheet.revision };
  }
}
