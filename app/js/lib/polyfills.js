// Corrects what QuickJS leaves out or gets wrong in dates, numbers and text.
import { load } from './bridge.js';

/**
 * QuickJS's own versions would ignore the locale and the options that they are given.
 * @param {any} prototype
 * @param {string} method
 * @param {string} replacement in locale.js
 */
function replaceLocaleMethod(prototype, method, replacement) {
  prototype[method] = function (/** @type {unknown[]} */ ...values) {
    return load('locale.js')[replacement](this, ...values);
  };
}

export function installPolyfills() {
  replaceLocaleMethod(Date.prototype, 'toLocaleString', 'dateAndTime');
  replaceLocaleMethod(Date.prototype, 'toLocaleDateString', 'dateOnly');
  replaceLocaleMethod(Date.prototype, 'toLocaleTimeString', 'timeOnly');
  replaceLocaleMethod(Number.prototype, 'toLocaleString', 'number');
  replaceLocaleMethod(BigInt.prototype, 'toLocaleString', 'number');
  replaceLocaleMethod(String.prototype, 'localeCompare', 'compare');

  /** @param {number} month */
  const offsetIn = (month) => new Date(new Date().setUTCMonth(month)).getTimezoneOffset();
  if (offsetIn(0) !== offsetIn(6)) load('daylight_saving.js').patchDate();
}
