// Keyboard shortcuts, and the help that lists them. None of them changes anything.
import { h } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { seesEvents } from '../lib/live.js';
import { openDialog } from './feedback.js';
import { places } from './places.js';

/** @import { Content } from '../lib/dom.js' */
/** @import { Phrase } from '../lib/i18n.js' */

/** @type {[string, Phrase][]} */
const EVENT_SHORTCUTS = [
  ['j', 'Next'],
  ['k', 'Previous'],
  ['Enter', 'Open'],
  ['Esc', 'Back to the list'],
];

/** @type {[string, Phrase][]} */
const SHORTCUTS = [
  ['/', 'Search'],
  ['?', 'This help'],
];

/** @type {[string, Phrase][]} */
const TERMS = [
  ['invoice "two words"', 'Words in the body'],
  ['source:github type:push* -type:ping', 'Source and type'],
  ['status:failed is:quarantined', 'State'],
  ['id:evt_123 entity:D-42', "The sender's id, and the entity"],
  ['after:2026-09-24 before:2h', 'Time of arrival'],
  ['number:135 message:msg_…', "The event's number, and a message id"],
  ['destination:app waiting:app failed:app', 'Any, a waiting or a failed delivery there'],
  ['field:/data/customer=cus_1', 'A value in the body'],
];

export function showHelp() {
  /**
   * @param {Content} what
   * @param {Phrase} phrase
   */
  const entry = (what, phrase) => h('div', {}, h('dt', {}, what), h('dd', {}, t(phrase)));
  const kbd = (/** @type {string} */ key) => h('kbd', {}, key);
  const shortcuts = [...(seesEvents() ? EVENT_SHORTCUTS : []), ...SHORTCUTS];
  const keys = shortcuts.map(([key, phrase]) => entry(kbd(key), phrase));
  const jumps = Object.values(places()).map(({ key, title }) => entry(['g', key].map(kbd), title));
  const terms = TERMS.map(([text, phrase]) => entry(h('code', {}, text), phrase));
  openDialog(t('Keys and search'), [
    h('div', 'legends', h('dl', 'legend', keys), h('dl', 'legend', jumps)),
    seesEvents() && h('dl', 'legend terms', terms),
  ]);
}

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/**
 * Moves the focus to the next row or card. While an event is open, it opens the next one.
 * @param {1 | -1} direction
 */
function step(direction) {
  const stops = all('[data-stop]');
  const isReading = all('.reading').length > 0;
  const here = stops.findIndex((stop) =>
    isReading
      ? stop.getAttribute('href')?.split('?')[0] === location.hash.split('?')[0]
      : stop.contains(document.activeElement),
  );
  const next = stops[here < 0 ? 0 : here + direction];
  if (isReading) next?.click();
  else next?.focus();
}

function focusSearch() {
  const [input] = all('.search input');
  if (!(input instanceof HTMLInputElement)) return;
  input.focus();
  input.select();
}

/** @type {Record<string, () => void>} */
const COMMANDS = {
  j: () => step(1),
  k: () => step(-1),
  Escape: () => all('.reading [data-back]')[0]?.click(),
  '/': focusSearch,
  '?': showHelp,
};

let previousKey = '';

/** @param {KeyboardEvent} event */
export function onKeyDown(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (all('dialog[open], :popover-open').length > 0) return;
  if (target.matches('input, textarea, select')) {
    if (event.key !== 'Escape' || !target.closest('.search')) return;
    event.preventDefault(); // It would empty the box.
    target.blur();
    return;
  }
  const place =
    previousKey === 'g' && Object.values(places()).find(({ key }) => key === event.key);
  const command = place ? () => location.assign(place.href) : COMMANDS[event.key];
  previousKey = event.key;
  if (!command) return;
  event.preventDefault();
  command();
}
