// English and Japanese. The English text is the key, and the type check refuses one that has no
// translation.
import { JAPANESE } from './japanese.js';

/** @typedef {keyof typeof JAPANESE} Phrase */

const preferred = navigator.languages.find((tag) => /^(en|ja)\b/.test(tag)) ?? 'en';
let current = localStorage.getItem('ukebako.language') ?? preferred.slice(0, 2);

export const language = () => current;

/** The browser's own variety of the language, such as en-GB, which decides how dates read. */
export const locale = () => (preferred.startsWith(current) ? preferred : current);

export function switchLanguage() {
  current = current === 'ja' ? 'en' : 'ja';
  localStorage.setItem('ukebako.language', current);
}

/**
 * Fills in each `{name}`. English has a singular and a plural around `|`, chosen by `{n}`.
 * @param {Phrase} phrase
 * @param {Record<string, string | number>} [values]
 */
export function t(phrase, values = {}) {
  const [one, many = one] = (current === 'ja' ? JAPANESE[phrase] : phrase).split('|');
  return (values.n === 1 ? one : many).replace(/\{(\w+)\}/g, (_, name) =>
    values[name].toLocaleString(locale()),
  );
}

/**
 * The server speaks English, in more detail than a code can tell. Other readers get the phrase for
 * its code first.
 * @param {Phrase | undefined} phrase
 * @param {string} sentence
 */
export const translated = (phrase, sentence) =>
  phrase && current !== 'en' ? `${t(phrase)} ${sentence}` : sentence;
