// Saves a person's changes to one sheet in order, and undoes them. What was typed is never dropped
// unasked: a change that cannot be saved is shown in a dialog.
import { ApiError, messageOf, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { openDialog } from '../parts/feedback.js';
import { facts } from '../parts/widgets.js';
import { sheetApi } from './place.js';

/** @import { Sheet } from './types.js' */

/**
 * @typedef {{row: number, column: number, from: string, to?: string, stored?: string}} SetCell
 * @typedef {{row: number, from: string[]}} DeleteRow
 * @typedef {{
 *   header?: string[], set?: SetCell[], add?: {texts: string[]}[], delete?: DeleteRow[],
 *   put_back?: {row: number}[], key?: string,
 * }} Change
 * @typedef {{row: number, column: number?, now: string | string[] | null}} Conflict
 */

const MOST_SHOWN = 20;
const MOST_UNDONE = 50;

/**
 * With its key, a change that is sent again after a lost reply is not made twice.
 * @param {Change} change
 */
const withKey = (change) => ({ ...change, key: crypto.getRandomValues(new Uint32Array(4)).join() });

/** @param {string | string[]} value */
const shown = (value) => h('span', 'lines', [value].flat().join(' | ') || t('(empty)'));

/**
 * These dialogs open while someone types on. With the focus on a button, a space would close them.
 * @param {string} text
 * @param {string} [kind]
 */
const focusedText = (text, kind) => h('p', { class: kind, tabindex: -1, autofocus: true }, text);

/** @param {SetCell} edit */
const wantedText = ({ to }) => to ?? t('(as it was before your change)');

/**
 * The change, now from what the others wrote. A row that is gone cannot be changed.
 * @param {Change} change
 * @param {Conflict[]} conflicts
 * @returns {Change}
 */
function rebased(change, conflicts) {
  const found = new Map(conflicts.map(({ row, column, now }) => [`${row} ${column}`, now]));
  /** @type {<T extends {row: number, column?: number}>(edit: T) => T[]} */
  const rebase = (edit) => {
    const now = found.get(`${edit.row} ${edit.column ?? null}`);
    return now === undefined ? [edit] : now === null ? [] : [{ ...edit, from: now }];
  };
  const put_back = change.put_back?.filter(({ row }) => !found.has(`${row} null`));
  return {
    ...change,
    set: change.set?.flatMap(rebase),
    delete: change.delete?.flatMap(rebase),
    put_back,
  };
}

/**
 * @param {Change} change
 * @param {Conflict} conflict
 */
function bothValues(change, { row, column, now }) {
  const edit = change.set?.find((each) => each.row === row && each.column === column);
  return facts([
    [t('Column'), edit && change.header?.[edit.column - 1]],
    [t('Now in the sheet'), now === null ? t('This row was deleted.') : shown(now)],
    [t('Yours'), edit ? shown(wantedText(edit)) : t('Delete the row')],
  ]);
}

export class Edits {
  /** @type {Change[]} */
  #undos = [];
  /** @type {Promise<unknown>} */
  #saving = Promise.resolve();
  #sheet;
  #onSaved;

  /**
   * @param {Sheet} sheet
   * @param {(change: Change) => Promise<unknown>} onSaved Also after a refusal, with no change.
   */
  constructor(sheet, onSaved) {
    this.#sheet = sheet;
    this.#onSaved = onSaved;
  }

  get canUndo() {
    return this.#undos.length > 0;
  }

  /**
   * Resolves once the change is saved, or the person is asked about it.
   * @param {Change} change
   */
  save(change) {
    return this.#inTurn(() => this.#attempt(withKey(change), false));
  }

  undo() {
    return this.#inTurn(async () => {
      const change = this.#undos.pop();
      if (change) await this.#attempt(withKey(change), true);
    });
  }

  /** @param {() => Promise<void>} work */
  #inTurn(work) {
    return (this.#saving = this.#saving.then(work));
  }

  /**
   * @param {Change} change
   * @param {boolean} isUndo
   */
  async #attempt(change, isUndo) {
    let saved = change;
    try {
      const { undo } = await send('POST', sheetApi(this.#sheet, '/edits'), change);
      if (!isUndo)
        this.#undos = [...this.#undos, { ...undo, header: change.header }].slice(-MOST_UNDONE);
    } catch (error) {
      saved = {};
      this.#ask(change, error, (next) => this.#inTurn(() => this.#attempt(next, isUndo)));
    }
    await this.#onSaved(saved).catch(() => {}); // The next poll tries again, and says so if it fails.
  }

  /**
   * @param {Change} change
   * @param {unknown} error
   * @param {(change: Change) => Promise<unknown>} retry
   */
  #ask(change, error, retry) {
    /** @type {Conflict[] | undefined} */
    const conflicts = error instanceof ApiError ? error.details?.conflicts : undefined;
    if (!conflicts) {
      const typed = [
        ...(change.set ?? []).map(wantedText),
        ...(change.add ?? []).map(({ texts }) => texts),
      ];
      const content = [
        focusedText(messageOf(error), 'fault'),
        facts(typed.slice(0, MOST_SHOWN).map((value) => [t('Yours'), shown(value)])),
      ];
      return openDialog(t('Your change was not saved'), content, {
        label: t('Try again'),
        run: () => retry(change),
      });
    }
    const mine = rebased(change, conflicts);
    const hasRest = [mine.set, mine.add, mine.delete, mine.put_back].some((list) => list?.length);
    const content = [
      focusedText(t('Nothing was saved. Close this to keep what is in the sheet.')),
      ...conflicts.slice(0, MOST_SHOWN).map((conflict) => bothValues(change, conflict)),
      conflicts.length > MOST_SHOWN &&
        h('p', {}, t('And {n} more.', { n: conflicts.length - MOST_SHOWN })),
    ];
    const choice = { label: t('Use mine'), run: () => retry(mine) };
    return openDialog(t('This has changed meanwhile'), content, hasRest ? choice : undefined);
  }
}
