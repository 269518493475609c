// The grid: it draws the rows in sight, keeps the selection, and turns keys and taps into commands.
import { messageOf } from '../lib/api.js';
import { h, render } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { mayEditSheets } from '../lib/live.js';
import { toast } from '../parts/feedback.js';
import { CellEditor, isComposing } from './cell_editor.js';
import { formatBlock, parseBlock } from './clipboard.js';
import { columnName } from './place.js';
import { Scroller } from './scroller.js';
import { chooseWidths, tableHead, tableRow } from './table.js';

/** @import { SheetRow } from './types.js' */
/** @import { Rows } from './rows.js' */
/** @import { Area } from './table.js' */
/** @typedef {{index: number, column: number}} Position */

/**
 * @typedef {object} GridCommands
 * @property {(row: SheetRow, column: number) => (text: string) => unknown} startEdit
 * @property {(area: Area, block: string[][]) => Promise<unknown>} paste
 * @property {() => Promise<unknown>} undo
 * @property {(row: SheetRow, column: number) => void} openCell
 * @property {(column: number) => void} openColumn
 * @property {() => void} onDraw
 */

const LONGEST_IN_PLACE = 100;

/** @type {(value: number, highest: number) => number} */
const clamp = (value, highest) => Math.max(0, Math.min(value, highest));

/** @param {unknown} error */
const report = (error) => toast(messageOf(error), 'bad');

export class Grid {
  #scroller = new Scroller(() => this.draw());
  #table = h('table');
  #editor = new CellEditor(() => this.#startEdit());
  #isLoading = false;
  #rows;
  #commands;
  #drawnView;
  /** @type {string[]} */
  #widths = [];
  /** @type {{anchor: Position, cursor: Position} | null} */
  #selection = null;

  element = this.#scroller.element;

  /**
   * @param {Rows} rows
   * @param {GridCommands} commands
   */
  constructor(rows, commands) {
    this.#rows = rows;
    this.#commands = commands;
    this.#drawnView = rows.view;
    this.#widths = chooseWidths(rows, 0);
    const input = this.#editor.element;
    this.#scroller.frame.append(this.#table, input);
    input.readOnly = !mayEditSheets();
    input.addEventListener(
      'focus',
      () => this.#selection ?? this.select({ index: this.first, column: 0 }),
    );
    input.addEventListener('keydown', (event) => this.#onKey(event));
    input.addEventListener('paste', (event) => this.#onPaste(event));
    input.addEventListener('copy', (event) => this.#onCopy(event));
    this.#table.addEventListener('click', (event) => this.#onClick(event));
  }

  get first() {
    return this.#scroller.first;
  }

  /** @returns {Area | null} */
  get area() {
    if (!this.#selection) return null;
    const { anchor, cursor } = this.#selection;
    const [top, bottom] = [anchor.index, cursor.index].sort((a, b) => a - b);
    const [left, right] = [anchor.column, cursor.column].sort((a, b) => a - b);
    return { top, bottom, left, right };
  }

  /** The selected cell, if its row is loaded. */
  get cell() {
    const at = this.#selection?.cursor;
    const row = at && this.#rows.at(at.index);
    return row ? { row, column: at.column } : null;
  }

  /** @param {Rows} rows A newer view with the same sorting and filters. */
  replaceRows(rows) {
    if (this.#rows.count === 0 || rows.sheet.columns !== this.#widths.length) {
      this.#widths = chooseWidths(rows, this.first);
    }
    this.#rows = rows;
    this.draw();
  }

  /** Loads the rows in sight afresh. */
  async reload() {
    await this.#rows.load(this.first, this.#scroller.visible);
    this.draw();
  }

  draw() {
    const rows = this.#rows;
    // In another view, other rows stand in the selected places.
    if (rows.view !== this.#drawnView && !this.#editor.isEditing) this.#selection = null;
    this.#drawnView = rows.view;
    this.#scroller.resize(rows.count);
    const { first, visible } = this.#scroller;
    const length = Math.min(visible, rows.count - first);
    const body = Array.from({ length }, (_, offset) => tableRow(rows, first + offset, this.area));
    this.#table.ariaRowCount = String(rows.count + 1);
    render(
      this.#table,
      tableHead(rows, this.#widths, this.#commands.openColumn),
      h('tbody', {}, body),
    );

    const { cell } = this;
    const label =
      cell &&
      `${columnName(cell.column)}${cell.row.number} ${rows.text(cell.row, cell.column).slice(0, LONGEST_IN_PLACE)}`;
    this.#editor.cover(this.#cursorElement(), label ?? rows.sheet.name);
    this.#commands.onDraw();
    if (!rows.has(first, visible)) this.#loadMissing();
  }

  /**
   * @param {Position} position
   * @param {boolean} [isExtending]
   */
  select({ index, column }, isExtending = false) {
    const { count, sheet } = this.#rows;
    this.#editor.commit(); // Also if the last row has gone, so that the person is told.
    if (count === 0) return;
    const cursor = { index: clamp(index, count - 1), column: clamp(column, sheet.columns - 1) };
    this.#selection = { anchor: (isExtending && this.#selection?.anchor) || cursor, cursor };
    this.#scroller.reveal(cursor.index);
    this.draw();
    this.#cursorElement()?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  /** @returns {HTMLElement | null} */
  #cursorElement() {
    const at = this.#selection?.cursor;
    return at
      ? this.#table.querySelector(`[data-key="${at.index}"] [data-column="${at.column}"]`)
      : null;
  }

  #loadMissing() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    this.#rows
      .load(this.first, this.#scroller.visible)
      .finally(() => (this.#isLoading = false))
      .then(() => this.draw(), report);
  }

  #startEdit() {
    const { cell } = this;
    if (!cell || !this.#selection || !mayEditSheets()) return null;
    this.#scroller.reveal(this.#selection.cursor.index);
    this.draw();
    return this.#commands.startEdit(cell.row, cell.column);
  }

  #edit() {
    const { cell } = this;
    if (!cell) return;
    const text = this.#rows.text(cell.row, cell.column);
    const fits = text.length <= LONGEST_IN_PLACE && !/[\r\n]/.test(text);
    if (fits && mayEditSheets()) this.#editor.start(text, this.#startEdit());
    else this.#commands.openCell(cell.row, cell.column);
  }

  /**
   * A second click or tap edits. A first tap does not take the focus, which would raise a keyboard.
   * @param {MouseEvent} event
   */
  #onClick(event) {
    const cell = /** @type {Element} */ (event.target).closest('[data-column]');
    if (!cell) return;
    const index = Number(cell.parentElement?.dataset.key);
    const isTap = matchMedia('(hover: none)').matches;
    const isAgain = cell === this.#cursorElement() && (isTap || event.detail > 1);
    this.select({ index, column: Number(cell.getAttribute('data-column')) }, event.shiftKey);
    if (isAgain) this.#edit();
    else if (!isTap) this.#editor.focus();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (isComposing(event) || !this.#selection) return;
    const run = this.#editor.isEditing
      ? this.#editingKey(event, this.#selection.cursor)
      : this.#selectingKey(event, this.#selection.cursor);
    if (!run) return;
    event.preventDefault();
    Promise.resolve(run()).catch(report);
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Position} at
   * @returns {(() => unknown) | undefined}
   */
  #editingKey({ key, altKey, shiftKey }, { index, column }) {
    const input = this.#editor.element;
    const breakLine = () =>
      input.setRangeText('\n', input.selectionStart, input.selectionEnd, 'end');
    return {
      Enter: altKey || shiftKey ? breakLine : () => this.select({ index: index + 1, column }),
      Tab: () => this.select({ index, column: column + (shiftKey ? -1 : 1) }),
      Escape: () => this.#editor.cancel(),
    }[key];
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Position} at
   * @returns {(() => unknown) | undefined}
   */
  #selectingKey({ key, shiftKey, ctrlKey, metaKey }, { index, column }) {
    const isCommand = ctrlKey || metaKey;
    const step = isCommand ? Infinity : 1;
    /** @type {(down: number, right: number, isExtending?: boolean) => () => void} */
    const move =
      (down, right, isExtending = shiftKey) =>
      () =>
        this.select({ index: index + down, column: column + right }, isExtending);
    const leavesGrid = column === (shiftKey ? 0 : this.#rows.sheet.columns - 1);
    return {
      ArrowUp: move(-step, 0),
      ArrowDown: move(step, 0),
      ArrowLeft: move(0, -step),
      ArrowRight: move(0, step),
      PageUp: move(-this.#scroller.visible, 0),
      PageDown: move(this.#scroller.visible, 0),
      Tab: leavesGrid ? undefined : move(0, shiftKey ? -1 : 1, false),
      Enter: () => this.#edit(),
      F2: () => this.#edit(),
      Escape: () => this.#editor.element.blur(),
      Delete: () => this.#paste([['']]),
      Backspace: () => this.#paste([['']]),
      z: isCommand ? this.#commands.undo : undefined,
    }[key];
  }

  /** @param {string[][]} block */
  async #paste(block) {
    if (this.area && mayEditSheets()) await this.#commands.paste(this.area, block);
  }

  /** @param {ClipboardEvent} event */
  #onPaste(event) {
    if (this.#editor.isEditing) return;
    event.preventDefault();
    const text = event.clipboardData?.getData('text/plain');
    if (text) this.#paste(parseBlock(text)).catch(report);
  }

  /** @param {ClipboardEvent} event */
  #onCopy(event) {
    const { area } = this;
    if (this.#editor.isEditing || !area) return;
    event.preventDefault();
    const height = area.bottom - area.top + 1;
    if (!this.#rows.has(area.top, height)) {
      toast(t('That is too many rows to copy. Download the sheet instead.'), 'warn');
      return;
    }
    const block = Array.from({ length: height }, (_, offset) => this.#rows.at(area.top + offset))
      .filter((row) => row != null)
      .map((row) =>
        Array.from({ length: area.right - area.left + 1 }, (_, offset) =>
          this.#rows.text(row, area.left + offset),
        ),
      );
    event.clipboardData?.setData('text/plain', formatBlock(block));
  }
}
