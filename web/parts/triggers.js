// A script's triggers, and running one of its functions by hand.
import { send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { openDialog } from './feedback.js';
import { progressLook } from './states.js';
import { ago, badge, button, facts, field, moment } from './widgets.js';

/** @import { Destination, Trigger } from '../lib/types.js' */

/** @param {Trigger} trigger */
function scheduleOf({ schedule, every, time_zone, configured }) {
  const remarks = [
    time_zone,
    every > 1 && t('1 time in {n}', { n: every }),
    !configured && t('made by the script'),
  ].filter(Boolean);
  return [
    schedule ? h('code', {}, schedule) : t('Once'),
    h('span', 'muted', remarks.map((remark) => ` · ${remark}`).join('')),
  ];
}

/** @param {Trigger} trigger */
function lastRun({ last_run }) {
  if (!last_run) return t('Not yet');
  const { at, event, status } = last_run;
  const link = event && h('a', { href: `#/events/${event}` }, `#${event}`);
  return [ago(at), status && [' · ', link, ' ', badge(progressLook(status))]];
}

/**
 * @param {Trigger} trigger
 * @param {boolean} isPaused
 */
function nextRun({ next_run_at }, isPaused) {
  if (!next_run_at) return t('No more');
  return [moment(next_run_at), ' · ', isPaused ? t('waits until you resume') : ago(next_run_at)];
}

/** @param {Destination} destination */
export const triggerList = ({ triggers, state }) =>
  triggers.map((trigger) =>
    h(
      'section',
      { class: 'trigger', 'data-key': trigger.id },
      h('h3', {}, t('Trigger: {name}', { name: trigger.function })),
      facts([
        [t('Schedule'), scheduleOf(trigger)],
        [t('Next run'), nextRun(trigger, state === 'paused')],
        [t('Last run'), lastRun(trigger)],
      ]),
    ),
  );

/** @param {string} name of the destination */
function askForFunction(name) {
  const input = h('input', {
    name: 'function',
    required: true,
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
  });
  const content = [
    field(t('Function'), input),
    h('p', 'muted', t('It gets no argument. The run becomes an event, which shows its log.')),
    h('p', 'muted', t('If you have edited the script, reload the server first.')),
  ];
  openDialog(t('Run a function of {name}', { name }), content, {
    label: t('Run'),
    async run() {
      const path = `destinations/${encodeURIComponent(name)}/run`;
      const { event } = await send('POST', path, { function: input.value.trim() });
      location.assign(`#/events/${event}`);
    },
  });
}

/** @param {Destination} destination */
export const runButton = ({ name, kind, state }) =>
  kind === 'script' &&
  button(`${t('Run a function')}…`, 'running', state === 'active' && (() => askForFunction(name)));
