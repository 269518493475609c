// Line icons on a 16 by 16 grid. They are decoration: words always go with them.
import { svg } from '../lib/dom.js';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z';

const PATHS = {
  inbox: 'M2 9l1.75-6h8.5L14 9v4H2zm0 0h3.5l1 1.75h3l1-1.75H14',
  shield: 'M8 1.75l5.25 2v4c0 3-2 5.25-5.25 6.5C4.75 13 2.75 10.75 2.75 7.75v-4zM8 5v3m0 2.5v.01',
  ban: `${RING}M3.6 3.6l8.8 8.8`,
  enter: 'M9.5 2.5h4v11h-4M2 8h8M7 5l3 3-3 3',
  leave: 'M6.5 2.5h-4v11h4M6 8h8m-3-3l3 3-3 3',
  send: 'M14 2L2 6.5l5 2.5 2.5 5zM7 9l7-7',
  grid: 'M2 2.75h12v10.5H2zm0 3.5h12m-12 3.5h12m-8-7v10.5',
  key: 'M5 8a3 3 0 1 0 0 6 3 3 0 0 0 0-6zm2.2.8L13.5 2.5m-2 2l2 2m-4 0L11 8',
  done: `${RING}M5.25 8.25l2 2 3.5-4`,
  cross: `${RING}M5.75 5.75l4.5 4.5m0-4.5l-4.5 4.5`,
  clock: `${RING}M8 4.5V8l2.25 1.5`,
  minus: `${RING}M5.25 8h5.5`,
  paused: `${RING}M6.5 5.75v4.5m3-4.5v4.5`,
  running: `${RING}M6.75 5.5v5l4-2.5z`,
  warning: 'M8 2l6.5 11.5h-13zm0 4.5v3m0 2v.01',
  retry: 'M13.25 8a5.25 5.25 0 1 1-1.75-3.9L13.25 6m0-3.5V6h-3.5',
  replay: 'M2.5 7.5v-1a2 2 0 0 1 2-2h9l-2.25-2.25M13.5 8.5v1a2 2 0 0 1-2 2h-9l2.25 2.25',
  unlock: 'M3.25 7.25h9.5v6.5h-9.5zm2.25 0v-2.5a2.5 2.5 0 0 1 4.85-.85',
  trash: 'M2.5 4.25h11M6 4.25v-2h4v2m2.25 0l-.6 9.5h-7.3l-.6-9.5',
  download: 'M8 2v8.25m-3.25-3L8 10.5l3.25-3.25M2.5 13.5h11',
  upload: 'M8 10.5V2.25m-3.25 3L8 2l3.25 3.25M2.5 13.5h11',
  copy: 'M5.5 5.5h8v8h-8zm5 0v-3h-8v8h3',
  search: 'M7 2.25a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5zm3.5 8.25L14 14',
  route: 'M2 8h4.5l3-4H14M6.5 8l3 4H14m-2-10l2 2-2 2m0 4l2 2-2 2',
  close: 'M4 4l8 8m0-8l-8 8',
  back: 'M13 8H3m4-4L3 8l4 4',
  up: 'M8 13V3M4 7l4-4 4 4',
  down: 'M8 3v10M4 9l4 4 4-4',
  globe: `${RING}M1.75 8h12.5M8 1.75c-3.25 3.5-3.25 9 0 12.5 3.25-3.5 3.25-9 0-12.5`,
  contrast: `${RING}m0 0v12.5M8 5l4.5-1M8 8l6-1.5M8 11l6-1.5`,
  person: 'M8 2.25a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5zM2.75 13.75c0-5 10.5-5 10.5 0',
  keyboard: 'M1.5 4h13v8h-13zM5 9.5h6M4.5 6.5v.01m2.3 0v.01m2.4 0v.01m2.3 0v.01',
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg(
    'svg',
    { class: 'icon', viewBox: '0 0 16 16', 'aria-hidden': 'true' },
    svg('path', { d: PATHS[name] }),
  );
