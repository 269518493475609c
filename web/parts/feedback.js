// Toasts and dialogs.
import { isUnreachable, messageOf } from '../lib/api.js';
import { h, render, submitted } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { icon } from './icons.js';

/** @import { Content } from '../lib/dom.js' */

export const GOOD_NEWS_MS = 5000;
const TOAST_ICONS = /** @type {const} */ ({
  good: 'done',
  warn: 'warning',
  bad: 'warning',
  busy: 'clock',
});

export const toasts = h('div', { class: 'toasts', role: 'status' });

/** @param {() => void} onclick */
export const dismissButton = (onclick) =>
  h('button', { class: 'button quiet', 'aria-label': t('Dismiss'), onclick }, icon('close'));

/**
 * Takes the place of the last toast. Only good news leaves by itself.
 * @param {string} message
 * @param {keyof typeof TOAST_ICONS} [tone]
 */
export function toast(message, tone = 'good') {
  const element = h(
    'div',
    `toast ${tone}`,
    icon(TOAST_ICONS[tone]),
    h('p', {}, message),
    dismissButton(() => element.remove()),
  );
  toasts.replaceChildren(element);
  if (tone === 'good') setTimeout(() => element.remove(), GOOD_NEWS_MS);
  return element;
}

/** A dialog is about what was in view when it opened. */
export function closeDialogs() {
  for (const dialog of document.querySelectorAll('dialog')) dialog.close();
}

/**
 * A request that got no answer may still have arrived.
 * @param {unknown} error
 */
const faultOf = (error) => [
  messageOf(error),
  isUnreachable(error) && ` ${t('It may have been done all the same. Check before you repeat it.')}`,
];

/**
 * @typedef {object} Confirmation
 * @property {string} label
 * @property {(fields: FormData) => Promise<unknown>} run An error shows in the dialog.
 * @property {boolean} [isDangerous]
 */

/**
 * @param {string | ((fields: FormData) => string)} title May follow what is chosen in `content`.
 * @param {Content} content
 * @param {Confirmation} [confirmation]
 */
export function openDialog(title, content, confirmation) {
  const fault = h('p', { class: 'fault', role: 'alert' });
  const kind = confirmation?.isDangerous ? 'danger' : 'primary';
  const confirm = h('button', `button ${kind}`, confirmation?.label);
  const close = () => dialog.close();
  const onsubmit = submitted(async (fields) => {
    if (!confirmation) return;
    confirm.disabled = true;
    render(fault, null);
    await confirmation.run(fields).then(close, (error) => render(fault, faultOf(error)));
    confirm.disabled = false;
  });
  const buttons = [
    h('button', { class: 'button', type: 'button', onclick: close }, t('Close')),
    confirmation && confirm,
  ];
  const heading = h('h2');
  const onchange = () => {
    dialog.ariaLabel = typeof title === 'string' ? title : title(new FormData(form));
    render(heading, dialog.ariaLabel);
  };
  const form = h('form', { onsubmit, onchange }, heading, content, fault);
  form.append(h('div', 'buttons', buttons));
  const dialog = h('dialog', {}, form);
  onchange();
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  dialog.scrollTop = 0; // The focus on its button would scroll the title of a long one away.
}
