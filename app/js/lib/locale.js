// toLocaleString and its kin, for a few locales. QuickJS has no Intl, and what cannot be done as
// asked throws.
import { load, unsupported } from './bridge.js';

/** @typedef {Record<string, any>} Options */

/**
 * The entry of a table for the locale that a script has asked for.
 * @template T
 * @param {Record<string, T>} table by tags in lower case, en-us among them
 * @param {unknown} locales a tag, a list of them, or nothing
 * @param {string} hint
 */
export function findLocale(table, locales, hint) {
  const [tag = 'default'] = [locales].flat();
  const wanted = tag === 'default' ? 'en-' : `${tag}-`.toLowerCase();
  const found = Object.keys(table).find((name) => `${name}-`.startsWith(wanted));
  return found ? table[found] : unsupported(`The locale ${tag}`, hint);
}

/** @param {import('./locale_dates.js').Parts} parts */
function dateMethod(parts) {
  return (/** @type {Date} */ date, /** @type {unknown[]} */ ...how) =>
    load('locale_dates.js').dateFormatter(parts, ...how)(date);
}

export const dateAndTime = dateMethod('both');
export const dateOnly = dateMethod('date');
export const timeOnly = dateMethod('time');

/** @type {(value: number | bigint, ...how: unknown[]) => string} */
export const number = (value, ...how) => load('locale_numbers.js').numberFormatter(...how)(value);

/**
 * Letters count first, then their accents, then their case. No language's own rules apply.
 * @param {string} text
 * @param {unknown} other
 * @param {string} [_tag]
 * @param {Record<string, any>} options
 */
export function compare(text, other, _tag, options = {}) {
  for (const option of Object.keys(options)) unsupported(`The comparison option ${option}`);
  const [a, b] = [text, other].map((each) => String(each).normalize('NFD'));
  const [lowerA, lowerB] = [a.toLowerCase(), b.toLowerCase()];
  /** @type {(x: string, y: string) => number} */
  const order = (x, y) => Number(x > y) - Number(x < y);
  const bare = (/** @type {string} */ each) => each.replace(/\p{Mark}/gu, '');
  return order(bare(lowerA), bare(lowerB)) || order(lowerA, lowerB) || order(b, a);
}
