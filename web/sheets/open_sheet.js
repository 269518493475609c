// One sheet under one sorting and filter: its grid, the bar below it, and what their commands do.
import { messageOf } from '../lib/api.js';
import { h, render, submitted } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { mayEditSheets, seesEvents } from '../lib/live.js';
import { toast } from '../parts/feedback.js';
import { button } from '../parts/widgets.js';
import { askForRow, askForSortAndFilter, showCell } from './dialogs.js';
import { Grid } from './grid.js';
import { columnName, isFilterKey, sheetUrl } from './place.js';
import { Rows } from './rows.js';

/** @import { SheetRow } from './types.js' */
/** @import { Change, Edits } from './edits.js' */
/** @import { Area } from './table.js' */

const MOST_ROWS_CHANGED = 10_000;

export class OpenSheet {
  #rows;
  #edits;
  #grid;
  #notes = h('div', 'notes');
  #counts = h('p', { role: 'status' });
  #tools = h('div', 'toolbar');

  /**
   * @param {Rows} rows
   * @param {Edits} edits
   */
  constructor(rows, edits) {
    this.#rows = rows;
    this.#edits = edits;
    this.#grid = new Grid(rows, {
      startEdit: (row, column) => this.#startEdit(row, column),
      paste: (area, block) => this.#paste(area, block),
      undo: () => edits.undo(),
      openCell: (row, column) => this.#openCell(row, column),
      openColumn: (column) => this.#openColumn(column),
      onDraw: () => this.#drawBar(),
    });
    const label = t('Go to row');
    const number = h('input', {
      name: 'row',
      type: 'number',
      min: 1,
      required: true,
      'aria-label': label,
      placeholder: label,
    });
    const onsubmit = submitted(() =>
      this.#jump(number.valueAsNumber).catch((error) => toast(messageOf(error), 'bad')),
    );
    const bar = h('div', 'bar', this.#counts, h('form', { onsubmit }, number), this.#tools);
    this.element = h('div', 'sheet', this.#grid.element, this.#notes, bar);
  }

  /**
   * Brings the cells up to date, and leaves the rows where they are.
   * @param {number} revision Of the sheet.
   */
  async update(revision) {
    if (revision === this.#rows.revision) return this.#grid.draw();
    await this.#grid.reload();
    if (this.#rows.isObsolete) await this.#reopen();
  }

  /** @param {Change} change That was saved. */
  async showSaved(change) {
    if (change.add?.length) return this.#showNewRows();
    return change.delete?.length || change.put_back?.length ? this.#reopen() : this.#grid.reload();
  }

  async #reopen() {
    this.#rows = await Rows.open(this.#rows.sheet, this.#rows.params, this.#grid.first);
    this.#grid.replaceRows(this.#rows);
  }

  async #showNewRows() {
    await this.#reopen();
    const index = await this.#rows.find(this.#rows.sheet.rows);
    if (index !== null) this.#grid.select({ index, column: 0 });
  }

  /** @param {number} number */
  async #jump(number) {
    const index = await this.#rows.find(number);
    if (index === null) toast(t('Row {n} is not in this view.', { n: number }), 'warn');
    else this.#grid.select({ index, column: 0 });
  }

  /** @param {Change} change */
  async #save(change) {
    const rows = this.#rows;
    const hides = (change.set ?? []).map(({ row, column, to = '' }) =>
      rows.showUnsaved(row, column - 1, to),
    );
    this.#grid.draw();
    await this.#edits.save(change);
    for (const hide of hides) hide();
    this.#grid.draw();
  }

  /**
   * @param {SheetRow} row
   * @param {number} column
   */
  #startEdit(row, column) {
    const from = this.#rows.text(row, column);
    const header = row.number === 1 ? undefined : this.#rows.headings;
    return (/** @type {string} */ to) =>
      to !== from && this.#save({ header, set: [{ row: row.id, column: column + 1, from, to }] });
  }

  /**
   * @param {number} first
   * @param {number} count
   */
  #rowsToChange(first, count) {
    if (count <= MOST_ROWS_CHANGED) return this.#rows.range(first, count);
    throw new Error(t('Change at most {n} rows at a time.', { n: MOST_ROWS_CHANGED }));
  }

  /**
   * One value fills the area. A block starts at its corner, and adds the rows that are missing.
   * @param {Area} area
   * @param {string[][]} pasted
   */
  async #paste({ top, bottom, left, right }, pasted) {
    const header = this.#rows.headings;
    const isOne = pasted.length === 1 && pasted[0].length === 1;
    /** @type {string[][]} */
    const block = isOne
      ? Array(bottom - top + 1).fill(Array(right - left + 1).fill(pasted[0][0]))
      : pasted;
    const rows = await this.#rowsToChange(top, block.length);
    if (!isOne && rows.includes(null)) {
      throw new Error(t('One of these rows was deleted. Press Refresh, then paste again.'));
    }
    const set = rows
      .flatMap((row, y) =>
        row
          ? block[y].map((to, x) => ({
              row: row.id,
              column: left + x + 1,
              from: this.#rows.text(row, left + x),
              to,
            }))
          : [],
      )
      .filter(({ from, to }) => from !== to);
    const add = block
      .slice(rows.length)
      .filter((texts) => texts.some(Boolean))
      .map((texts) => ({ texts: [...Array(left).fill(''), ...texts] }));
    if (set.length + add.length > 0) await this.#save({ header, set, add });
  }

  /** @param {Area} area */
  async #deleteRows({ top, bottom }) {
    const rows = (await this.#rowsToChange(top, bottom - top + 1)).filter((row) => row !== null);
    const columns = [...Array(this.#rows.sheet.columns).keys()];
    await this.#save({
      delete: rows.map((row) => ({
        row: row.id,
        from: columns.map((column) => this.#rows.text(row, column)),
      })),
    });
  }

  /**
   * @param {SheetRow} row
   * @param {number} column
   */
  #openCell(row, column) {
    showCell(
      `${columnName(column)}${row.number}`,
      this.#rows.text(row, column),
      mayEditSheets() && this.#startEdit(row, column),
    );
  }

  /** @param {number} column */
  #openColumn(column) {
    const { header } = this.#rows.latest;
    askForSortAndFilter(
      this.#rows,
      column,
      mayEditSheets() && header !== null && (() => this.#openCell(header, column)),
    );
  }

  #addRow() {
    const header = this.#rows.headings;
    askForRow(this.#rows, (texts) => this.#save({ header, add: [{ texts }] }));
  }

  #drawBar() {
    const { sheet, params, count, latest } = this.#rows;
    const isFiltered = Object.keys(params).some(isFilterKey);
    const all = { href: sheetUrl(sheet, { sort: params.sort, order: params.order }) };
    render(
      this.#counts,
      isFiltered
        ? [
            t('{n} row matches.|{n} rows match.', { n: count }),
            ' ',
            h('a', all, t('Show all rows')),
          ]
        : t('{n} row|{n} rows, with the heading', { n: sheet.rows }),
    );
    const fresh = t('Show new rows ({n})', {
      n: latest.new_rows < 1000 ? latest.new_rows : '999+',
    });
    const stopped =
      latest.searched_to &&
      t('Time ran out at row {n}. The rows after it were not looked at.', {
        n: latest.searched_to,
      });
    render(
      this.#notes,
      latest.new_rows > 0 && button(fresh, 'retry', () => this.#showNewRows(), 'primary'),
      stopped
        ? h('p', {}, stopped)
        : count === 0 && h('p', {}, t(isFiltered ? 'No rows match.' : 'No rows yet.')),
    );

    const { cell, area } = this.#grid;
    const event = cell?.row.event;
    render(
      this.#tools,
      seesEvents() &&
        button(
          t('Open event'),
          'inbox',
          Boolean(event) && (() => location.assign(`#/events/${event}`)),
        ),
      button(t('Open cell'), null, cell !== null && (() => this.#openCell(cell.row, cell.column))),
      mayEditSheets() && [
        button(`${t('Add row')}…`, null, () => this.#addRow()),
        button(t('Delete rows'), 'trash', area !== null && (() => this.#deleteRows(area))),
        button(t('Undo'), 'back', this.#edits.canUndo && (() => this.#edits.undo())),
      ],
      button(t('Refresh'), 'retry', () => this.#reopen()),
    );
  }
}
