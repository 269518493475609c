// What the states and codes of the API are called, and how they look.
import { t } from '../lib/i18n.js';

/** @import { Phrase } from '../lib/i18n.js' */
/** @import { Action, Delivery, Destination, Event, QuarantineReason } from '../lib/types.js' */
/** @import { SkipReason } from '../lib/types.js' */
/** @import { IconName } from './icons.js' */
/** @import { Look } from './widgets.js' */

export const NOTICE_SOURCE = 'ukebako';
export const SCRIPT_SOURCE = 'ukebako.script';

/** @satisfies {Record<string, Look>} */
const LOOKS = {
  pending: ['busy', 'clock', 'Waiting'],
  retrying: ['warn', 'retry', 'Retrying'],
  processing: ['busy', 'running', 'Running'],
  succeeded: ['good', 'done', 'Succeeded'],
  warned: ['warn', 'warning', 'Warning'],
  failed: ['bad', 'cross', 'Failed'],
  partlyFailed: ['bad', 'cross', 'Partly failed'],
  cancelled: ['plain', 'ban', 'Cancelled'],
  skipped: ['plain', 'minus', 'Skipped'],
  unrouted: ['plain', 'minus', 'Not routed'],
  quarantined: ['warn', 'shield', 'Quarantined'],
};

/** @type {Record<Destination['state'], Look>} */
export const DESTINATION_LOOKS = {
  active: ['good', 'done', 'Active'],
  held: ['warn', 'clock', 'Held'],
  paused: ['plain', 'paused', 'Paused'],
  disabled: ['bad', 'ban', 'Disabled'],
};

/**
 * @param {Destination} destination
 * @returns {Look}
 */
export function destinationLook({ configured, state, failing, next_retry_at }) {
  if (!configured) return ['plain', 'minus', 'Removed'];
  if (failing) return ['bad', 'cross', 'Failing'];
  return state === 'active' && next_retry_at ? LOOKS.retrying : DESTINATION_LOOKS[state];
}

/** @type {Record<QuarantineReason, Phrase>} */
export const QUARANTINE_REASONS = {
  unknown_version: 'Unknown version',
  unknown_type: 'Unknown type',
  invalid_schema: 'Does not fit its schema',
  invalid_json: 'Broken JSON',
  missing_id: 'No id',
};

/** @type {Record<SkipReason, Phrase>} Why an action did not have its usual effect. */
export const SKIP_REASONS = {
  deleted: 'No longer there.',
  not_applicable: 'No longer in a state for that.',
  quarantined: 'Still quarantined.',
  duplicate: 'A duplicate, so nothing runs.',
  unwanted: 'No destination takes it.',
  stale: 'A later sequence has run.',
  superseded: 'A newer event took its place.',
  paused: 'Its destination takes no deliveries now.',
  partly: 'It runs at only some of its destinations.',
};

/** @param {Event['status']} status */
export const progressLook = (status) => LOOKS[status];

/** @param {Delivery} delivery */
export function deliveryLook({ status, reason, note, attempts }) {
  if (status === 'succeeded' && note) return LOOKS.warned;
  if (reason === 'cancelled') return LOOKS.cancelled;
  return status === 'pending' && attempts > 0 ? LOOKS.retrying : LOOKS[status];
}

// Of an event's deliveries, the first of these speaks for it.
const { processing, retrying, pending, failed, cancelled, warned, succeeded, skipped } = LOOKS;
const PRECEDENCE = [processing, retrying, pending, failed, cancelled, warned, succeeded, skipped];

/**
 * @param {Event} event
 * @returns {Look}
 */
export function eventLook({ status, quarantine, deliveries }) {
  if (quarantine) return LOOKS.quarantined;
  if (status === 'pending') return pending;
  const looks = deliveries.map(deliveryLook);
  if (status === 'processing' && looks.includes(failed)) return LOOKS.partlyFailed;
  const undelivered = status === 'succeeded' ? LOOKS.unrouted : LOOKS[status];
  return PRECEDENCE.find((look) => looks.includes(look)) ?? undelivered;
}

/** @param {Event} event */
export const isNotice = (event) => event.source === NOTICE_SOURCE;

/** @param {{event_type: string}} event */
export const titleOf = (event) => event.event_type || t('(no type)');

/**
 * @type {Record<Action, {
 *   icon: IconName, label: Phrase, question: Phrase, meaning: Phrase, force?: Phrase,
 * }>}
 */
export const ACTIONS = {
  retry: {
    icon: 'retry',
    label: 'Retry',
    question: 'Retry {n} event?|Retry {n} events?',
    meaning: 'Failed deliveries run again, under the same message id.',
    force: 'Run even if a newer event has gone first',
  },
  'try-now': {
    icon: 'running',
    label: 'Try now',
    question: 'Try {n} event now?|Try {n} events now?',
    meaning: 'Retries that wait run now. Each counts as the retry that it brings forward.',
  },
  replay: {
    icon: 'replay',
    label: 'Replay',
    question: 'Replay {n} event?|Replay {n} events?',
    meaning: 'Routes again under the current configuration. Receivers see new message ids.',
    force: 'Run even if a newer event has gone first',
  },
  release: {
    icon: 'unlock',
    label: 'Release',
    question: 'Release {n} event?|Release {n} events?',
    meaning: 'Checks again under the current configuration. What still does not pass stays here.',
    force: 'Also release what does not pass',
  },
  cancel: {
    icon: 'ban',
    label: 'Cancel',
    question: 'Cancel {n} event?|Cancel {n} events?',
    meaning: 'Waiting and running deliveries end. You can retry them later.',
  },
  delete: {
    icon: 'trash',
    label: 'Delete',
    question: 'Delete {n} event?|Delete {n} events?',
    meaning: 'Body and history go for good. The id is remembered, so a resend is a duplicate.',
  },
};
