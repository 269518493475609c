// Where events go, and whether they are getting there.
import { send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { mayChange, refresh } from '../lib/live.js';
import { inboxUrl, term } from '../lib/routes.js';
import { confirmBulk } from '../parts/bulk.js';
import { toast } from '../parts/feedback.js';
import { DESTINATION_LOOKS, destinationLook } from '../parts/states.js';
import { runButton, triggerList } from '../parts/triggers.js';
import { ago, badge, blank, button, callout, card, facts, figure } from '../parts/widgets.js';
import { listing } from './listing.js';

/** @import { Phrase } from '../lib/i18n.js' */
/** @import { Destination } from '../lib/types.js' */

/** @type {Record<Destination['state'], Phrase>} */
const MEANINGS = {
  active: 'Deliveries are delayed.',
  held: 'It seems to be down. Events wait while one delivery probes it.',
  paused: 'Events wait until you resume it.',
  disabled: 'Events wait until you resume it.',
};

/** @param {Destination} destination */
function trouble({ configured, state, reason, counts }) {
  const orphaned = t('This name has left the configuration. Use renamed_from to move its state.');
  if (!configured) return counts.pending > 0 && callout('warn', 'warning', orphaned);
  if (state === 'active' && !reason) return null;
  const [tone, iconName] = DESTINATION_LOOKS[state === 'active' ? 'held' : state];
  return callout(tone, iconName, h('strong', {}, t(MEANINGS[state])), reason);
}

/** @param {Destination} destination */
function controls(destination) {
  const { name, state, counts, next_retry_at, not_before } = destination;
  /** @param {string} verb */
  const ask = (verb) => async () => {
    const reply = await send('POST', `destinations/${encodeURIComponent(name)}/${verb}`);
    if (verb === 'try-now') toast(reply.message);
    refresh();
  };
  const isOn = state === 'active' || state === 'held';
  const isWaiting = counts.pending > 0 && Boolean(next_retry_at ?? not_before);
  const retry = () => confirmBulk('retry', term('failed', name), name);
  return h(
    'div',
    'toolbar',
    button(t('Pause'), 'paused', isOn && ask('pause')),
    button(t('Resume'), 'running', state !== 'active' && ask('resume'), 'primary'),
    button(t('Try now'), 'running', isOn && isWaiting && ask('try-now')),
    runButton(destination),
    counts.failed > 0 && button(`${t('Retry the failed')}…`, 'retry', retry),
  );
}

/**
 * When the next attempt starts by itself, if that is still to come.
 * @param {Destination} destination
 */
function nextTry({ state, not_before, next_retry_at }) {
  if (state === 'paused' || state === 'disabled') return null;
  return [not_before, next_retry_at].find((time) => time && Date.parse(time) > Date.now());
}

/** @param {Destination} destination */
function lastError({ state, failing, next_retry_at, last_error }) {
  if (!last_error || !(failing || next_retry_at || state === 'held')) return null;
  const { event, at, summary } = last_error;
  const link = h('a', { href: `#/events/${event}` }, `#${event}`);
  return [summary, ' ', link, ' · ', ago(at)];
}

/** @param {Destination} destination */
function destinationCard(destination) {
  const { name, configured, kind, from, order, counts, failing_since } = destination;
  const next = nextTry(destination);
  const route = [
    from.length > 0 && t('From {names}', { names: from.join(', ') }),
    order && order !== 'none' && t('order: {order}', { order }),
  ];
  const head = [
    h('h2', {}, name),
    kind && h('span', 'tag', kind),
    badge(destinationLook(destination)),
    h('span', 'muted', route.filter(Boolean).join(' · ')),
  ];
  return card(
    name,
    head,
    mayChange() && configured && controls(destination), // above what comes and goes
    trouble(destination),
    facts([
      [t('Last error'), lastError(destination)],
      [t('First failure'), failing_since && ago(failing_since)],
      [t('Next try'), next && ago(next)],
    ]),
    h(
      'div',
      'figures',
      figure(t('Waiting'), counts.pending, { href: inboxUrl(term('waiting', name)) }),
      figure(t('Running'), counts.processing),
      figure(t('Failed'), counts.failed, { href: inboxUrl(term('failed', name)), tone: 'bad' }),
      figure(t('Succeeded'), counts.succeeded),
      figure(t('Skipped'), counts.skipped),
    ),
    triggerList(destination),
  );
}

const none = () =>
  blank(
    'send',
    t('No destinations yet'),
    h('p', {}, t('Events are kept all the same. Add a destination, then replay them.')),
  );

export const destinations = () =>
  listing(
    {
      title: t('Destinations'),
      lead: t('Each has its own queue, so one that is down delays no other.'),
      path: 'destinations',
    },
    (/** @type {{destinations: Destination[]}} */ { destinations: all }) =>
      all.length > 0 ? all.map(destinationCard) : none(),
  );
