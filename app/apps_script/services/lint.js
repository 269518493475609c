// Reads a project's text for what would fail when it runs. None of the project's code is run.
import { host } from './host.js';
import { findingAt, ownNames } from './lint_findings.js';
import { divide, Part, reachedFrom } from './lint_reach.js';
import { tokenize } from './lint_tokens.js';
import { ownTriggers, SCREEN_HOOKS } from './lint_triggers.js';
import { UNSUPPORTED_SERVICES } from './main.js';
import { scriptletsOf } from './template.js';

/**
 * @typedef {import('./lint_findings.js').Finding} Finding
 * @typedef {import('./link.js').File} File
 * @typedef {[isError: boolean, file: string, line: number, message: string]} Diagnostic
 */

// Google calls these for what a person changes.
const DATA_HOOKS = /^on(Edit|Change|FormSubmit)$/;
const MOST_NAMED = 8;

/** @param {string[]} items */
function listOf(items) {
  const more = items.length - MOST_NAMED;
  return items.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** @param {Finding[]} findings */
function needsOf(findings) {
  const firsts = findings.filter(
    ({ need }, i) => findings.findIndex((it) => it.need === need) === i,
  );
  return listOf(firsts.map(({ need, file, line }) => `${need} (${file}:${line})`));
}

/**
 * @param {File} manifest
 * @param {Set<string>} libraries
 * @returns {Diagnostic[]}
 */
function checkManifest([name, text], libraries) {
  /** @type {(word: string, message: string) => Diagnostic} */
  const warning = (word, message) => [false, name, text.split(word)[0].split('\n').length, message];
  /** @param {string} zone */
  const offsetsOf = (zone) =>
    [0, 6].map((month) => host.describeZone(zone, new Date(new Date().setMonth(month)))[0]).join();
  try {
    const { timeZone = host.timeZone(), dependencies } = JSON.parse(text);
    /** @type {{userSymbol: string}[]} */
    const wanted = dependencies?.libraries ?? [];
    const warnings = wanted
      .filter(({ userSymbol }) => !libraries.has(userSymbol))
      .map(({ userSymbol }) =>
        warning(`"${userSymbol}"`, `The library ${userSymbol} is missing from \`libraries\`.`),
      );
    if (offsetsOf(timeZone) === offsetsOf(host.timeZone())) return warnings;
    const message = `The project's time zone is ${timeZone}, but time_zone is ${host.timeZone()}.`;
    return [warning('"timeZone"', message), ...warnings];
  } catch (error) {
    return [warning('', `This file could not be compared with the configuration. ${error}`)];
  }
}

/**
 * An HTML file is used by its name. The page's own scripts are found in the file's text.
 * @param {File} file
 */
function partOfHtml([name, html]) {
  const part = new Part([`"${name}`, `"${name.replace(/\.html$/, '')}`]);
  const at = html.search(/<script\b/i);
  const line = html.slice(0, at).split('\n').length;
  const message = "A page's own scripts do not run, and nor does google.script.run.";
  if (at >= 0) part.findings.push({ file: name, line, need: 'scripts in a page', message });
  return part;
}

/**
 * @param {[name: string, parts: Set<Part>][]} entryPoints
 * @param {Part[]} parts all that there are
 * @param {string[]} functions the project's own
 * @param {ReturnType<typeof ownTriggers>} triggers
 */
function reportOn(entryPoints, parts, functions, triggers) {
  const verdicts = entryPoints.map(([name, reached]) => {
    const findings = parts.flatMap((part) => (reached.has(part) ? part.findings : []));
    return findings.length > 0 ? `${name} needs ${needsOf(findings)}.` : `${name} runs here.`;
  });
  const [live, dead] = [true, false].map((wanted) =>
    parts
      .filter((part) => entryPoints.some(([, reached]) => reached.has(part)) === wanted)
      .flatMap(({ findings }) => findings),
  );
  const needsGoogle = live.some(
    ({ need }) =>
      /formula/i.test(need) || [...UNSUPPORTED_SERVICES, 'GmailApp'].includes(need.split('.')[0]),
  );
  const isCalled = (/** @type {string} */ name) =>
    SCREEN_HOOKS.test(name) ||
    entryPoints.some(([entry]) => entry === name) ||
    parts.some(({ uses, names }) => names[0] !== name && (uses.has(name) || uses.has(`"${name}`)));
  const uncalled = functions.filter((it) => !isCalled(it));
  const hooks = [...new Set([...uncalled.filter((it) => DATA_HOOKS.test(it)), ...triggers.hooks])];
  const others = uncalled.filter((name) => !DATA_HOOKS.test(name));
  return [
    !entryPoints.some(([name]) => name === 'doPost') &&
      'No file defines doPost, so each event from the sources in `from` fails.',
    ...verdicts,
    ...triggers.advice,
    hooks.length > 0 && `Edits and form answers start no function here: ${hooks.join(', ')}.`,
    (needsGoogle || hooks.length > 0) &&
      'Only Google has some of these. To keep the script there, with ukebako in front, use a ' +
        'destination of kind "gas".',
    others.length > 0 &&
      `Nothing calls ${others.join(', ')}. Add those that have a trigger in Google's editor to ` +
        '`triggers`.',
    dead.length > 0 && `Not supported, but never reached: ${needsOf(dead)}.`,
  ].filter(Boolean);
}

/**
 * @param {File[]} scripts
 * @param {File[]} htmlFiles
 * @param {File[]} manifests one or none
 * @param {string[]} triggers the functions that the configuration names
 * @param {boolean} hasBookForEachId
 * @returns {[Diagnostic[], report: unknown[]]}
 */
export function lint(scripts, htmlFiles, manifests, triggers, hasBookForEachId) {
  const syntaxErrors = scripts.flatMap(([name, code]) => {
    const error = host.findSyntaxError(name, code);
    return error ? [/** @type {Diagnostic} */ ([true, name, ...error])] : [];
  });
  if (syntaxErrors.length > 0) return [syntaxErrors, []];

  const files = [
    ...scripts.map(([name, code, library]) => ({
      library,
      tokens: tokenize(code, name),
      root: new Part([library]),
    })),
    ...htmlFiles.map((file) => ({
      library: '',
      tokens: tokenize(scriptletsOf(file[1]), file[0]),
      root: partOfHtml(file),
    })),
  ];
  const libraries = new Set(files.map(({ library }) => library));
  const own = new Set([...libraries, ...files.flatMap(({ tokens }) => ownNames(tokens))]);
  const project = { own, hasBookForEachId, htmlFiles: htmlFiles.map(([name]) => name) };
  for (const { library, tokens, root } of files) {
    divide(tokens, root, library !== '', (i) => findingAt(tokens, i, project));
  }

  const ownFiles = files.filter(({ root }) => root.names[0] === '');
  const isDefined = (/** @type {string} */ name) =>
    ownFiles.some(({ tokens }) =>
      tokens.some((it) => it.text === name && (it.before === 'function' || it.after === '=')),
    );
  const roots = files.map(({ root }) => root);
  const functions = [
    ...new Set(ownFiles.flatMap(({ root }) => root.children.flatMap((it) => it.token?.text ?? []))),
  ];
  const made = ownTriggers(
    ownFiles.map(({ tokens }) => tokens),
    roots,
    functions,
    triggers,
  );
  /** @type {[string, Set<Part>][]} */
  const entryPoints = [...new Set(['doPost', 'doGet', ...triggers, ...made.timed, ...made.setUps])]
    .filter(isDefined)
    .map((it) => [it, reachedFrom(roots, it)]);
  const parts = roots.flatMap((root) => root.all());

  const required = triggers.length + made.timed.length > 0 ? triggers : ['doPost'];
  const findings = parts
    .filter((part) => entryPoints.some(([, reached]) => reached.has(part)))
    .flatMap((part) => part.findings);
  const distinct = new Map(findings.map((it) => [`${it.file}:${it.line}:${it.message}`, it]));
  /** @type {Diagnostic[]} */
  const diagnostics = manifests.flatMap((manifest) => checkManifest(manifest, libraries));
  for (const name of required.filter((it) => !isDefined(it))) {
    diagnostics.push([true, scripts[0][0], 1, `No file of the script defines ${name}(e).`]);
  }
  for (const { file, line, message } of distinct.values())
    diagnostics.push([false, file, line, message]);

  return [diagnostics, reportOn(entryPoints, parts, functions, made)];
}
