// The sheets: a tab for each, what can be done to a whole sheet, and the one that is open.
import { ApiError, get } from '../lib/api.js';
import { h, render } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { mayEditSheets, status } from '../lib/live.js';
import { currentRoute } from '../lib/routes.js';
import { blank, button, downloadLink, heading, searchBox } from '../parts/widgets.js';
import { askForDelete, askForRename, askForRestore } from '../sheets/dialogs.js';
import { Edits } from '../sheets/edits.js';
import { OpenSheet } from '../sheets/open_sheet.js';
import { bookApi, isFilterKey, sheetApi, sheetUrl } from '../sheets/place.js';
import { Rows } from '../sheets/rows.js';
import { askForUpload } from '../sheets/upload.js';

/** @import { Route, View } from '../lib/types.js' */
/** @import { Sheet } from '../sheets/types.js' */

/**
 * @param {Sheet[]} sheets
 * @param {Sheet} [open]
 */
const tabs = (sheets, open) =>
  sheets.map((sheet) =>
    h(
      'a',
      { class: 'chip', href: sheetUrl(sheet), 'aria-current': sheet === open && 'true' },
      `${sheet.book} / ${sheet.name}`,
    ),
  );

/** @param {Sheet} sheet */
const downloads = (sheet) => [
  downloadLink(t('Download CSV'), sheetApi(sheet, '.csv')),
  downloadLink(t('Sheet as .xlsx'), sheetApi(sheet, '.xlsx')),
  downloadLink(t('Book as .xlsx'), bookApi(sheet.book)),
];

/** @param {Sheet} sheet */
const changes = (sheet) => [
  button(`${t('Restore')}…`, null, sheet.restorable && (() => askForRestore(sheet))),
  button(`${t('Rename')}…`, null, () => askForRename(sheet)),
  button(`${t('Delete')}…`, null, () => askForDelete(sheet)),
];

/**
 * How the link says to sort and filter.
 * @param {URLSearchParams} params
 */
const viewParams = (params) =>
  Object.fromEntries(
    [...params].filter(
      ([key, value]) => value && (isFilterKey(key) || key === 'sort' || key === 'order'),
    ),
  );

/** @implements {View} */
export class Sheets {
  #search = searchBox(t('Search this sheet'), t('Search this sheet'), (q) => {
    if (this.#sheet)
      location.assign(sheetUrl(this.#sheet, { ...viewParams(currentRoute().params), q }));
  });
  #tools = h('div', 'toolbar');
  #tabs = h('nav', { class: 'chips', 'aria-label': t('Sheets') });
  #content = h('div', 'content');

  /** @type {Sheet | undefined} */
  #sheet;
  /** @type {{url: string, sheet: OpenSheet} | undefined} */
  #open;
  /** @type {{url: string, edits: Edits} | undefined} They outlast a change of sorting or filter. */
  #editing;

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
  async show({ parts: [book, name = ''], params }, signal) {
    /** @type {{sheets: Sheet[]}} */
    const { sheets } = await get('sheets', {}, signal);
    const inBook = sheets.filter((one) => one.book === book);
    const named =
      inBook.find((one) => one.name === name) ??
      inBook.find((one) => one.name.toLowerCase() === name.toLowerCase());
    const sheet = (this.#sheet = book ? named : sheets[0]);
    // Or a new sheet that comes first would take the place of the open one.
    if (sheet && !book) history.replaceState(null, '', sheetUrl(sheet, viewParams(params)));
    this.#search.form.hidden = !sheet;
    render(this.#tabs, tabs(sheets, sheet));
    render(
      this.#tools,
      sheet && downloads(sheet),
      mayEditSheets() &&
        button(`${t('Upload CSV')}…`, 'upload', () =>
          askForUpload(sheet?.book ?? status().books?.[0]),
        ),
      mayEditSheets() && sheet && changes(sheet),
    );
    if (!sheet) {
      const advice = t('A script or a sheet destination makes one, and so does an upload.');
      return this.#showBlank(t(book ? 'There is no such sheet' : 'No sheets yet'), advice);
    }
    try {
      await this.#showSheet(sheet, viewParams(params), signal);
    } catch (error) {
      if (!(error instanceof ApiError) || ![400, 403].includes(error.status)) throw error;
      this.#showBlank(t('This link cannot be shown'), error.message);
    }
  }

  /**
   * @param {string} title
   * @param {string} advice
   */
  #showBlank(title, advice) {
    this.#open = undefined;
    render(this.#content, blank('grid', title, h('p', {}, advice)));
  }

  /**
   * @param {Sheet} sheet
   * @param {Record<string, string>} params
   * @param {AbortSignal} signal
   */
  async #showSheet(sheet, params, signal) {
    const url = sheetUrl(sheet, params);
    if (this.#open?.url !== url) {
      const rows = await Rows.open(sheet, params, 0, signal);
      if (this.#editing?.url !== sheetUrl(sheet)) {
        /** @type {Edits} */
        const edits = new Edits(
          sheet,
          async (change) => this.#editing?.edits === edits && this.#open?.sheet.showSaved(change),
        );
        this.#editing = { url: sheetUrl(sheet), edits };
      }
      this.#open = { url, sheet: new OpenSheet(rows, this.#editing.edits) };
      this.#content.replaceChildren(this.#open.sheet.element);
      this.#search.input.value = params.q ?? '';
      this.#tabs.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest' });
    }
    await this.#open.sheet.update(sheet.revision);
  }
}
