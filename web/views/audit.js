// The audit log: who did what, newest first.
import { get, withParams } from '../lib/api.js';
import { h, render } from '../lib/dom.js';
import { formatCount } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { blank, heading, moment } from '../parts/widgets.js';

/** @import { Params } from '../lib/api.js' */
/** @import { Phrase } from '../lib/i18n.js' */
/** @import { View } from '../lib/types.js' */

/**
 * @typedef {{
 *   id: number, at: string, by: string, action: string, details: Record<string, string>,
 *   count: number?,
 * }} Entry
 *
 * @typedef {{by: string?, action: string?}} Filter
 */

/** @type {Record<string, Phrase>} */
const ACTIONS = {
  'sign-in': 'Signed in',
  link: 'Made a sign-in link',
  reload: 'Reloaded the configuration',
  retry: 'Retried events',
  'try-now': 'Brought retries forward',
  replay: 'Replayed events',
  release: 'Released events',
  cancel: 'Cancelled events',
  delete: 'Deleted events',
  erase: 'Erased events',
  export: 'Exported events',
  stop: 'Stopped a bulk action',
  pause: 'Paused a destination',
  resume: 'Resumed a destination',
  run: "Ran a script's function",
  'test-event': 'Sent a test event',
  'show-token': "Read a provider's token",
  'sheet.edit': 'Edited a sheet',
  'sheet.import': 'Imported a sheet',
  'sheet.export': 'Exported a sheet',
  'sheet.rename': 'Renamed a sheet',
  'sheet.restore': 'Restored a sheet',
  'sheet.delete': 'Deleted a sheet',
};

/** @type {Record<string, Phrase>} By name, or by name and value, in the order that they show. */
const DETAILS = {
  event: 'event {value}',
  job: 'bulk action {value}',
  source: 'source {value}',
  destination: 'destination {value}',
  function: 'function {value}',
  book: 'book {value}',
  sheet: 'sheet {value}',
  new_name: 'new name {value}',
  cells_set: 'cells set: {value}',
  rows_added: 'rows added: {value}',
  rows_deleted: 'rows deleted: {value}',
  format: 'as {value}',
  user: 'for {value}',
  'with link': 'with a link',
  'with token': 'with a token',
  address: 'from {value}',
  'result refused': 'refused because of errors',
  users_added: 'users added: {value}',
  users_removed: 'users removed: {value}',
};

/** @type {Phrase[]} */
const COLUMNS = ['When', 'Who', 'What', 'How many', 'Details'];

/** @param {Params} params */
const auditUrl = (params) => withParams('#/audit', params);

/** @param {string} action */
const actionText = (action) => (Object.hasOwn(ACTIONS, action) ? t(ACTIONS[action]) : action);

/** @param {Entry['details']} details */
function detailTags(details) {
  const keys = Object.keys(DETAILS);
  return Object.entries(details)
    .map(([name, value]) => ({ name, value, key: name in DETAILS ? name : `${name} ${value}` }))
    .sort((a, b) => keys.indexOf(a.key) - keys.indexOf(b.key))
    .map(({ name, value, key }) => {
      const text = key in DETAILS ? t(DETAILS[key], { value }) : `${name}: ${value}`;
      const link = name === 'event' && h('a', { href: `#/events/${value}` }, text);
      return h('span', 'tag', link || text);
    });
}

/**
 * @param {Entry} entry
 * @param {Filter} filter
 */
const row = ({ id, at, by, action, details, count }, filter) =>
  h(
    'tr',
    { 'data-key': id },
    h('td', {}, moment(at)),
    h('td', {}, h('a', { href: auditUrl({ ...filter, by }) }, by)),
    h('td', {}, h('a', { href: auditUrl({ ...filter, action }) }, actionText(action))),
    h('td', {}, count === null ? '' : formatCount(count)),
    h('td', {}, detailTags(details)),
  );

/**
 * @param {Entry[]} entries
 * @param {Filter} filter
 */
function table(entries, filter) {
  const headings = COLUMNS.map((phrase) => h('th', { scope: 'col' }, t(phrase)));
  const rows = entries.map((entry) => row(entry, filter));
  return h(
    'div',
    { class: 'card audit', 'data-key': 'table' },
    h('table', {}, h('thead', {}, h('tr', {}, headings)), h('tbody', {}, rows)),
  );
}

/** @returns {View} */
export function audit() {
  const content = h('div', 'cards');
  const lead = t('Who did what. Click a name or an action to see only those.');
  return {
    element: h('div', 'page', heading(t('Audit log'), lead), content),
    async show({ params }, signal) {
      const filter = { by: params.get('by'), action: params.get('action') };
      const cursor = params.get('cursor')?.match(/^[1-9]\d{0,14}$/)?.[0];
      /** @type {{entries: Entry[], next_cursor: string?}} */
      const { entries, next_cursor } = await get('audit', { ...filter, cursor }, signal);
      const shown = [filter.by, filter.action && actionText(filter.action)].filter(Boolean);
      /** @type {(phrase: Phrase, to: Params) => HTMLElement} */
      const link = (phrase, to) =>
        h('a', { class: 'button', 'data-key': phrase, href: auditUrl(to) }, t(phrase));
      const tools = [
        shown.length > 0 && [h('strong', {}, shown.join(' · ')), link('All entries', {})],
        cursor && link('Newest entries', filter),
        next_cursor && link('Older entries', { ...filter, cursor: next_cursor }),
      ].filter(Boolean);
      render(
        content,
        tools.length > 0 && h('div', { class: 'toolbar', 'data-key': 'tools' }, tools),
        entries.length > 0 ? table(entries, filter) : blank('person', t('No entry matches')),
      );
    },
  };
}
