// Where events come from.
import { send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { formatCount } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { mayChange, refresh } from '../lib/live.js';
import { FAILED, inboxUrl, term } from '../lib/routes.js';
import { openDialog } from '../parts/feedback.js';
import { loopbackWarning, sourceUrl } from '../parts/source_url.js';
import { NOTICE_SOURCE, SCRIPT_SOURCE, titleOf } from '../parts/states.js';
import { testEventButton } from '../parts/test_event.js';
import { ago, blank, button, callout, card, copyable, facts, figure } from '../parts/widgets.js';
import { listing } from './listing.js';

/** @import { CatchUp, Source } from '../lib/types.js' */

/** @param {string} name */
async function showToken(name) {
  const { token } = await send('POST', `sources/${encodeURIComponent(name)}/token`);
  const advice = t("Paste it into Notion, and save it as the source's secret. It is shown once.");
  openDialog(t('Verification token'), [h('p', {}, advice), copyable(token)]);
  refresh();
}

/** @param {string} name */
const tokenOffer = (name) =>
  callout(
    'busy',
    'key',
    h('p', {}, t('A verification token has arrived.')),
    mayChange() && button(t('Show it once'), null, () => showToken(name), 'small'),
  );

/** @param {CatchUp} catchUp */
function catchUpReport(catchUp) {
  const { last_run_at, last_error, last_requested, recovered, waiting, given_up } = catchUp;
  const links = recovered.map((event) =>
    h('a', { class: 'tag', href: `#/events/${event.id}` }, `${titleOf(event)} #${event.id}`),
  );
  return [
    h('h3', {}, t('Catch-up')),
    last_error && callout('bad', 'warning', h('strong', {}, t('The last run failed.')), last_error),
    facts([
      [t('Last run'), last_run_at ? ago(last_run_at) : t('Not yet')],
      [t('Redeliveries asked for'), last_run_at && formatCount(last_requested)],
      [t('Still awaited'), waiting > 0 && formatCount(waiting)],
      [t('Given up'), given_up > 0 && formatCount(given_up)],
      [t('Recovered in 30 days'), formatCount(catchUp.recovered_count)],
      [t('Latest'), links.length > 0 && links],
    ]),
  ];
}

/** @param {Source} source */
function figures({ name, counts, rejected }) {
  /** @param {string} token */
  const href = (token) => inboxUrl(`${term('source', name)} ${token}`);
  return h(
    'div',
    'figures',
    figure(t('Succeeded'), counts.succeeded, { href: href('status:succeeded') }),
    figure(t('In progress'), counts.pending + counts.processing, {
      href: href('status:pending,processing'),
    }),
    figure(t('Failed'), counts.failed + counts.partly_failed, {
      href: href(`${FAILED} -is:quarantined`),
      tone: 'bad',
    }),
    figure(t('Quarantined'), counts.quarantined, { href: href('is:quarantined'), tone: 'warn' }),
    figure(t('Refused in 24 hours'), rejected, { href: '#/rejections', tone: 'bad' }),
  );
}

/** @param {Source} source */
function sourceCard(source) {
  const { name, configured, provider, last_event_at, catch_up } = source;
  const last = last_event_at ? [t('Last event:'), ' ', ago(last_event_at)] : t('No events yet');
  const head = [
    h('h2', {}, h('a', { href: inboxUrl(term('source', name)) }, name)),
    provider && h('span', 'tag', provider),
    h('span', 'muted', last),
  ];
  const isBuiltIn = name === NOTICE_SOURCE;
  const orphaned = t('This name has left the configuration. Use renamed_from to move its state.');
  return card(
    name,
    head,
    isBuiltIn && h('p', {}, t("ukebako's own notices, which you can route like any event.")),
    name === SCRIPT_SOURCE && h('p', {}, t("Runs of scripts' functions, by a trigger or by hand.")),
    !configured && !isBuiltIn && callout('warn', 'warning', orphaned),
    source.token_waiting && tokenOffer(name),
    sourceUrl(source),
    ['token', 'gas'].includes(provider ?? '') &&
      h('p', 'muted', t('The sender adds the secret, as ?token= or in Authorization.')),
    figures(source),
    provider && h('div', 'toolbar', testEventButton(name)),
    catch_up && catchUpReport(catch_up),
  );
}

export const sources = () =>
  listing(
    { title: t('Sources'), lead: t('Give each sender its URL.'), path: 'sources' },
    (/** @type {{sources: Source[]}} */ { sources: all }) =>
      all.length > 0
        ? [loopbackWarning(all), all.map(sourceCard)]
        : blank('enter', t('No sources yet')),
  );
