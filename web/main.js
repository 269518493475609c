// Signs in, shows the view that the URL names, and keeps it current.
import { ApiError, messageOf, send } from './lib/api.js';
import { language, t } from './lib/i18n.js';
import { fetchStatus, hurry, poll } from './lib/live.js';
import { currentRoute } from './lib/routes.js';
import { updateJobs } from './parts/jobs.js';
import { onKeyDown } from './parts/keys.js';
import { PLACES } from './parts/places.js';
import { Shell } from './parts/shell.js';
import { Checker } from './views/checker.js';
import { destinations } from './views/destinations.js';
import { Inbox } from './views/inbox.js';
import { quarantine } from './views/quarantine.js';
import { rejections } from './views/rejections.js';
import { Sheets } from './views/sheets.js';
import { signIn } from './views/sign_in.js';
import { sources } from './views/sources.js';

/** @import { View } from './lib/types.js' */

/** @type {Record<string, () => View>} */
const VIEWS = {
  events: () => new Inbox(),
  quarantine,
  rejections,
  sources,
  destinations,
  sheets: () => new Sheets(),
  checker: () => new Checker(),
};

/** @param {unknown} error */
const isSignedOut = (error) => error instanceof ApiError && error.status === 401;

/** The page while someone is signed in. */
class Session {
  #shell = new Shell(start);
  #name = '';
  #isShowing = false;
  #showing = new AbortController();

  /** @type {View | undefined} */
  #view;

  /** @param {AbortSignal} signal Ends it. */
  constructor(signal) {
    document.body.replaceChildren(this.#shell.element);
    addEventListener('hashchange', () => this.#navigate(), { signal });
    addEventListener('keydown', onKeyDown, { signal });
    signal.addEventListener('abort', () => this.#showing.abort());
    this.#navigate();
    poll(
      signal,
      (hasChanged) => this.#update(hasChanged),
      (error) => this.#fail(error),
    );
  }

  #navigate() {
    const { view: name } = currentRoute();
    if (name === 'login') return;
    if (!Object.hasOwn(VIEWS, name)) return location.replace('#/');
    if (name !== this.#name) {
      this.#name = name;
      this.#view = VIEWS[name]();
      this.#shell.stage.replaceChildren(this.#view.element);
      this.#shell.stage.scrollTop = 0;
      this.#shell.draw(name);
    }
    document.title = `${t(PLACES[name].title)} · ukebako`;
    this.#show().catch((error) => {
      hurry();
      this.#fail(error);
    });
  }

  /** Whatever the user asked for last wins over an answer that is still on its way. */
  async #show() {
    this.#showing.abort();
    this.#showing = new AbortController();
    const { signal } = this.#showing;
    this.#isShowing = true;
    try {
      await this.#view?.show(currentRoute(), signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (!signal.aborted) this.#isShowing = false;
    }
  }

  /** @param {boolean} hasChanged */
  async #update(hasChanged) {
    await updateJobs();
    if (hasChanged && this.#isShowing)
      hurry(); // A slow search is left to finish.
    else if (hasChanged) await this.#show();
    this.#shell.draw(this.#name);
  }

  /** @param {unknown} error */
  #fail(error) {
    if (isSignedOut(error)) start();
    else this.#shell.draw(this.#name, messageOf(error));
  }
}

/** Trades the code of a one-time link for a cookie. Resolves to what went wrong, if anything. */
async function useLink() {
  const { view, params } = currentRoute();
  if (view !== 'login') return '';
  history.replaceState(null, '', '#/');
  try {
    await send('POST', 'session', { code: params.get('code') ?? '' });
    return '';
  } catch (error) {
    return isSignedOut(error) ? t('That link was used already, or has expired.') : messageOf(error);
  }
}

let running = new AbortController();

/** Builds the page afresh: on loading, on signing in or out, and for another language. */
async function start() {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  document.documentElement.lang = language();
  let notice = await useLink();
  try {
    await fetchStatus();
    if (!signal.aborted) new Session(signal);
  } catch (error) {
    if (!isSignedOut(error)) notice = messageOf(error);
    if (!signal.aborted) document.body.replaceChildren(signIn(notice, start));
  }
}

addEventListener('hashchange', () => currentRoute().view === 'login' && start());
start();
