// The signature checker. What is typed here stays in the browser.
import { get, messageOf } from '../lib/api.js';
import { h, render, submitted } from '../lib/dom.js';
import { formatRelative, formatTime } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { check, inputsOf, utf8 } from '../lib/signature.js';
import { button, callout, copyable, field, heading } from '../parts/widgets.js';

/** @import { Phrase } from '../lib/i18n.js' */
/** @import { Sample, Scheme } from '../lib/signature.js' */
/** @import { View } from '../lib/types.js' */

// From GitHub's guide to validating webhook deliveries.
const GITHUB_EXAMPLE = {
  secret: "It's a Secret to Everybody",
  body: 'Hello, World!',
  signature: 'sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17',
};

const VERBATIM = { autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' };

/**
 * The usual slips of copying and pasting. A text area also turns CRLF into LF.
 * @param {Scheme} scheme
 * @param {Sample} sample
 */
async function nearMiss(scheme, sample) {
  const text = new TextDecoder().decode(sample.body);
  /** @type {[Phrase, Partial<Sample>][]} */
  const slips = [
    ['It would match without the space around the secret.', { secret: sample.secret.trim() }],
    ['It would match with a line end after the body.', { body: utf8(`${text}\n`) }],
    ['It would match without the space after the body.', { body: utf8(text.trimEnd()) }],
    ['It would match with CRLF line ends.', { body: utf8(text.replace(/\r?\n/g, '\r\n')) }],
  ];
  for (const [phrase, change] of slips) {
    const verdict = await check(scheme, { ...sample, ...change }).catch(() => null);
    if (verdict?.matches) return t(phrase);
  }
  return t('The secret or the body differs. The body must be the very bytes that were sent.');
}

/**
 * @param {Scheme} scheme
 * @param {Sample} sample
 */
async function verdictOn(scheme, sample) {
  if (!sample.secret) return h('p', 'muted', t('Enter a secret to compute the signature.'));
  const { computed, matches, signedAt } = await check(scheme, sample);
  const age =
    signedAt &&
    t('Signed {ago} ({time}). The server also checks that this is recent.', {
      ago: formatRelative(signedAt),
      time: formatTime(signedAt, 'full'),
    });
  const slip = matches === false && (await nearMiss(scheme, sample));
  return [
    matches && callout('good', 'done', h('strong', {}, t('The signature matches.')), age),
    slip && callout('bad', 'cross', h('strong', {}, t('The signature does not match.')), slip),
    h('h2', {}, t('Computed signature')),
    copyable(computed),
    h('p', 'muted', `HMAC-${scheme.algorithm.toUpperCase()}, ${scheme.encoding}: ${scheme.signed}`),
  ];
}

/** @param {string} place */
function inputFor(place) {
  const label = { url: 'URL', method: t('Method') }[place] ?? place.replace('header:', '');
  const input = h('input', { ...VERBATIM, name: place, value: place === 'method' && 'POST' });
  return field(label, input);
}

/** @implements {View} */
export class Checker {
  /** @type {Scheme[]} */
  #schemes = [];
  #turn = 0;

  #provider = h('select', { onchange: () => this.#choose() });
  #secret = h('input', VERBATIM);
  #body = h('textarea', { ...VERBATIM, rows: 7, oninput: () => (this.#file.value = '') });
  #file = h('input', { type: 'file', oninput: () => (this.#body.value = '') });
  #inputs = h('div', 'stack');
  #verdict = h('div', { class: 'card verdict', role: 'status' });

  #form = h(
    'form',
    { class: 'card', oninput: () => this.#judge(), onsubmit: submitted(() => this.#judge()) },
    field(t('Provider'), this.#provider),
    field(t('Secret'), this.#secret),
    field(t('Raw body'), this.#body),
    field(t('Or a file with the exact bytes'), this.#file),
    this.#inputs,
  );

  element = h(
    'div',
    'page',
    heading(
      t('Signature checker'),
      t('It runs in this browser and sends nothing anywhere.'),
      isSecureContext && button(t("Load GitHub's test values"), null, () => this.#loadExample()),
    ),
    isSecureContext
      ? h('div', 'checker', this.#form, this.#verdict)
      : callout(
          'warn',
          'warning',
          h('strong', {}, t('The browser withholds Web Crypto from this page.')),
          t('Open it over HTTPS or on localhost, or run ukebako verify in a terminal.'),
        ),
  );

  /** @type {View['show']} */
  async show(_route, signal) {
    if (this.#schemes.length > 0) return;
    this.#schemes = (await get('providers', {}, signal)).providers;
    const options = this.#schemes.map(({ name, title }) => h('option', { value: name }, title));
    render(this.#provider, options);
    this.#provider.value = 'github';
    this.#choose();
  }

  get #scheme() {
    return this.#schemes[this.#provider.selectedIndex];
  }

  #choose() {
    this.#inputs.replaceChildren(...inputsOf(this.#scheme).map(inputFor));
    this.#judge();
  }

  async #loadExample() {
    this.#provider.value = 'github';
    this.#secret.value = GITHUB_EXAMPLE.secret;
    this.#body.value = GITHUB_EXAMPLE.body;
    this.#file.value = '';
    this.#choose();
    for (const input of this.#inputs.querySelectorAll('input')) {
      input.value = GITHUB_EXAMPLE.signature;
    }
    await this.#judge();
    this.#verdict.scrollIntoView({ block: 'nearest' });
  }

  async #judge() {
    const turn = ++this.#turn;
    const bytes = await (this.#file.files?.[0] ?? new Blob([this.#body.value])).arrayBuffer();
    const inputs = [...this.#inputs.querySelectorAll('input')];
    const values = Object.fromEntries(inputs.map(({ name, value }) => [name, value]));
    const sample = { secret: this.#secret.value, body: new Uint8Array(bytes), values };
    const verdict = await verdictOn(this.#scheme, sample).catch((error) =>
      callout('warn', 'warning', messageOf(error)),
    );
    if (turn === this.#turn) render(this.#verdict, verdict);
  }
}
