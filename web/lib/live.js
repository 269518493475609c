// Keeps the page current by polling the server's status, whose revision tells when anything has
// changed. A hidden tab asks nothing.
import { get, isUnreachable } from './api.js';
import { useTimeZone } from './format.js';

/** @import { Status } from './types.js' */

const INTERVAL_MS = 2000;
const HURRIED_MS = 500;
const STALE_MS = 30_000; // "2 minutes ago" ages while nothing changes

/** @type {Status | undefined} */
let latest;
let isHurried = false;
let wake = () => {};
let searches = 0;

export const status = () => /** @type {Status} */ (latest);
export const mayChange = () => latest?.role === 'admin';
export const mayEditSheets = () => mayChange() || latest?.role === 'sheets';
export const seesEvents = () => latest?.role !== 'sheets';

export async function fetchStatus() {
  /** @type {Status} A sheets user gets neither jobs nor problems. */
  const fresh = { jobs: [], problems: [], ...(await get('status')) };
  // After an upgrade, these scripts are the old version's.
  if (latest && latest.version !== fresh.version) location.reload();
  if (latest?.time_zone !== fresh.time_zone) useTimeZone(fresh.time_zone);
  latest = fresh;
}

/** Asks for one more update soon, for what moves without a commit, such as a command's output. */
export function hurry() {
  isHurried = true;
}

/** Updates the page at once, after the user has changed something. */
export function refresh() {
  hurry();
  wake();
}

/** Grows whenever a list should run its search again, and not just renew the rows that it has. */
export const searchNumber = () => searches;

export function searchAgain() {
  searches++;
  refresh();
}

/** @returns {Promise<void>} */
function nextTurn() {
  return new Promise((resolve) => {
    wake = resolve;
    if (!document.hidden) setTimeout(resolve, isHurried ? HURRIED_MS : INTERVAL_MS);
  });
}

document.addEventListener('visibilitychange', () => wake());

/**
 * Waits until the server answers or `signal` aborts. Resolves to whether the user is signed in.
 * @param {AbortSignal} signal
 */
export async function awaitServer(signal) {
  for (await nextTurn(); !signal.aborted; await nextTurn()) {
    try {
      await fetchStatus();
      return !signal.aborted;
    } catch (error) {
      if (!isUnreachable(error)) break;
    }
  }
  return false;
}

/**
 * Polls until `signal` aborts, one request at a time.
 * @param {AbortSignal} signal
 * @param {(hasChanged: boolean) => Promise<void>} onStatus
 * @param {(error: unknown) => void} onError
 */
export async function poll(signal, onStatus, onError) {
  let shown = { revision: status().revision, at: Date.now() };
  for (await nextTurn(); !signal.aborted; await nextTurn()) {
    const isDue = isHurried || Date.now() - shown.at > STALE_MS;
    isHurried = false;
    try {
      await fetchStatus();
      const hasChanged = isDue || status().revision !== shown.revision;
      if (hasChanged) shown = { revision: status().revision, at: Date.now() };
      if (!signal.aborted) await onStatus(hasChanged);
    } catch (error) {
      shown.at = 0;
      if (!signal.aborted) onError(error);
    }
  }
}
