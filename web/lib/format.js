// Times, sizes and numbers for reading. Times are shown in the server's time zone, which is the one
// that it reads queries and writes sheets in.
import { locale } from './i18n.js';

/** @type {string | undefined} */
let timeZone;

/** @param {string} name */
export function useTimeZone(name) {
  try {
    timeZone = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    timeZone = undefined; // The system's zone may have no name that the browser knows.
  }
}

/** @satisfies {Record<string, Intl.DateTimeFormatOptions>} */
const STYLES = {
  day: { dateStyle: 'short' },
  clock: { timeStyle: 'medium' },
  short: { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit' },
  long: { dateStyle: 'medium', timeStyle: 'medium' },
  full: { dateStyle: 'medium', timeStyle: 'long' },
};

/** @type {Map<string, Intl.DateTimeFormat>} */
const formats = new Map();

/**
 * @param {string | number} time
 * @param {keyof typeof STYLES} style
 */
export function formatTime(time, style) {
  const key = `${locale()} ${timeZone} ${style}`;
  const format =
    formats.get(key) ??
    new Intl.DateTimeFormat(locale(), { ...STYLES[style], timeZone, hourCycle: 'h23' });
  formats.set(key, format);
  return format.format(new Date(time));
}

/**
 * The time alone for today, and with the date otherwise.
 * @param {string} time
 */
export function formatMoment(time) {
  if (formatTime(time, 'day') === formatTime(Date.now(), 'day')) return formatTime(time, 'clock');
  return formatTime(time, Date.now() - Date.parse(time) < 300 * DAY ? 'short' : 'long');
}

const DAY = 86_400_000;

/** @type {['day' | 'hour' | 'minute' | 'second', number][]} */
const UNITS = [
  ['day', DAY],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
];

/** @param {number} ms */
const unitFor = (ms) => UNITS.find(([, size]) => Math.abs(ms) >= 1.5 * size) ?? UNITS[3];

/**
 * Such as "5 minutes ago" or "in 2 hours".
 * @param {string} time
 */
export function formatRelative(time) {
  const ms = Date.parse(time) - Date.now();
  const [unit, size] = unitFor(ms);
  const format = new Intl.RelativeTimeFormat(locale(), {
    numeric: unit === 'second' ? 'auto' : 'always',
  });
  return format.format(Math.round(ms / size), unit);
}

/** @param {number} ms */
export function formatDuration(ms) {
  const [unit, size] = ms < 1000 ? ['millisecond', 1] : unitFor(ms);
  return (ms / size).toLocaleString(locale(), { style: 'unit', unit, maximumFractionDigits: 1 });
}

/** @param {number} bytes */
export function formatSize(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  const [unit, size] = bytes < 1024 ** 2 ? ['KiB', 1024] : ['MiB', 1024 ** 2];
  return `${(bytes / size).toFixed(1)} ${unit}`;
}

/** @param {number} count */
export const formatCount = (count) => count.toLocaleString(locale());
