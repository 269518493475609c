// Which functions a project's own triggers call, and which functions make those. For lint.js.
import { reachedFrom } from './lint_reach.js';
import { itemsOf, valueOf } from './lint_tokens.js';

/**
 * @typedef {import('./lint_reach.js').Part} Part
 * @typedef {import('./lint_tokens.js').Token} Token
 */

/** Google calls these to set up the screen. */
export const SCREEN_HOOKS = /^on(Open|Install|SelectionChange)$/;

/**
 * The calls of newTrigger. A name is missing where it is computed.
 * @param {Token[]} tokens
 * @returns {{name?: string, kind: 'time' | 'screen' | 'data'}[]}
 */
function triggerCalls(tokens) {
  /** @type {(method: number) => number} The index of the next method in a chain of calls. */
  const next = (method) => tokens[method + 1]?.end + 2;
  return tokens
    .filter(({ text, before, after }) => text === 'newTrigger' && before === '.' && after === '(')
    .map(({ end }) => {
      const [name] = itemsOf(tokens, end + 1).map((item) => valueOf(tokens, item));
      const hook = tokens[next(next(end))]?.text === 'onOpen' ? 'screen' : 'data';
      return { name, kind: /^for[A-Z]/.test(tokens[next(end)]?.text) ? hook : 'time' };
    });
}

/**
 * @param {Set<Part>} parts
 * @param {string} use as in a part's `uses`
 */
const hasUse = (parts, use) => [...parts].some(({ uses }) => uses.has(use));

/**
 * @param {Token[][]} files the project's own
 * @param {Part[]} roots
 * @param {string[]} functions the project's own
 * @param {string[]} configured the functions that the configuration names
 */
export function ownTriggers(files, roots, functions, configured) {
  const calls = files.flatMap(triggerCalls);
  /** @param {string} kind */
  const namesOf = (kind) => calls.flatMap((it) => (it.kind === kind && it.name ? [it.name] : []));
  const hooks = namesOf('data');
  const timed = new Set(namesOf('time'));
  const timedCalls = calls.filter(({ kind }) => kind === 'time');
  if (timedCalls.length === 0) return { timed: [], hooks, setUps: [], advice: [] };

  // At Google, a menu or onOpen often calls the set-up function. Here only a person can.
  const parts = roots.flatMap((root) => root.all());
  const callers = parts.filter(({ names }) => !SCREEN_HOOKS.test(names[0]));
  const uncalled = functions.filter(
    (name) =>
      !SCREEN_HOOKS.test(name) && !callers.some((it) => it.names[0] !== name && it.uses.has(name)),
  );
  const starts = ['doPost', 'doGet', ...configured];
  /** What each reaches, for the outermost functions that make timed triggers. */
  const makers = new Map(
    [...new Set([...starts, ...uncalled, ...timed])]
      .map((name) => /** @type {const} */ ([name, reachedFrom(roots, name)]))
      .filter(([, reached]) => hasUse(reached, '.timeBased')),
  );
  /** @param {string} name */
  const makersOf = (name) =>
    [...makers].flatMap(([it, reached]) => (hasUse(reached, `"${name}`) ? [it] : []));
  // A computed name most likely comes from a string, as in a call of a helper.
  if (timedCalls.some(({ name }) => name === undefined)) {
    for (const name of functions) {
      if (!hooks.includes(name) && makersOf(name).some((it) => it !== name)) timed.add(name);
    }
  }
  const setUps = [...makers.keys()].filter((it) => !starts.includes(it) && !timed.has(it));

  /** @param {string} name */
  const adviceOn = (name) => {
    const others = makersOf(name).filter((it) => it !== name);
    if (configured.includes(name)) {
      const setUp = others.find((it) => setUps.includes(it));
      return setUp ? [`${name} is in \`triggers\`, and ${setUp} would give it a second one.`] : [];
    }
    if (others.length > 0 || starts.includes(name) || !functions.includes(name)) return [];
    return [`Nothing makes the first trigger of ${name}. Make it with \`ukebako run\`.`];
  };
  const advice = [
    ...setUps.map(
      (name) =>
        `${name} makes triggers. Call it once with \`ukebako run\`, or add it to \`triggers\` if ` +
        "it has one in Google's editor.",
    ),
    ...[...timed].flatMap(adviceOn),
  ];
  return { timed: [...timed], hooks, setUps, advice };
}
