// The progress of bulk actions, which stays in sight whichever view is open.
import { ApiError, get, send } from '../lib/api.js';
import { h, render } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { hurry, mayChange, refresh, status } from '../lib/live.js';
import { dismissButton } from './feedback.js';
import { ACTIONS } from './states.js';
import { badge, button } from './widgets.js';

/** @import { Job } from '../lib/types.js' */
/** @import { Look } from './widgets.js' */

/** @type {Record<Job['state'], Look>} */
const LOOKS = {
  running: ['busy', 'running', 'Running'],
  done: ['good', 'done', 'Finished'],
  stopped: ['plain', 'ban', 'Stopped'],
  failed: ['bad', 'cross', 'Failed'],
};

/** @type {Map<number, Job>} */
const jobs = new Map();

export const jobTray = h('div', 'jobs');

/** @param {Job} job */
function jobCard({ id, action, q, state, count, changed, skipped, message }) {
  const label = t(ACTIONS[action].label);
  const stop = () => send('DELETE', `bulk/${id}`).then(refresh);
  const dismiss = () => jobs.delete(id) && draw();
  const control =
    state === 'running'
      ? mayChange() && button(t('Stop'), null, stop, 'small')
      : dismissButton(dismiss);
  return h(
    'div',
    { class: 'job', 'data-key': id },
    h('div', 'job-head', h('strong', {}, label), badge(LOOKS[state]), control),
    h('code', {}, q || t('All events')),
    h('progress', { max: count || 1, value: changed + skipped, 'aria-label': label }),
    h(
      'p',
      { role: 'status' },
      t('{changed} of {count} done.', { changed, count }),
      skipped > 0 && ` ${t('{n} left as it was.|{n} left as they were.', { n: skipped })}`,
    ),
    message && h('p', 'muted', message),
  );
}

function draw() {
  render(jobTray, [...jobs.values()].map(jobCard));
}

/** @param {number} id */
export async function followJob(id) {
  try {
    /** @type {Job} */
    const job = await get(`bulk/${id}`);
    jobs.set(id, job);
    if (job.state === 'running') hurry();
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
    jobs.delete(id); // The server has restarted, which ends its jobs.
  }
  draw();
}

/** Also picks up the jobs that were started in a terminal or in another tab. */
export async function updateJobs() {
  const running = [...status().jobs, ...jobs.values()].filter(({ state }) => state === 'running');
  await Promise.all([...new Set(running.map(({ id }) => id))].map(followJob));
}
