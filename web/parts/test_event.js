// Sending a test event to a source, after saying what it would set off.
import { send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { mayChange } from '../lib/live.js';
import { inboxUrl, term } from '../lib/routes.js';
import { openDialog } from './feedback.js';
import { titleOf } from './states.js';
import { button, callout } from './widgets.js';

/** @import { TestEvent } from '../lib/types.js' */

/** @param {TestEvent} preview */
function effect({ quarantine, destinations, filtered }) {
  if (quarantine) {
    const title = h('strong', {}, t('It would be quarantined, so nothing would run.'));
    return callout('plain', 'shield', title, quarantine.note);
  }
  if (destinations.length === 0) return callout('plain', 'minus', t('No destination would run.'));
  const certain = destinations.filter((name) => !filtered.includes(name));
  const title = [
    certain.length > 0 && t('It would run at {names}.', { names: certain.join(', ') }),
    ...filtered.map((name) => t('It would run at {name} only if the filter takes it.', { name })),
  ].filter(Boolean).join(' ');
  const warning = t('They treat it as a real event.');
  return callout('warn', 'warning', h('strong', {}, title), warning);
}

/** @param {string} source */
async function confirmTestEvent(source) {
  const path = `sources/${encodeURIComponent(source)}/test`;
  /** @type {TestEvent} */
  const preview = await send('POST', path, { dry_run: true });
  const { destinations, objections } = preview;
  const content = [
    h('p', {}, t('A signed sample with made-up data. Type: {type}', { type: titleOf(preview) })),
    effect(preview),
    objections.map(({ note }) => h('p', 'muted', note)),
  ];
  openDialog(t('Send a test event to {name}?', { name: source }), content, {
    label: t('Send'),
    async run() {
      const { event } = await send('POST', path, { destinations });
      location.assign(event ? `#/events/${event}` : inboxUrl(term('source', source)));
    },
  });
}

/** @param {string} source */
export const testEventButton = (source) =>
  mayChange() && button(t('Send a test event'), 'send', () => confirmTestEvent(source));
