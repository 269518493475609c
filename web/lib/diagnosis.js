// Why a signature does not match. As in app/providers/diagnose.cpp, each trial repeats the check with
// one thing changed, and one that passes names the mistake.
import { t } from './i18n.js';
import { check, givenSignatures, utf8 } from './signature.js';

/** @import { Phrase } from './i18n.js' */
/** @import { Sample, Scheme } from './signature.js' */

/** @typedef {{cause: string, scheme?: Partial<Scheme>, sample?: Partial<Sample>}} Trial */

/** @param {Pick<Scheme, 'prefix' | 'encoding'>} scheme */
const formOf = ({ prefix, encoding }) => `${prefix}<${encoding}>`;

/**
 * @param {Sample} sample
 * @returns {Trial[]}
 */
function secretTrials({ secret }) {
  const bare = secret.trim();
  const padded = [`${bare}\n`, `${bare}\r\n`, `${bare} `, ` ${bare}`, `${bare}\t`];
  const cause = t("The sender's copy of the secret has a stray space or line end.");
  return [
    { cause: t('It would match without the space around the secret.'), sample: { secret: bare } },
    ...padded.map((other) => ({ cause, sample: { secret: other } })),
  ];
}

/** @returns {Trial[]} */
function keyTrials() {
  const keys = /** @type {const} */ (['text', 'base64', 'hex']);
  return [null, 'whsec_'].flatMap((key_prefix) =>
    keys.map((key) => ({
      cause: t('The secret is right, but the sender reads it as {form}.', {
        form: `${key_prefix ?? ''}<${key}>`,
      }),
      scheme: { key, key_prefix },
    })),
  );
}

/**
 * @param {Scheme} scheme
 * @returns {Trial[]}
 */
function formTrials(scheme) {
  const encodings = /** @type {const} */ (['hex', 'base64']);
  return [scheme.prefix, scheme.prefix ? '' : 'sha256='].flatMap((prefix) =>
    encodings.map((encoding) => ({
      cause: t('The signature is right, but it is written as {given} and not as {expected}.', {
        given: formOf({ prefix, encoding }),
        expected: formOf(scheme),
      }),
      scheme: { prefix, encoding },
    })),
  );
}

/** @param {string} json */
function withoutLayout(json) {
  let compact = '';
  let isInString = false;
  let isEscaped = false;
  for (const char of json) {
    if (isInString || char > ' ') compact += char;
    if (char === '"' && !isEscaped) isInString = !isInString;
    isEscaped = char === '\\' && !isEscaped;
  }
  return compact;
}

/**
 * A text area also turns CRLF into LF.
 * @param {Sample} sample
 * @returns {Trial[]}
 */
function bodyTrials({ body }) {
  const text = new TextDecoder().decode(body); // without a byte order mark
  /** @type {[Phrase, string][]} */
  const bodies = [
    ['It would match without the byte order mark before the body.', text],
    ['It would match with a line end after the body.', `${text}\n`],
    ['It would match with a line end after the body.', `${text}\r\n`],
    ['It would match without the space after the body.', text.replace(/\r?\n$/, '')],
    ['It would match without the space after the body.', text.trimEnd()],
    ['It would match with CRLF line ends.', text.replace(/\r?\n/g, '\r\n')],
    ['It would match with LF line ends.', text.replaceAll('\r\n', '\n')],
    ['The body was indented after it was signed.', withoutLayout(text)],
  ];
  return bodies.map(([phrase, other]) => ({ cause: t(phrase), sample: { body: utf8(other) } }));
}

/**
 * The same URL under the other scheme, without its port, and with or without a final slash.
 * @param {Sample} sample
 * @returns {Trial[]}
 */
function urlTrials({ values }) {
  const parts = values.url?.trim().match(/^https?:\/\/([^/?]+)([^?]*?)\/?(\?.*)?$/);
  if (!parts) return [];
  const [, host, path, query = ''] = parts;
  return ['https://', 'http://']
    .flatMap((start) => [start + host, start + host.replace(/:\d+$/, '')])
    .flatMap((origin) => [`${origin}${path}${query}`, `${origin}${path}/${query}`])
    .map((url) => ({
      cause: t('The sender signed another URL: {url}', { url }),
      sample: { values: { ...values, url } },
    }));
}

/**
 * @param {Scheme} scheme
 * @param {Sample} sample
 * @param {string} computed The signature that was expected, with its prefix.
 */
export async function diagnose(scheme, sample, computed) {
  const trials = [secretTrials(sample), keyTrials(), formTrials(scheme)];
  for (const trial of [...trials, bodyTrials(sample), urlTrials(sample)].flat()) {
    const changed = check({ ...scheme, ...trial.scheme }, { ...sample, ...trial.sample });
    if ((await changed.catch(() => null))?.matches) return trial.cause;
  }
  const [given] = givenSignatures(scheme, sample);
  if (!given) return t('The header has no signature of the form {form}.', { form: formOf(scheme) });
  const { length } = computed.replace(/=+$/, '').slice(scheme.prefix.length);
  if (given.length < length) {
    const values = { given: given.length, length };
    return t('The signature is cut off: it has {given} of {length} characters.', values);
  }
  return t('The secret or the body differs. The body must be the very bytes that were sent.');
}
