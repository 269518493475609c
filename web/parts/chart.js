// Arrivals by the hour, above the line, and failures below it.
import { h, svg } from '../lib/dom.js';
import { formatTime } from '../lib/format.js';
import { t } from '../lib/i18n.js';

/** @import { Hour } from '../lib/types.js' */

const HOUR_MS = 3_600_000;
const STEP = 10;
const ABOVE = 36;
const BELOW = 14;
const LEAST = 3; // so that one event shows beside a million

/**
 * @param {Hour[]} hours
 * @param {(from: string, to: string) => void} pick
 */
export function chart(hours, pick) {
  const most = Math.max(1, ...hours.map(({ arrived }) => arrived));
  const mostFailed = Math.max(most * (BELOW / ABOVE), ...hours.map(({ failed }) => failed));
  const columns = hours.map(({ at, arrived, failed }, index) => {
    const up = arrived && Math.max(LEAST, (ABOVE * arrived) / most);
    const down = failed && Math.max(LEAST, (BELOW * failed) / mostFailed);
    const bar = { x: index * STEP + 1, width: STEP - 2 };
    const end = new Date(Date.parse(at) + HOUR_MS).toISOString();
    const counts = `${t('{n} arrived', { n: arrived })}, ${t('{n} failed', { n: failed })}`;
    return svg(
      'g',
      { onclick: () => pick(at, end) },
      svg('title', {}, `${formatTime(at, 'short')}: ${counts}`),
      svg('rect', { ...bar, class: 'slot', y: 0, height: ABOVE + 1 + BELOW }),
      svg('rect', { ...bar, class: 'line', y: ABOVE - 1, height: 1 }),
      svg('rect', { ...bar, class: 'arrived', y: ABOVE - up, height: up }),
      svg('rect', { ...bar, class: 'failed', y: ABOVE + 1, height: down }),
    );
  });
  /** @param {'arrived' | 'failed'} name */
  const total = (name) => ({ n: hours.reduce((sum, hour) => sum + hour[name], 0) });
  const viewBox = `0 0 ${hours.length * STEP} ${ABOVE + 1 + BELOW}`;
  return h(
    'figure',
    'chart',
    h(
      'figcaption',
      {},
      h('span', {}, t('Last {n} hours', { n: hours.length })),
      h('span', 'arrived', `▲ ${t('{n} arrived', total('arrived'))}`),
      h('span', 'failed', `▼ ${t('{n} failed', total('failed'))}`),
    ),
    svg('svg', { viewBox, preserveAspectRatio: 'none', 'aria-hidden': 'true' }, columns),
  );
}
