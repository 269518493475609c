// The views as the navigation and the keyboard know them, by the first segment of their URLs.
import { mayChange, seesEvents } from '../lib/live.js';

/** @import { Phrase } from '../lib/i18n.js' */
/** @import { Status } from '../lib/types.js' */
/** @import { IconName } from './icons.js' */

/**
 * @typedef {object} Place
 * @property {Phrase} title
 * @property {string} href
 * @property {IconName} icon
 * @property {string} key Goes there, after `g`.
 * @property {(status: Status) => number} [count] Of what needs attention there.
 * @property {Phrase} [counted]
 * @property {() => boolean} [isOpen] To this user. By default, to those who see events.
 */

/** @type {Record<string, Place>} */
const PLACES = {
  events: {
    title: 'Inbox',
    href: '#/',
    icon: 'inbox',
    key: 'i',
    count: ({ counts }) => counts.failed + counts.partly_failed,
    counted: 'Failed',
  },
  quarantine: {
    title: 'Quarantine',
    href: '#/quarantine',
    icon: 'shield',
    key: 'q',
    count: ({ counts }) => counts.quarantined,
    counted: 'Quarantined',
  },
  rejections: {
    title: 'Rejections',
    href: '#/rejections',
    icon: 'ban',
    key: 'r',
    count: ({ rejected }) => rejected,
    counted: 'Refused in 24 hours',
  },
  sources: { title: 'Sources', href: '#/sources', icon: 'enter', key: 's' },
  destinations: {
    title: 'Destinations',
    href: '#/destinations',
    icon: 'send',
    key: 'd',
    count: ({ stalled, failing }) => stalled + failing,
    counted: 'Failing, held, paused or disabled',
  },
  sheets: { title: 'Sheets', href: '#/sheets', icon: 'grid', key: 't', isOpen: () => true },
  checker: { title: 'Signature checker', href: '#/checker', icon: 'key', key: 'c' },
  audit: { title: 'Audit log', href: '#/audit', icon: 'person', key: 'a', isOpen: mayChange },
};

/** Those that the user may go to. The first is their home. */
export const places = () =>
  Object.fromEntries(Object.entries(PLACES).filter(([, { isOpen = seesEvents }]) => isOpen()));
