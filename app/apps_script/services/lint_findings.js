// Finds, at a token, what would not work here as it does at Google. For lint.js.
import { load } from './host.js';
import { isName, itemsOf, valueOf } from './lint_tokens.js';
import { LEGACY_REGEXP_PROPERTIES, SERVICES, UNSUPPORTED_SERVICES } from './main.js';
import { hintFor, isUnsupportedMethod } from './stubs.js';

/**
 * @typedef {import('./lint_tokens.js').Token} Token
 * @typedef {{file: string, line: number, need: string, message: string}} Finding
 * @typedef {[need: string, message: string] | undefined} Lack
 * @typedef {object} Project
 * @property {Set<string>} own the names that it may define
 * @property {string[]} htmlFiles
 * @property {boolean} hasBookForEachId
 */

const FORMULA = /^=(?:[A-Za-z][\w.]+\(|\(?\$?[A-Z]{1,3}(?:\$?\d|[$:]|$)|[^\s!=]+![$A-Z])/;
const KEYWORD = new RegExp(
  '^(?:async|await|case|catch|delete|do|else|for|function|if|import|in|instanceof|new|of|return|' +
    'super|switch|this|throw|typeof|void|while|with|yield)$',
);

/**
 * The names that some tokens may define: they give them a value, or pass them around.
 * @param {Token[]} tokens
 */
export function ownNames(tokens) {
  const own = tokens.filter(({ text, before, after }, i) => {
    if (after === '=' || /^(function|class|var|let|const)$/.test(before)) return true;
    if (after === '(') return before !== '.' && tokens[tokens[i + 1].end].after === '{';
    if (before === '.' || before === 'new' || after === '.') return false;
    return !UNSUPPORTED_SERVICES.includes(text) && !Object.hasOwn(SERVICES, text);
  });
  return own.map(({ text }) => text);
}

/** @type {(name: string, hint: string) => Lack} */
const lacking = (name, hint) => [name, `${name} is not supported. ${hint}`.trim()];

/**
 * @param {Token} token
 * @param {string | undefined} member the name after its dot
 * @param {Project} project
 * @returns {Lack}
 */
function lackOfGlobal({ text, after }, member, project) {
  const name = member ? `${text}.${member}` : text;
  const isLegacy = LEGACY_REGEXP_PROPERTIES.some((key) => name === `RegExp.${key}`);
  if (UNSUPPORTED_SERVICES.includes(text) || isLegacy) return lacking(name, hintFor(text));
  if (name === 'SpreadsheetApp.create' && !project.hasBookForEachId) {
    return [name, `${name} works only if the destination has books = "each".`];
  }
  if (Object.hasOwn(SERVICES, text)) {
    const service = load(SERVICES[/** @type {keyof SERVICES} */ (text)])[text];
    if (!member || Object.hasOwn(service, member)) return undefined;
    const works = service[member] !== undefined && !isUnsupportedMethod(member, text);
    return works ? undefined : lacking(name, hintFor(member) || hintFor(text));
  }
  const mustBeGlobal = /^[A-Z]\w*$/.test(text) || (after === '(' && !KEYWORD.test(text));
  if (!mustBeGlobal || text in globalThis) return undefined;
  return [text, `${text} is not defined. Is it missing from \`files\` or \`libraries\`?`];
}

/**
 * Tries out a call that takes a locale and options. One name may serve both dates and numbers.
 * @param {string} method
 * @param {any[]} values its arguments, as far as they are known
 * @returns {Lack}
 */
function lackOfLocale(method, values) {
  const [locale, given] = method === 'localeCompare' ? values.slice(1) : values;
  const options = given?.style === 'currency' ? { currency: 'USD', ...given } : given;
  const { compare, dateAndTime, dateOnly, timeOnly, number } = load('locale.js');
  const [date, amount] = [
    () => dateAndTime(new Date(), locale, options),
    () => number(1, locale, options),
  ];
  const isForNumbers = Object.keys(options ?? {}).some((key) =>
    /^(style|notation)$|Digits$/.test(key),
  );
  /** @type {Record<string, (() => unknown)[]>} */
  const trials = {
    toLocaleString: isForNumbers ? [amount] : [amount, date],
    toLocaleDateString: [() => dateOnly(new Date(), locale, options)],
    toLocaleTimeString: [() => timeOnly(new Date(), locale, options)],
    localeCompare: [() => compare('', '', locale, options)],
    DateTimeFormat: [date],
    NumberFormat: [amount],
  };
  let message = '';
  for (const trial of trials[method]) {
    try {
      trial();
      return undefined;
    } catch (error) {
      message = /** @type {Error} */ (error).message.replace(' by ukebako', '');
    }
  }
  return [message.replace(/^The (.*?) is not .*/, 'the $1'), message];
}

/**
 * @param {Token[]} tokens
 * @param {number} i of the method's name
 * @param {Project} project
 * @returns {Lack}
 */
function lackOfCall(tokens, i, project) {
  const { text } = tokens[i];
  const values = () => itemsOf(tokens, i + 1).map((item) => valueOf(tokens, item));
  if (/^(toLocale(Date|Time)?String|localeCompare|(DateTime|Number)Format)$/.test(text)) {
    return lackOfLocale(text, values());
  }
  if (/^create(HtmlOutput|Template)FromFile$/.test(text)) {
    const file = values()[0]?.replace?.(/(\.html)?$/, '.html');
    if (!file || project.htmlFiles.includes(file)) return undefined;
    return [file, `${file} is not found. Put it beside the script's files.`];
  }
  if (text === 'newTrigger') {
    const [name] = values();
    if (typeof name !== 'string' || project.own.has(name)) return undefined;
    return [`a function ${name}`, `No file defines ${name}, so its trigger cannot be made.`];
  }
  // Names of one word, such as `copy`, are too common to tell.
  const isDistinctive = /[A-Z]/.test(text) && !project.own.has(text);
  const isOfService = Object.hasOwn(SERVICES, tokens[i - 2]?.text);
  if (!isDistinctive || isOfService || !isUnsupportedMethod(text)) return undefined;
  return [text, `The method ${text} is not supported. ${hintFor(text)}`.trim()];
}

/**
 * @param {Token[]} tokens
 * @param {number} i
 * @param {Project} project
 * @returns {Finding | undefined}
 */
export function findingAt(tokens, i, project) {
  const { text, literal, file, line, before, after } = tokens[i];
  /** @type {Lack} */
  let lack;
  if (FORMULA.test(literal ?? '')) {
    lack = ['formulas', 'This looks like a formula. Local sheets store it as text.'];
  } else if (before === '.') {
    if (after === '(') lack = lackOfCall(tokens, i, project);
  } else if (isName(text) && !project.own.has(text)) {
    lack = lackOfGlobal(tokens[i], after === '.' ? tokens[i + 2]?.text : undefined, project);
  }
  return lack && { file, line, need: lack[0], message: lack[1] };
}
