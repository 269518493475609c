// Numbers as Intl.NumberFormat writes them in English and Japanese.
import { unsupported } from './bridge.js';
import { digitsOf, withGrouping } from './decimal.js';
import { findLocale } from './locale.js';

const SHARED_SYMBOLS = { EUR: '€', GBP: '£', KRW: '₩', INR: '₹', AUD: 'A$', CAD: 'CA$' };

/** @type {Record<string, Record<string, string>>} The symbols of currencies. */
const LOCALES = {
  'en-us': { ...SHARED_SYMBOLS, USD: '$', JPY: '¥' },
  'en-gb': { ...SHARED_SYMBOLS, USD: 'US$', JPY: 'JP¥' },
  'ja-jp': { ...SHARED_SYMBOLS, USD: '$', JPY: '￥' },
};

/**
 * @param {unknown} locales
 * @param {import('./locale.js').Options} options
 * @returns {(value: number | bigint) => string}
 */
export function numberFormatter(locales, options = {}) {
  const symbols = findLocale(LOCALES, locales, 'Numbers can be in en-US, en-GB or ja-JP.');
  const {
    style = 'decimal',
    currency,
    useGrouping = true,
    minimumIntegerDigits = 1,
    minimumFractionDigits,
    maximumFractionDigits,
    ...others
  } = options;
  for (const option of Object.keys(others)) unsupported(`The number option ${option}`);

  let [prefix, usualLeast, usualMost] = ['', 0, style === 'percent' ? 0 : 3];
  if (style === 'currency') {
    const code = String(currency).toUpperCase();
    prefix = symbols[code] ?? unsupported(`The currency ${currency}`);
    usualLeast = usualMost = code === 'JPY' || code === 'KRW' ? 0 : 2;
  } else if (style !== 'decimal' && style !== 'percent') {
    unsupported(`The number style ${style}`);
  }
  const least = Number(
    minimumFractionDigits ?? Math.min(usualLeast, maximumFractionDigits ?? usualLeast),
  );
  const most = Number(maximumFractionDigits ?? Math.max(least, usualMost));
  if (!(least >= 0 && least <= most && most <= 100)) {
    throw new RangeError('maximumFractionDigits value is out of range.');
  }

  /** @param {number | bigint} value */
  const unsigned = (value) => {
    if (Number.isNaN(value)) return 'NaN';
    if (value === Infinity || value === -Infinity) return '∞';
    const [digits, fraction] = digitsOf(value, least, most, style === 'percent' ? 2 : 0);
    const whole = digits.padStart(minimumIntegerDigits, '0');
    return (useGrouping ? withGrouping(whole) : whole) + (fraction && `.${fraction}`);
  };
  return (given) => {
    const value = typeof given === 'bigint' ? given : Number(given);
    const sign = value < 0 || Object.is(value, -0) ? '-' : '';
    return sign + prefix + unsigned(value) + (style === 'percent' ? '%' : '');
  };
}
