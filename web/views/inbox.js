// The inbox: a search, the events that match it, and beside them the one that is open.
import { ApiError, get, withParams } from '../lib/api.js';
import { h, render } from '../lib/dom.js';
import { Feed } from '../lib/feed.js';
import { formatCount } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { mayChange, refresh, status } from '../lib/live.js';
import { inboxUrl, refine, term, tokensOf } from '../lib/routes.js';
import { confirmBulk } from '../parts/actions.js';
import { chart } from '../parts/chart.js';
import { eventRows, nothingFound, pager } from '../parts/event_list.js';
import { EventPane } from '../parts/event_pane.js';
import { ACTIONS } from '../parts/states.js';
import { button, callout, downloadLink, searchBox } from '../parts/widgets.js';

/** @import { Phrase } from '../lib/i18n.js' */
/** @import { Action, Hour, Route, Source, View } from '../lib/types.js' */

const PAGE_SIZE = 50;
const STATUS_TERM = /^(status|is):/i;
const SOURCE_TERM = /^source:/i;
const TIME_TERM = /^(after|before):/i;

/** @type {[Phrase, string][]} */
const FILTERS = [
  ['All', ''],
  ['Failed', 'status:failed'],
  ['Quarantined', 'is:quarantined'],
  ['In progress', 'status:pending,processing'],
  ['Succeeded', 'status:succeeded'],
];

/** @param {string} q */
const search = (q) => location.assign(inboxUrl(q));

/**
 * @param {string} q
 * @param {Source[]} sources
 */
function filters(q, sources) {
  /** @param {RegExp} kind */
  const chosen = (kind) => tokensOf(q).find((token) => kind.test(token)) ?? '';
  /**
   * @param {string} label
   * @param {RegExp} kind
   * @param {string} token
   */
  const chip = (label, kind, token) => {
    const isOn = chosen(kind) === token;
    const href = inboxUrl(refine(q, kind, isOn ? '' : token));
    return h('a', { class: 'chip', href, 'aria-current': isOn && 'true' }, label);
  };
  const sourceChips = sources.map(({ name }) => chip(name, SOURCE_TERM, term('source', name)));
  return [
    h(
      'div',
      'chips',
      FILTERS.map(([phrase, token]) => chip(t(phrase), STATUS_TERM, token)),
    ),
    sources.length > 1 && h('div', 'chips sources', sourceChips),
  ];
}

/** @param {string} q */
function bulkMenu(q) {
  const actions = /** @type {Action[]} */ (mayChange() ? Object.keys(ACTIONS) : []);
  return [
    h('p', {}, q ? t('All that match') : t('All events')),
    actions.map((action) => {
      const { label, icon } = ACTIONS[action];
      return button(`${t(label)}…`, icon, () => confirmBulk(action, q));
    }),
    downloadLink(t('Export as CSV'), withParams('export', { q, format: 'csv' })),
    downloadLink(t('Export as JSON Lines'), withParams('export', { q, format: 'jsonl' })),
  ];
}

/** @implements {View} */
export class Inbox {
  #search = searchBox(t('Search events'), t('Search bodies, or source: type: id: after:'), search);
  #menu = h('div', { class: 'menu', id: 'bulk', popover: true, onclick: () => this.#closeMenu() });
  #filters = h('nav', { class: 'filters', 'aria-label': t('Filters') });
  #chart = h('div');
  #news = h('div', { class: 'news', role: 'status' });
  #list = h('div', 'list');
  #pane = new EventPane();

  /** @type {Feed | undefined} */
  #feed;
  /** @type {Source[]} */
  #sources = [];
  /** @type {Hour[]} */
  #hours = [];
  /** @type {string | undefined} */
  #openId;
  #wantsNewcomers = false;
  #revision = '';

  element = h(
    'div',
    'inbox',
    h(
      'div',
      'mailbox',
      h(
        'header',
        {},
        h('h1', {}, t('Inbox')),
        this.#search.form,
        h('button', { class: 'button', popovertarget: 'bulk' }, t('Actions')),
        this.#menu,
        this.#filters,
        this.#chart,
      ),
      this.#news,
      this.#list,
    ),
    this.#pane.element,
  );

  /**
   * @param {Route} route
   * @param {AbortSignal} signal
   */
  async show({ parts: [id], params }, signal) {
    const q = params.get('q') ?? '';
    const cursor = params.get('cursor');
    const left = this.#openId;
    this.#openId = id;
    this.element.classList.toggle('reading', id !== undefined);
    if (id === undefined) this.#pane.clear();
    if (id !== left) this.#turnTo(id, left);
    await Promise.all([
      id !== undefined && this.#pane.show(id, withParams('#/', { q, cursor }), signal),
      this.#showList(q, cursor, signal),
    ]);
  }

  /**
   * Moves the mark and the focus at once, without waiting for the server.
   * @param {string | undefined} id
   * @param {string | undefined} left
   */
  #turnTo(id, left) {
    if (this.#feed) this.#drawList(this.#feed);
    const row = this.#list.querySelector(`[data-key="${Number(id ?? left)}"] a`);
    if (row instanceof HTMLElement && row.checkVisibility()) row.focus();
    else if (id !== undefined) this.#pane.element.focus();
  }

  /**
   * @param {string} q
   * @param {string?} cursor
   * @param {AbortSignal} signal
   */
  async #showList(q, cursor, signal) {
    const { revision } = status();
    const isSame = this.#feed?.q === q && this.#feed.cursor === cursor;
    if (isSame && revision === this.#revision && !this.#wantsNewcomers) return;
    const feed = isSame && this.#feed ? this.#feed : new Feed(q, cursor);
    if (this.#search.input.defaultValue !== q) {
      this.#search.input.defaultValue = q;
      this.#search.form.reset();
    }
    try {
      this.#list.ariaBusy = String(!isSame);
      await Promise.all([this.#showHeader(q, signal), this.#fetch(feed, isSame, signal)]);
      this.#feed = feed;
      this.#revision = revision;
      this.#drawList(feed);
      if (!isSame) this.#list.scrollTop = 0;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 400)) throw error;
      this.#feed = undefined;
      render(this.#news);
      render(this.#list, callout('bad', 'warning', h('p', { role: 'alert' }, error.message)));
    } finally {
      if (!signal.aborted) this.#list.ariaBusy = null;
    }
  }

  /**
   * @param {Feed} feed
   * @param {boolean} isLoaded
   * @param {AbortSignal} signal
   */
  async #fetch(feed, isLoaded, signal) {
    if (!isLoaded || this.#wantsNewcomers) {
      await feed.load(signal);
      this.#list.scrollTop = 0;
      this.#wantsNewcomers = false;
      return;
    }
    await feed.update(signal);
    const mayMove = feed.page.events.length === 0 || !this.#isBeingRead();
    if (feed.newcomers > 0 && mayMove) await feed.load(signal);
  }

  /** Rows stay where they are while there is any sign that someone is looking at them. */
  #isBeingRead() {
    return (
      this.#openId !== undefined ||
      this.#list.scrollTop > 0 ||
      this.#list.matches(':hover, :focus-within')
    );
  }

  /**
   * @param {string} q
   * @param {AbortSignal} signal
   */
  async #showHeader(q, signal) {
    this.#drawHeader(q); // at once, so that no click acts on the query before
    [{ sources: this.#sources }, { hours: this.#hours }] = await Promise.all([
      get('sources', {}, signal),
      get('activity', {}, signal),
    ]);
    this.#drawHeader(q);
  }

  /** @param {string} q */
  #drawHeader(q) {
    /** @type {(from: string, to: string) => void} */
    const pick = (from, to) => search(refine(q, TIME_TERM, `after:${from}`, `before:${to}`));
    render(this.#menu, bulkMenu(q));
    render(this.#filters, filters(q, this.#sources));
    render(this.#chart, this.#hours.length > 0 && chart(this.#hours, pick));
  }

  /** @param {Feed} feed */
  #drawList(feed) {
    const rows = eventRows(feed, this.#openId) || nothingFound(feed, this.#sources);
    render(this.#list, rows, pager(feed));

    const n = feed.newcomers;
    const count = n < PAGE_SIZE ? formatCount(n) : `${PAGE_SIZE}+`;
    const label = t('Show {count} new event|Show {count} new events', { n, count });
    const admit = () => {
      this.#wantsNewcomers = true;
      refresh();
    };
    const offer = n > 0 && button(label, 'up', admit, 'primary');
    if (offer) offer.dataset.key = 'offer'; // It keeps the focus while its count grows.
    render(this.#news, offer);
  }

  #closeMenu() {
    this.#menu.hidePopover();
  }
}
