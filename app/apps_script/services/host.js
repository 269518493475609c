// The host functions on which the services are built, and what all services share.
import { host as anyHost, load, unsupported } from './bridge.js';

/**
 * @typedef {string | number | boolean | Date} Cell
 * @typedef {'value' | 'display' | 'entry'} View An entry, written back, gives the same cell.
 * @typedef {[string, string]} Pair
 *
 * @typedef {object} Host
 * @property {() => string} defaultBook
 * @property {(id: string) => string | null} bookOfId Null if the id has no book of its own.
 * @property {() => boolean} hasBookForEachId
 * @property {() => string | null} locale
 * @property {() => string} webAppUrl
 * @property {() => string} adminUrl
 * @property {(name: string) => string | null} htmlFile
 * @property {(book: string) => number[]} listSheets Handles, in the order of the tabs.
 * @property {(book: string, name: string) => number | null} findSheet
 * @property {(book: string, name: string) => number} addSheet
 * @property {(book: string, sheet: number, name: string) => void} renameSheet
 * @property {(book: string, sheet: number, to: number | null) => void} moveSheet Null deletes it.
 * @property {(sheet: number) => string} sheetName
 * @property {(sheet: number) => number} lastRow
 * @property {(sheet: number) => number} lastColumn
 * @property {(sheet: number, row: number, column: number, height: number, width: number,
 *   view: View) => Cell[][]} readCells At most 100,000 at a time.
 * @property {(sheet: number, row: number, column: number, cells: Cell[][]) => void} writeCells
 * @property {(sheet: number, row: number, count: number) => void} spliceRows Below 0 deletes.
 * @property {(sheet: number, row: number, order: number[]) => void} reorderIdentities After a sort.
 * @property {(sheet: number) => [number | null, string]} getLayout Frozen rows, number formats.
 * @property {(sheet: number, frozenRows: number | null, formats: string) => void} setLayout
 * @property {(text: string) => [string, number, number, number, number]} parseA1 See a1.h.
 * @property {(scope: string, key: string) => string | null} getValue
 * @property {(scope: string, key: string, value: string | null, seconds?: number) => void} setValue
 * @property {(scope: string) => string[]} listKeys
 * @property {(secret: boolean) => Pair[]} configuredProperties
 * @property {(milliseconds: number) => boolean} hold
 * @property {() => Pair[]} listTriggers Their ids and functions.
 * @property {(name: string, when: Date | string, every: number, zone: string) => string} addTrigger
 *   Gives its id. See model/trigger.h.
 * @property {(id: string) => void} removeTrigger
 * @property {(method: string, url: string, headers: Pair[], body: ArrayBuffer, follow: boolean,
 *   seconds: number) => [number, Pair[], ArrayBuffer, string]} fetch The last is the origin.
 * @property {(message: string) => void} sendMail
 * @property {() => string} localMailAddress
 * @property {(text: string, charset: string | null) => ArrayBuffer} encode Null is UTF-8.
 * @property {(bytes: ArrayBuffer, charset: string | null) => string} decode
 * @property {(hash: string, bytes: ArrayBuffer) => ArrayBuffer} digest
 * @property {(hash: string, key: ArrayBuffer, bytes: ArrayBuffer) => ArrayBuffer} hmac
 * @property {(hash: string, pem: ArrayBuffer, bytes: ArrayBuffer) => ArrayBuffer} signRsa
 * @property {(bytes: ArrayBuffer) => string} toBase64
 * @property {(text: string) => ArrayBuffer} fromBase64
 * @property {(text: string, separator: string) => string[][]} parseCsv
 * @property {() => string} uuid
 * @property {(milliseconds: number) => void} sleep
 * @property {(text: string) => string} redactSecrets
 */

export const host = /** @type {Host & import('./bridge.js').Builtins} */ (anyHost);
export { load, unsupported };

/**
 * Gives an object, or a class's prototype, the methods of stubs.js: those that only format, and
 * those that throw because they are not supported.
 * @template {object} T
 * @param {string} type
 * @param {T} object
 * @returns {T}
 */
export function withStubs(type, object) {
  /** @type {ProxyHandler<object>} */
  const stubs = {
    get(target, key, self) {
      // Every `await` asks for `then`, which must not cost each run the loading of stubs.js.
      if (key in target || key === 'then') return Reflect.get(target, key, self);
      return load('stubs.js').stubFor(type, key);
    },
  };
  return Object.setPrototypeOf(object, new Proxy({ toString: () => type }, stubs));
}

/** @param {string} names separated by spaces */
export function enumOf(names) {
  return Object.fromEntries(names.split(' ').map((name) => [name, name]));
}
