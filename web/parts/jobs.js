// The progress of bulk actions, which stays in sight whichever view is open.
import { ApiError, get, send } from '../lib/api.js';
import { h, render } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { hurry, mayChange, refresh, searchAgain, status } from '../lib/live.js';
import { dismissButton, GOOD_NEWS_MS } from './feedback.js';
import { ACTIONS, SKIP_REASONS } from './states.js';
import { badge, button } from './widgets.js';

/** @import { Job, SkipReason } from '../lib/types.js' */
/** @import { Look } from './widgets.js' */

/** @type {Record<Job['state'], Look>} */
const LOOKS = {
  running: ['busy', 'running', 'Running'],
  done: ['good', 'done', 'Finished'],
  stopped: ['plain', 'ban', 'Stopped'],
  failed: ['bad', 'cross', 'Failed'],
};

/** @type {Look} */
const SOME_SKIPPED = ['warn', 'warning', 'Finished'];

/** @type {Map<number, Job>} Those that run, and the last one that ended. */
const jobs = new Map();

export const jobTray = h('div', 'jobs');

/** @param {number} id */
function dismiss(id) {
  jobs.delete(id);
  draw();
}

/** @param {Job} job */
function skipCounts({ skips }) {
  const counts = /** @type {[SkipReason, number][]} */ (Object.entries(skips));
  return counts.map(([reason, n]) =>
    t('{n} skipped: {reason}', { n, reason: t(SKIP_REASONS[reason]) }),
  );
}

/** @param {Job} job */
function jobCard(job) {
  const { id, action, q, state, count, changed, skipped, message } = job;
  const label = action === 'erase' ? t('Erase') : t(ACTIONS[action].label);
  const stop = () => send('DELETE', `bulk/${id}`).then(refresh);
  const isRunning = state === 'running';
  const result = [t('{changed} of {count} done.', { changed, count }), ...skipCounts(job)];
  return h(
    'div',
    { class: 'job', 'data-key': id },
    h('strong', {}, label),
    badge(state === 'done' && skipped > 0 ? SOME_SKIPPED : LOOKS[state]),
    h('code', {}, q || t('All events')),
    h('p', { role: 'status' }, result.join(' ')),
    isRunning && h('progress', { max: count || 1, value: changed + skipped, 'aria-label': label }),
    message && h('p', 'muted', message),
    isRunning && mayChange() && button(t('Stop'), null, stop, 'small'),
    !isRunning && dismissButton(() => dismiss(id)),
  );
}

function draw() {
  render(jobTray, [...jobs.values()].map(jobCard));
}

/**
 * As with toasts, it takes the place of the last one, and only good news leaves by itself.
 * @param {Job} job
 */
function noteEnd({ id, state, skipped }) {
  for (const other of jobs.values()) {
    if (other.state !== 'running' && other.id !== id) jobs.delete(other.id);
  }
  if (state === 'done' && skipped === 0) setTimeout(() => dismiss(id), GOOD_NEWS_MS);
  searchAgain();
}

/** @param {number} id */
export async function followJob(id) {
  try {
    /** @type {Job} */
    const job = await get(`bulk/${id}`);
    jobs.set(id, job);
    if (job.state === 'running') hurry();
    else noteEnd(job);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
    jobs.delete(id);
  }
  draw();
}

export function forgetJobs() {
  jobs.clear();
  draw();
}

/** Also picks up the jobs that were started in a terminal or in another tab. */
export async function updateJobs() {
  const running = [...status().jobs, ...jobs.values()].filter(({ state }) => state === 'running');
  await Promise.all([...new Set(running.map(({ id }) => id))].map(followJob));
}
