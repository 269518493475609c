// What happened to an event, in order and in plain words, ending with what happens next.
import { h } from '../lib/dom.js';
import { formatDuration, formatMoment, formatRelative, formatSize } from '../lib/format.js';
import { language, t } from '../lib/i18n.js';
import { sheetUrl } from '../sheets/place.js';
import { deliveryButton } from './actions.js';
import { icon } from './icons.js';
import { outputFold, sentFold } from './output.js';
import { replyBox } from './reply.js';
import {
  ACTIONS,
  DESTINATION_LOOKS,
  isNotice,
  QUARANTINE_REASONS,
  SCRIPT_SOURCE,
} from './states.js';
import { badge, moment } from './widgets.js';

/** @import { Content } from '../lib/dom.js' */
/** @import { Phrase } from '../lib/i18n.js' */
/** @import { Attempt, Deed, Delivery, Destination, EventDetail, Routing } from '../lib/types.js' */
/** @import { IconName } from './icons.js' */
/** @import { Tone } from './widgets.js' */

/**
 * @typedef {object} Background What explains an event, and is not stored with it.
 * @property {Destination[]} destinations
 * @property {Routing?} routing Under the present configuration.
 * @property {string} reply Its start.
 */

/**
 * @typedef {object} Step
 * @property {string} key
 * @property {string?} at null for what is still to come
 * @property {[Tone, IconName]} mark
 * @property {string} title
 * @property {Content} [detail]
 * @property {Content} [more] Goes below.
 */

/** @type {Record<NonNullable<Attempt['outcome']> | 'running', [Tone, IconName, Phrase]>} */
const OUTCOMES = {
  running: ['busy', 'running', '{name}: attempt {n} is running'],
  ok: ['good', 'done', '{name}: attempt {n} succeeded'],
  retry: ['bad', 'cross', '{name}: attempt {n} failed'],
  permanent: ['bad', 'cross', '{name}: attempt {n} failed'],
  interrupted: ['warn', 'ban', '{name}: attempt {n} was interrupted'],
};

/** @type {Record<string, Phrase>} */
const ENDINGS = {
  permanent: '{name}: not retried automatically',
  exhausted: '{name}: no retries are left',
  interrupted: '{name}: not run again after the interruption',
  cancelled: '{name}: cancelled',
  stale: '{name}: skipped, since a later sequence has run',
  superseded: '{name}: skipped, since a newer event took its place',
  unwanted: '{name}: skipped, since it no longer wants this event',
};

/** @type {Record<string, [IconName, Phrase]>} */
const DEEDS = {
  retry: [ACTIONS.retry.icon, 'Retry requested'],
  'try-now': [ACTIONS['try-now'].icon, 'Try now requested'],
  replay: [ACTIONS.replay.icon, 'Replay requested'],
  release: [ACTIONS.release.icon, 'Release requested'],
  cancel: [ACTIONS.cancel.icon, 'Cancellation requested'],
  correct: ['inbox', 'The sender corrected the body'],
};

/**
 * @param {EventDetail} event
 * @param {string} selection
 * @param {Phrase} phrase
 * @param {number} size
 */
function bodyLink({ id }, selection, phrase, size) {
  const href = `api/events/${id}/body?${selection}`;
  return h('a', { href, download: true }, t(phrase, { size: formatSize(size) }));
}

/**
 * @param {EventDetail} event
 * @returns {(Step | false)[]}
 */
function arrival(event) {
  const { received_at: at, source, sent_at, batch_size, duplicates } = event;
  if (isNotice(event) || source === SCRIPT_SOURCE) {
    return [{ key: 'received', at, mark: ['plain', 'inbox'], title: t('Raised by ukebako') }];
  }
  return [
    sent_at !== null && {
      key: 'sent',
      at: sent_at,
      mark: ['warn', 'clock'],
      title: t('First sent, but did not arrive'),
      detail: t('Catch-up asked GitHub to send it again.'),
    },
    {
      key: 'received',
      at,
      mark: ['plain', 'inbox'],
      title: t('Received from {name}, verified and stored', { name: source }),
      detail: batch_size !== null && [
        t('It came in a batch.'),
        ' ',
        bodyLink(event, 'part=batch', 'The request as received ({size})', batch_size),
      ],
    },
    duplicates > 0 && {
      key: 'duplicates',
      at: event.last_duplicate_at,
      mark: ['plain', 'copy'],
      title: t('Came {n} more time|Came {n} more times', { n: duplicates }),
      detail: t('A duplicate runs nothing.'),
    },
  ];
}

/**
 * Gitea and its forks send GitHub's header too, beside Gogs's.
 * @param {EventDetail} event
 */
function sharedIdAdvice({ headers, event_id }) {
  const carriers = headers.filter(({ value }) => value === event_id);
  if (carriers.map(({ name }) => name.toLowerCase()).join() !== 'x-github-delivery') return null;
  return [t('GitHub gives all Apps the same delivery id, so each App needs its own source.'), ' '];
}

/**
 * @param {EventDetail} event
 * @returns {Step[]}
 */
const otherBodies = (event) =>
  event.variants.map(({ id, kind, received_at, body_size, note }) => ({
    key: `variant ${id}`,
    at: received_at,
    mark: ['warn', kind === 'corrected' ? 'shield' : 'copy'],
    title: t(kind === 'corrected' ? 'An earlier body was quarantined' : 'A duplicate differed'),
    detail: [
      kind === 'duplicate' && sharedIdAdvice(event),
      note && `${note} `,
      bodyLink(event, `variant=${id}`, 'That body ({size})', body_size),
    ],
  }));

/**
 * @param {Deed} deed
 * @param {number} index
 * @returns {Step}
 */
function deedStep({ at, by, action, destination, forced, note }, index) {
  const [name, phrase] = DEEDS[action];
  const who = action !== 'correct' && t('by {user}', { user: by }); // its title names the sender
  const detail = [who, destination, forced && t('forced'), note].filter(Boolean).join(' · ');
  return { key: `deed ${index}`, at, mark: ['plain', name], title: t(phrase), detail };
}

/**
 * @param {EventDetail} event
 * @returns {Step[]}
 */
function routing({ status, quarantine, note, processed_at: at, deliveries }) {
  const key = 'routing';
  if (quarantine) {
    const title = t('Quarantined: {reason}', { reason: t(QUARANTINE_REASONS[quarantine]) });
    return [{ key, at, mark: ['warn', 'shield'], title, detail: note }];
  }
  if (status === 'pending') {
    return [{ key, at: null, mark: ['busy', 'clock'], title: t('Waiting to be routed') }];
  }
  if (deliveries.length === 0) {
    return [{ key, at, mark: ['plain', 'minus'], title: t('Not routed'), detail: note }];
  }
  return [...new Set(deliveries.map(({ routed_at }) => routed_at))].map((time) => {
    const names = deliveries.filter((one) => one.routed_at === time).map((one) => one.destination);
    const title = t('Routed to {names}', { names: names.join(', ') });
    return { key: `${key} ${time}`, at: time, mark: ['plain', 'route'], title };
  });
}

/**
 * What the present configuration makes of a quarantined event, if that is news.
 * @param {EventDetail} event
 * @param {Routing} routing
 * @returns {Step | false}
 */
function presentVerdict({ note }, { quarantine: fault }) {
  const step = { key: 'verdict', at: null };
  if (!fault) return { ...step, mark: ['good', 'unlock'], title: t('Ready to release') };
  const title = t('The cause now: {reason}', { reason: t(QUARANTINE_REASONS[fault.reason]) });
  const detail = fault.note;
  return fault.note !== note && { ...step, mark: ['warn', 'shield'], title, detail };
}

/**
 * The destinations of its source that did not get it.
 * @param {EventDetail} event
 * @param {Routing} routing
 * @returns {Step[]}
 */
function passedOver(event, { destinations, filtered, objections }) {
  const { status, deliveries, filter_refusals } = event;
  if (status === 'pending') return [];
  /** @param {string} name */
  const isOther = (name) =>
    ![...deliveries, ...filter_refusals].some(({ destination }) => destination === name);
  // If it was routed nowhere, the note of the event has the objections.
  const routedAt = deliveries[0]?.routed_at ?? filter_refusals[0]?.at;
  const unwilling = objections.filter((one) => routedAt && isOther(one.destination));
  return [
    ...filter_refusals.map(({ destination: name, at, note }) => /** @type {Step} */ ({
      key: `other ${name}`,
      at,
      mark: ['plain', 'minus'],
      title: t('{name}: does not take this event', { name }),
      detail: note,
    })),
    ...unwilling.map(({ destination: name, note }) => /** @type {Step} */ ({
      key: `other ${name}`,
      at: routedAt,
      mark: ['plain', 'minus'],
      title: t('{name}: does not take this event', { name }),
      detail: [t('Under the current configuration:'), ' ', note],
    })),
    ...destinations.filter(isOther).map((name) => /** @type {Step} */ ({
      key: `other ${name}`,
      at: null,
      mark: ['plain', 'minus'],
      ...(filtered.includes(name)
        ? {
            title: t('{name}: did not get this event', { name }),
            detail: t('Replay sends it, if the filter takes it.'),
          }
        : {
            title: t('{name}: did not get this event, but would take it now', { name }),
            detail: t('Replay sends it.'),
          }),
    })),
  ];
}

/**
 * @param {Attempt} attempt
 * @param {boolean} isLatest Of its delivery. The output of the others starts folded.
 * @returns {Step}
 */
function attemptStep(attempt, isLatest) {
  const { destination: name, number: n, started_at: at, outcome, code, output } = attempt;
  const [tone, iconName, phrase] = OUTCOMES[outcome ?? 'running'];
  const duration = attempt.duration_ms ?? (outcome ? null : Date.now() - Date.parse(at));
  // A plain success has no translation, since its status says it all.
  const isPlain = outcome === 'ok' && code !== null && !attempt.summary_i18n;
  const summary = isPlain && language() !== 'en' ? null : attempt.summary;
  const isCodeTold = summary?.includes(` ${code}`);
  return {
    key: `attempt ${name} ${n}`,
    at,
    mark: [tone, iconName],
    title: t(phrase, { name, n }),
    detail: [
      code !== null && !isCodeTold && h('span', 'tag', t('Status {code}', { code: String(code) })),
      duration !== null && h('span', 'tag', formatDuration(Math.max(0, duration))),
      summary,
    ],
    more: [attempt.sent && sentFold(attempt.sent), output && outputFold(attempt, isLatest)],
  };
}

/**
 * Why a delivery ended without success.
 * @param {EventDetail} event
 * @param {Delivery} delivery
 * @returns {Step}
 */
function endingStep(event, { destination, status, reason, note, finished_at }) {
  const isFailed = status === 'failed';
  const isShared = event.deliveries.length > 1;
  const mayForce = !isFailed && reason !== 'unwanted' && event.processed_at !== null;
  return {
    key: `ending ${destination}`,
    at: finished_at,
    mark: [isFailed && reason !== 'cancelled' ? 'bad' : 'plain', 'minus'],
    title: t(ENDINGS[reason ?? ''] ?? '{name}: ended', { name: destination }),
    detail: !event.attempts.some(({ summary }) => summary === note) && note,
    more: [
      isFailed && isShared && deliveryButton(t('Retry this one'), 'retry', event, { destination }),
      mayForce && deliveryButton(t('Run anyway'), 'replay', event, { destination, force: true }),
    ],
  };
}

/**
 * Why some of a successful delivery's work may be missing.
 * @param {Delivery} delivery
 * @returns {Step}
 */
const warningStep = ({ destination: name, note, finished_at }) => ({
  key: `warning ${name}`,
  at: finished_at,
  mark: ['warn', 'warning'],
  title: t('{name}: succeeded with a warning', { name }),
  detail: note,
});

/**
 * What a waiting delivery waits for.
 * @param {Delivery} delivery
 * @param {Destination} [destination]
 * @returns {Step}
 */
function waitingStep({ destination: name, due_at, in_line, awaits_filter, attempts }, destination) {
  /** @type {Omit<Step, 'title'>} */
  const step = { key: `waiting ${name}`, at: null, mark: ['busy', 'clock'] };
  if (destination && destination.state !== 'active') {
    return {
      ...step,
      title: t('{name}: waiting for the destination', { name }),
      detail: [
        h('a', { href: '#/destinations' }, badge(DESTINATION_LOOKS[destination.state])),
        destination.reason,
      ],
    };
  }
  if (awaits_filter) return { ...step, title: t('{name}: waiting for its filter', { name }) };
  if (in_line) return { ...step, title: t('{name}: waiting for earlier events', { name }) };
  if (due_at === null || Date.parse(due_at) <= Date.now()) {
    return { ...step, title: t('{name}: waiting for its turn', { name }) };
  }
  const values = { name, n: attempts + 1, when: formatRelative(due_at) };
  const title = t('{name}: attempt {n} is due {when}', values);
  return { ...step, title, detail: formatMoment(due_at) };
}

/**
 * @param {EventDetail} event
 * @param {Background} background
 * @returns {(Step | false)[]}
 */
function deliverySteps(event, { destinations, reply }) {
  const { attempts, deliveries, reply_size } = event;
  const latest = new Map(attempts.map((attempt) => [attempt.destination, attempt]));
  /** @param {Delivery} of */
  const destinationOf = (of) => destinations.find(({ name }) => name === of.destination);
  return [
    ...attempts.map((attempt) => attemptStep(attempt, latest.get(attempt.destination) === attempt)),
    ...deliveries.map((delivery) => {
      if (delivery.status === 'pending') return waitingStep(delivery, destinationOf(delivery));
      if (delivery.status === 'succeeded') return delivery.note !== null && warningStep(delivery);
      return ['failed', 'skipped'].includes(delivery.status) && endingStep(event, delivery);
    }),
    reply_size !== null && {
      key: 'reply',
      at: event.processed_at,
      mark: ['plain', 'leave'],
      title: t('The output is kept as the reply'),
      detail: bodyLink(event, 'part=reply', 'The reply ({size})', reply_size),
      more: replyBox(event, reply),
    },
  ];
}

/**
 * @param {EventDetail} event
 * @returns {Step[]}
 */
const addedRows = ({ id, added_rows, attempts, processed_at }) =>
  added_rows.map(({ book, sheet: name, count }) => ({
    key: `rows ${book}/${name}`,
    at: attempts.filter(({ outcome }) => outcome === 'ok').at(-1)?.started_at ?? processed_at,
    mark: ['plain', 'grid'],
    title: t('Added {n} row|Added {n} rows', { n: count }),
    detail: h('a', { href: sheetUrl({ book, name }, { event: id }) }, `${book} / ${name}`),
  }));

/**
 * @param {EventDetail} event
 * @param {Background} background
 */
export function timeline(event, background) {
  const today = background.routing;
  /** @param {Step} step */
  const timeOf = ({ at }) => (at === null ? Number.MAX_SAFE_INTEGER : Date.parse(at));
  const steps = [
    ...arrival(event),
    ...otherBodies(event),
    ...event.history.map(deedStep),
    ...routing(event),
    ...(today ? (event.quarantine ? [presentVerdict(event, today)] : passedOver(event, today)) : []),
    ...deliverySteps(event, background),
    ...addedRows(event),
  ]
    .filter((step) => step !== false)
    .sort((a, b) => timeOf(a) - timeOf(b));
  const items = steps.map(({ key, at, mark: [tone, name], title, detail, more }) =>
    h(
      'li',
      { class: tone, 'data-key': key },
      icon(name),
      h('div', 'step-head', h('strong', {}, title), at && moment(at)),
      detail && h('p', {}, detail),
      more,
    ),
  );
  return h('ol', 'timeline', items);
}
