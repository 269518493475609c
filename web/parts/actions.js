// Retry, replay, release, cancel and delete, on one event or on all that match a query.
import { send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { mayChange, refresh } from '../lib/live.js';
import { openDialog, toast } from './feedback.js';
import { followJob } from './jobs.js';
import { ACTIONS } from './states.js';
import { button, field } from './widgets.js';

/** @import { Action, Event } from '../lib/types.js' */
/** @typedef {{destination?: string, force?: boolean}} Options */

/**
 * @param {Action} action
 * @param {Event} event
 * @param {Options} [options]
 */
async function act(action, { id }, options) {
  try {
    if (action === 'delete') await send('DELETE', `events/${id}`);
    else await send('POST', `events/${id}/${action}`, options);
    toast(t(ACTIONS[action].done));
  } finally {
    refresh();
  }
}

/** @param {Action} action */
function forceBox(action) {
  const { force } = ACTIONS[action];
  return force && h('label', 'check', h('input', { type: 'checkbox', name: 'force' }), t(force));
}

/** @param {Event} event */
function confirmReplay(event) {
  const names = event.deliveries.map(({ destination }) => h('option', {}, destination));
  const all = h('option', { value: '' }, t('All that want it'));
  const content = [
    h('p', {}, t(ACTIONS.replay.meaning)),
    names.length > 0 && field(t('Destination'), h('select', { name: 'destination' }, all, names)),
    forceBox('replay'),
  ];
  openDialog(t('Replay this event?'), content, {
    label: t('Replay'),
    run: (fields) =>
      act('replay', event, {
        destination: String(fields.get('destination') ?? '') || undefined,
        force: fields.has('force'),
      }),
  });
}

/** @param {Event} event */
function confirmForcedRelease(event) {
  const warning = t('Its destinations will get an event that the source does not understand.');
  openDialog(t('Release this event unchecked?'), h('p', {}, warning), {
    label: t('Release anyway'),
    run: () => act('release', event, { force: true }),
  });
}

/**
 * @param {Event} event
 * @param {() => void} onDeleted
 */
function confirmDelete(event, onDeleted) {
  openDialog(t('Delete this event?'), h('p', {}, t(ACTIONS.delete.meaning)), {
    label: t('Delete'),
    isDangerous: true,
    run: () => act('delete', event).then(onDeleted),
  });
}

/**
 * A button for each action that the event's state allows, the likeliest remedy first.
 * @param {Event} event
 * @param {() => void} onDeleted
 */
export function eventButtons(event, onDeleted) {
  if (!mayChange()) return [];
  const isHeld = event.quarantine !== null;
  const isOpen = event.processed_at === null;
  const hasFailure = event.deliveries.some(({ status }) => status === 'failed');
  return [
    isHeld && button(t('Release'), 'unlock', () => act('release', event), 'primary'),
    isHeld && button(t('Release anyway'), null, () => confirmForcedRelease(event)),
    hasFailure && button(t('Retry'), 'retry', () => act('retry', event), 'primary'),
    !isHeld && !isOpen && button(t('Replay'), 'replay', () => confirmReplay(event)),
    isOpen && button(t('Cancel'), 'ban', () => act('cancel', event)),
    !isOpen && button(t('Delete'), 'trash', () => confirmDelete(event, onDeleted)),
  ];
}

/**
 * A button that acts on one delivery.
 * @param {string} label
 * @param {Action} action
 * @param {Event} event
 * @param {Options} options
 */
export const deliveryButton = (label, action, event, options) =>
  mayChange() && button(label, null, () => act(action, event, options), 'small');

/**
 * Counts the events, and asks before it starts a job on them. Later arrivals are left alone.
 * @param {Action} action
 * @param {string} q
 * @param {string} [destination]
 */
export async function confirmBulk(action, q, destination) {
  const { label, meaning, question } = ACTIONS[action];
  const job = { action, q, destination };
  const counting = toast(t('Counting…'), 'busy');
  const { count, up_to } = await send('POST', 'bulk', { ...job, dry_run: true }).finally(() =>
    counting.remove(),
  );
  const scope = h('p', {}, h('code', 'query', q || t('All events')));
  if (count === 0) {
    openDialog(t('Nothing to do'), [scope, h('p', {}, t('No event here is in a state for that.'))]);
    return;
  }
  openDialog(t(question, { n: count }), [scope, h('p', {}, t(meaning)), forceBox(action)], {
    label: t(label),
    isDangerous: action === 'delete',
    async run(fields) {
      const reply = await send('POST', 'bulk', { ...job, up_to, force: fields.has('force') });
      await followJob(reply.job);
      refresh();
    },
  });
}
