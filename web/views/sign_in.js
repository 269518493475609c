// Signing in with a token. The server turns it into a cookie that scripts cannot read.
import { ApiError, messageOf, send } from '../lib/api.js';
import { h, render, submitted } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { currentRoute } from '../lib/routes.js';
import { copyable, field } from '../parts/widgets.js';
import { brand, preferences } from '../parts/shell.js';

// A sign-in link may open in another tab, so the browser keeps the route that was asked for.
const WANTED_ROUTE = 'ukebako.wanted';

function keepWantedRoute() {
  if (currentRoute().view !== 'login') localStorage.setItem(WANTED_ROUTE, location.hash);
}

export function takeWantedRoute() {
  const route = localStorage.getItem(WANTED_ROUTE);
  localStorage.removeItem(WANTED_ROUTE);
  return route || '#/';
}

/**
 * @param {string} notice Why the user is here, if that needs saying.
 * @param {() => void} restart
 * @param {AbortSignal} signal Aborts when the form is gone.
 */
export function signIn(notice, restart, signal) {
  keepWantedRoute();
  addEventListener('hashchange', keepWantedRoute, { signal });
  const fault = h('p', { class: 'fault', role: 'alert' }, notice);
  const onsubmit = submitted(async (fields) => {
    try {
      await send('POST', 'session', { token: String(fields.get('token')).trim() });
      restart();
    } catch (error) {
      const isWrong = error instanceof ApiError && error.status === 401;
      render(fault, isWrong ? t('That token is not right.') : messageOf(error));
    }
  });
  const token = { name: 'token', type: 'password', autocomplete: 'current-password' };
  document.title = `${t('Sign in')} · ukebako`;
  return h(
    'main',
    'sign-in',
    h('h1', {}, brand()),
    h(
      'form',
      { class: 'card', onsubmit },
      field(t('Token'), h('input', { ...token, required: true, autofocus: true })),
      fault,
      h('button', 'button primary', t('Sign in')),
      h('p', 'muted', t('Or run this on the server for a one-time link:')),
      copyable('ukebako login'),
      h('p', 'muted', t('That signs in as admin. For anyone else, add --user and their name.')),
    ),
    h('div', 'toolbar', preferences(restart)),
  );
}
