// What surrounds every view: the navigation, the preferences and the standing problems.
import { send } from '../lib/api.js';
import { h, render } from '../lib/dom.js';
import { formatCount } from '../lib/format.js';
import { language, switchLanguage, t } from '../lib/i18n.js';
import { mayEditSheets, status } from '../lib/live.js';
import { toasts } from './feedback.js';
import { icon } from './icons.js';
import { jobTray } from './jobs.js';
import { showHelp } from './keys.js';
import { places } from './places.js';
import { button, callout } from './widgets.js';

/** @import { Phrase } from '../lib/i18n.js' */
/** @import { Problem } from '../lib/types.js' */
/** @import { Tone } from './widgets.js' */

/** @type {Record<string, [Tone, Phrase]>} */
const PROBLEMS = {
  reload_failed: ['bad', 'The reload failed, so the old configuration is still in force.'],
  restart_needed: ['warn', 'A change needs a restart.'],
  storage_fault: ['bad', 'Events cannot be stored.'],
  storage_low: ['bad', 'The disk is nearly full.'],
  fallback_in_use: ['bad', 'The configuration has errors, so its fallback copy is in use.'],
  destination_faulty: ['bad', 'A destination cannot use one of its files or secrets.'],
  clock_jumped: ['warn', 'The clock jumped forward.'],
  orphaned_source: ['warn', 'A source has left the configuration.'],
  orphaned_destination: ['warn', 'A destination has left the configuration.'],
};

const root = document.documentElement;
root.dataset.theme = localStorage.getItem('ukebako.theme') ?? '';

// Switching back to the system's own theme follows the system again.
function switchTheme() {
  const opposite = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
  root.dataset.theme = root.dataset.theme === opposite ? '' : opposite;
  localStorage.setItem('ukebako.theme', root.dataset.theme);
}

export const brand = () =>
  h('span', 'brand', h('img', { src: 'icon.svg', alt: '', width: 26, height: 26 }), 'ukebako');

/** @param {() => void} restart */
export function preferences(restart) {
  const translate = () => {
    switchLanguage();
    restart();
  };
  return [
    button(language() === 'ja' ? 'English' : '日本語', 'globe', translate, 'quiet'),
    button(t('Light or dark'), 'contrast', switchTheme, 'quiet'),
  ];
}

/** @param {Problem} problem */
const lookOf = ({ code }) => PROBLEMS[code] ?? ['warn', 'Something needs your attention.'];

/**
 * One line that names the gravest, and opens to show them all.
 * @param {Problem[]} problems
 */
function problemFold(problems) {
  if (problems.length === 0) return null;
  const looks = problems.map(lookOf);
  const [tone, phrase] = looks.find(([tone]) => tone === 'bad') ?? looks[0];
  const more = problems.length > 1 && t('and {n} more', { n: problems.length - 1 });
  const summary = h('summary', {}, h('strong', {}, t(phrase)), more && h('span', 'muted', more));
  const items = problems.map(({ message }, index) =>
    h('li', {}, more && h('strong', {}, t(looks[index][1])), h('p', 'lines', message)),
  );
  const fold = callout(tone, 'warning', h('details', {}, summary, h('ul', 'stack', items)));
  fold.dataset.key = 'fold';
  return fold;
}

/** @param {string} view */
const navigation = (view) =>
  Object.entries(places()).map(([name, place]) => {
    const count = place.count?.(status()) ?? 0;
    const props = { href: place.href, 'aria-current': name === view && 'page' };
    const tally =
      place.counted &&
      count > 0 &&
      h('span', { class: 'count', title: t(place.counted) }, formatCount(count));
    return h('a', props, icon(place.icon), h('span', {}, t(place.title)), tally);
  });

export class Shell {
  #nav = h('nav', { 'aria-label': t('Views') });
  #problems = h('div', { class: 'problems', role: 'alert' });
  stage = h('div', 'stage');
  main = h('main', { tabindex: -1 }, this.#problems, this.stage, jobTray, toasts);

  /** @param {() => void} restart */
  constructor(restart) {
    const signOut = () => send('DELETE', 'session').then(restart);
    const sidebar = h(
      'header',
      'sidebar',
      button(t('Skip to the content'), null, () => this.main.focus(), 'skip'),
      h('div', 'masthead', brand(), !mayEditSheets() && h('span', 'tag', t('Read only'))),
      this.#nav,
      h(
        'div',
        'settings',
        preferences(restart),
        button(t('Keys and search'), 'keyboard', showHelp, 'quiet'),
        button(t('Sign out'), 'leave', signOut, 'quiet'),
        h('small', {}, t('Signed in as {user}', { user: status().user })),
        h('small', {}, `${status().version} · ${status().time_zone}`),
      ),
    );
    this.element = h('div', 'shell', sidebar, this.main);
  }

  /**
   * @param {string} view
   * @param {string} [fault] Why the page is out of date, if it is.
   */
  draw(view, fault) {
    render(this.#nav, navigation(view));
    render(
      this.#problems,
      fault && callout('bad', 'warning', h('strong', {}, fault), t('The page keeps trying.')),
      problemFold(status().problems),
    );
  }
}
