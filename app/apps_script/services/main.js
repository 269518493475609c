// The start and the end of a run: the globals, the call of a function and its output.
import { triggerEvent, webEvent, withOrigin } from './event.js';
import { load } from './host.js';
import { DEFINE_LIBRARY, defineGlobal, defineLibrary } from './libraries.js';
import { installPolyfills } from './polyfills.js';

/** The file that exports each global. */
export const SERVICES = {
  SpreadsheetApp: 'spreadsheet.js',
  ContentService: 'content.js',
  HtmlService: 'html.js',
  UrlFetchApp: 'fetch.js',
  PropertiesService: 'properties.js',
  CacheService: 'cache.js',
  LockService: 'lock.js',
  MailApp: 'mail.js',
  GmailApp: 'mail.js',
  ScriptApp: 'script_app.js',
  Utilities: 'utilities.js',
  Session: 'utilities.js',
  MimeType: 'blob.js',
  Intl: 'intl.js',
  Logger: 'log.js',
  console: 'log.js',
};

export const UNSUPPORTED_SERVICES = `Browser CalendarApp CardService Charts ConferenceDataService
ContactsApp DataStudioApp DocumentApp DriveApp FormApp GroupsApp Jdbc LanguageApp
LinearOptimizationService Maps SitesApp SlidesApp XmlService AdminDirectory BigQuery
Calendar Chat Docs Drive Gmail People Sheets Slides Tasks YouTube`
  .replaceAll('\n', ' ')
  .split(' ');

// Left out by QuickJS, where they would read as undefined.
export const LEGACY_REGEXP_PROPERTIES =
  '$1 $2 $3 $4 $5 $6 $7 $8 $9 $& lastMatch leftContext rightContext'.split(' ');

/** @param {string} name */
const unsupportedService = (name) => load('stubs.js').unsupportedService(name);

export function prepare() {
  for (const [name, file] of Object.entries(SERVICES)) {
    let /** @type {unknown} */ service;
    defineGlobal(name, () => (service ??= load(file)[name]));
  }
  for (const name of UNSUPPORTED_SERVICES) defineGlobal(name, () => unsupportedService(name));
  Object.defineProperty(globalThis, Symbol.for(DEFINE_LIBRARY), { value: defineLibrary });
  installPolyfills();
  for (const name of LEGACY_REGEXP_PROPERTIES) {
    Object.defineProperty(RegExp, name, { get: () => unsupportedService('RegExp')[name] });
  }
}

/** @param {unknown} files */
export const link = (files) => load('link.js').link(files);

/** @param {unknown[]} project */
export const lint = (...project) => load('lint.js').lint(...project);

/** @param {string} name */
export function findFunction(name) {
  if (!/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name)) return false;
  // Through eval, since a `const doPost` is no property of the global object.
  const found = (0, eval)(`typeof ${name} === 'function' && ${name}`);
  // Unlike the script's globals, the language's own are not enumerable.
  const isBuiltIn =
    found &&
    found === Reflect.get(globalThis, name) &&
    !Object.prototype.propertyIsEnumerable.call(globalThis, name) &&
    Function.prototype.toString.call(found).includes('[native code]');
  return !isBuiltIn && found;
}

/**
 * Resolves to null if there is no such function, to [] if it returns nothing, and otherwise to the
 * content type and the content.
 * @param {'doGet' | 'doPost'} name
 * @param {import('./event.js').Origin} origin
 * @param {import('./event.js').WebRequest} request
 */
export async function handle(name, origin, request) {
  const handler = findFunction(name);
  if (!handler) return null;
  const output = await handler(withOrigin(webEvent(name, request), origin));
  return output == null ? [] : load('content.js').replyOf(output);
}

/**
 * Calls a function for a trigger or, with no argument, as Run does in Google's editor. Resolves to
 * null if there is no such function, and otherwise to [].
 * @param {string} name
 * @param {import('./event.js').Origin} origin
 * @param {[uid: string, due: Date]} [firing]
 */
export async function callFunction(name, origin, firing) {
  const called = findFunction(name);
  if (!called) return null;
  await (firing ? called(withOrigin(triggerEvent(...firing), origin)) : called());
  return [];
}
