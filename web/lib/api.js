// Calls to the admin API. URLs are relative, so the page works under any prefix of a proxy.
import { parseLocalized, t } from './i18n.js';
/** @typedef {Record<string, string | number | null | undefined>} Params */

export class ApiError extends Error {
  /**
   * @param {number} status 0 when the server could not be reached
   * @param {string} message
   * @param {Record<string, any>} [details] The reply's `error`.
   */
  constructor(status, message, details) {
    super(message);
    this.status = status;
    this.code = details?.code;
    this.details = details;
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const isUnreachable = (error) => error instanceof ApiError && error.status === 0;

/**
 * A path with those of `params` that have a value.
 * @param {string} path
 * @param {Params} [params]
 */
export function withParams(path, params = {}) {
  const pairs = Object.entries(params)
    .filter(([, value]) => value || value === 0)
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value)).replaceAll('%3A', ':')}`);
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}

/** @param {Response} reply */
export const jsonOf = async (reply) => parseLocalized(await reply.text());

/**
 * Resolves to a successful reply, and throws an ApiError for any other.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function request(path, options = {}) {
  const reply = await fetch(`api/${path}`, { cache: 'no-store', ...options }).catch(() => {
    options.signal?.throwIfAborted();
    throw new ApiError(0, t('Cannot reach ukebako.'));
  });
  return checked(reply);
}

/** @param {Response} reply */
async function checked(reply) {
  if (reply.ok) return reply;
  // A proxy's error page is not JSON.
  const { error } = await jsonOf(reply).catch(() => ({}));
  if (!error) throw new ApiError(0, `${t('Cannot reach ukebako.')} (HTTP ${reply.status})`);
  throw new ApiError(reply.status, error.message, error);
}

/**
 * @param {string} path
 * @param {Params} [params]
 * @param {AbortSignal} [signal]
 */
export async function get(path, params, signal) {
  const reply = await request(withParams(path, params), { signal });
  return jsonOf(reply);
}

/**
 * @param {'POST' | 'DELETE'} method
 * @param {string} path
 * @param {object} [json]
 */
export async function send(method, path, json = {}) {
  const content = { headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(json) };
  const reply = await request(path, { method, ...(method === 'POST' && content) });
  return jsonOf(reply);
}

/**
 * Sends a file, and resolves to the reply's JSON. Only XMLHttpRequest tells how far it has got.
 * @param {'POST' | 'PUT'} method
 * @param {string} path
 * @param {Blob | undefined} file
 * @param {(fraction: number) => void} [onProgress]
 */
export async function upload(method, path, file, onProgress) {
  const call = new XMLHttpRequest();
  call.open(method, `api/${path}`);
  call.upload.onprogress = ({ loaded, total }) => onProgress?.(total ? loaded / total : 1);
  onProgress?.(0);
  await new Promise((resolve) => {
    call.onloadend = resolve;
    call.send(file);
  });
  if (call.status === 0) throw new ApiError(0, t('Cannot reach ukebako.'));
  return jsonOf(await checked(new Response(call.responseText, { status: call.status })));
}
