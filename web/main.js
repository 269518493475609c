// Signs in, shows the view that the URL names, and keeps it current.
import { ApiError, isUnreachable, messageOf, send } from './lib/api.js';
import { language, loadTranslations, t } from './lib/i18n.js';
import { awaitServer, fetchStatus, hurry, poll, status } from './lib/live.js';
import { currentRoute } from './lib/routes.js';
import { closeDialogs, toasts } from './parts/feedback.js';
import { forgetJobs, updateJobs } from './parts/jobs.js';
import { onKeyDown } from './parts/keys.js';
import { places } from './parts/places.js';
import { Shell } from './parts/shell.js';
import { dropRepeatedClick } from './parts/widgets.js';
import { audit } from './views/audit.js';
import { Checker } from './views/checker.js';
import { destinations } from './views/destinations.js';
import { Inbox } from './views/inbox.js';
import { quarantine } from './views/quarantine.js';
import { rejections } from './views/rejections.js';
import { Sheets } from './views/sheets.js';
import { signIn, takeWantedRoute } from './views/sign_in.js';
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
  audit,
};

/** @param {unknown} error */
const isSignedOut = (error) => error instanceof ApiError && error.status === 401;

/** What the sidebar and every view are built for. */
const setting = () => `${status().user} ${status().role} ${status().time_zone}`;

/** The page while someone is signed in. */
class Session {
  #shell = new Shell(start);
  #setting = setting();
  #name = '';
  #isShowing = false;
  #showing = new AbortController();

  /** @type {View | undefined} */
  #view;
  /** @type {Map<string, View>} */
  #keptViews = new Map();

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
    if (!Object.hasOwn(places(), name)) return location.replace(Object.values(places())[0].href);
    closeDialogs();
    if (name !== this.#name) {
      this.#name = name;
      this.#view = this.#keptViews.get(name) ?? VIEWS[name]();
      if (this.#view.isKept) this.#keptViews.set(name, this.#view);
      this.#shell.stage.replaceChildren(this.#view.element);
      this.#shell.stage.scrollTop = 0;
      this.#shell.draw(name);
    }
    document.title = `${t(places()[name].title)} · ukebako`;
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
    if (setting() !== this.#setting) return start();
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
  history.replaceState(null, '', takeWantedRoute());
  try {
    await send('POST', 'session', { code: params.get('code') ?? '' });
    return '';
  } catch (error) {
    return isSignedOut(error) ? t('That link was used already, or has expired.') : messageOf(error);
  }
}

let running = new AbortController();

/** @param {unknown} error Of the first request. */
function whySignedOut(error) {
  if (!isSignedOut(error)) return messageOf(error);
  const hasEnded = error instanceof ApiError && error.code === 'session_ended';
  return hasEnded ? t('Your session has expired, or its token was changed. Sign in again.') : '';
}

/** Builds the page afresh: on loading, on signing in or out, and for another language or role. */
async function start() {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  document.documentElement.lang = language();
  forgetJobs();
  toasts.replaceChildren();
  await loadTranslations();
  const linkFault = await useLink();
  try {
    await fetchStatus();
    takeWantedRoute();
    if (!signal.aborted) new Session(signal);
  } catch (error) {
    if (signal.aborted) return;
    document.body.replaceChildren(signIn(linkFault || whySignedOut(error), start, signal));
    // The session may still be good, and someone who came by a link has no token to enter.
    if (isUnreachable(error) && (await awaitServer(signal))) start();
  }
}

addEventListener('hashchange', () => currentRoute().view === 'login' && start());
addEventListener('click', dropRepeatedClick, { capture: true });
start();
