// ScriptApp's triggers. A builder comes to a moment, a duration or a cron expression.
import { host, withStubs } from './host.js';
import { findFunction } from './main.js';

export const WEEKDAYS = 'SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY';
const DAY = 86_400_000;
const YEAR_10000 = Date.UTC(10_000, 0);

/**
 * @param {string} method
 * @param {unknown} value
 * @param {number} lowest
 * @param {number} highest
 */
function integer(method, value, lowest, highest) {
  const number = value === null || value === '' ? NaN : Math.trunc(Number(value));
  if (number >= lowest && number <= highest) return number;
  throw new Error(`${method} takes a number from ${lowest} to ${highest}, not ${value}.`);
}

/**
 * @param {number} clock what the zone's clocks show, as if that were UTC
 * @param {string} zone
 */
function momentOf(clock, zone) {
  const offsetAt = (/** @type {number} */ time) => host.describeZone(zone, new Date(time))[0];
  const [earlier, later] = [clock - DAY, clock + DAY].map((time) => clock - offsetAt(time));
  const fits = (/** @type {number} */ time) => time + offsetAt(time) === clock;
  return new Date(fits(earlier) || !fits(later) ? earlier : later);
}

export class Trigger {
  #id;
  #function;

  /** @param {import('./host.js').Pair} idAndFunction */
  constructor([id, name]) {
    this.#id = id;
    this.#function = name;
  }

  getUniqueId() {
    return this.#id;
  }

  getHandlerFunction() {
    return this.#function;
  }

  getEventType() {
    return 'CLOCK';
  }

  getTriggerSource() {
    return 'CLOCK';
  }

  getTriggerSourceId() {
    return null;
  }
}
withStubs('Trigger', Trigger.prototype);

class ClockTriggerBuilder {
  #function;
  #zone = host.timeZone();
  /** @type {Map<string, number>} The argument of each method that has been called. */
  #given = new Map();

  /** @param {string} name */
  constructor(name) {
    this.#function = name;
  }

  /** @param {number} milliseconds */
  after(milliseconds) {
    return this.#setInteger('after', milliseconds, 0, YEAR_10000 - Date.now() - DAY);
  }

  /** @param {Date} date */
  at(date) {
    if (date instanceof Date && Math.abs(+date) < YEAR_10000) return this.#set('at', +date);
    throw new Error(`at takes a Date, not ${date}.`);
  }

  /**
   * @param {number} year
   * @param {number} month from 1
   * @param {number} day
   */
  atDate(year, month, day) {
    const clock = Date.UTC(
      integer('atDate', year, 1970, 9999),
      integer('atDate', month, 1, 12) - 1,
      integer('atDate', day, 1, 31),
    );
    if (new Date(clock).getUTCDate() === Math.trunc(day)) return this.#set('atDate', clock);
    throw new Error(`There is no date ${year}-${month}-${day}.`);
  }

  /** @param {number} hour */
  atHour(hour) {
    return this.#setInteger('atHour', hour, 0, 23);
  }

  /** @param {number} minute */
  nearMinute(minute) {
    return this.#setInteger('nearMinute', minute, 0, 59);
  }

  /** @param {number} n */
  everyMinutes(n) {
    if ([1, 5, 10, 15, 30].includes(Number(n))) return this.#set('everyMinutes', Number(n));
    throw new Error(`everyMinutes takes 1, 5, 10, 15 or 30, not ${n}.`);
  }

  /** @param {number} n */
  everyHours(n) {
    return this.#setInteger('everyHours', n, 1, 1000);
  }

  /** @param {number} n */
  everyDays(n) {
    return this.#setInteger('everyDays', n, 1, 1000);
  }

  /** @param {number} n */
  everyWeeks(n) {
    return this.#setInteger('everyWeeks', n, 1, 1000);
  }

  /** @param {string} day */
  onWeekDay(day) {
    const index = WEEKDAYS.split(' ').indexOf(day);
    if (index >= 0) return this.#set('onWeekDay', index);
    throw new Error(`onWeekDay takes a ScriptApp.WeekDay, not ${day}.`);
  }

  /** @param {number} day */
  onMonthDay(day) {
    return this.#setInteger('onMonthDay', day, 1, 31);
  }

  /** @param {string} zone */
  inTimezone(zone) {
    host.describeZone(String(zone), new Date()); // which throws for an unknown one
    this.#zone = String(zone);
    return this;
  }

  create() {
    const name = this.#function;
    if (!findFunction(name)) throw new Error(`Script function not found: ${name}.`);
    const [when, every = 1] = this.#schedule();
    return new Trigger([host.addTrigger(name, when, every, this.#zone), name]);
  }

  /**
   * @param {string} method
   * @param {number} value
   */
  #set(method, value) {
    this.#given.set(method, value);
    return this;
  }

  /** @param {Parameters<typeof integer>} given */
  #setInteger(...given) {
    return this.#set(given[0], integer(...given));
  }

  /** @returns {[when: Date | string, every?: number]} */
  #schedule() {
    const given = Object.fromEntries(this.#given);
    const { atHour: hour = 0, nearMinute: minute = 0 } = given;
    const time = `${minute} ${hour}`;
    const timeOfDay = ['atHour', 'nearMinute'];
    /** @type {[method: string, goesWith: string[], () => [Date | string, number?]][]} */
    const kinds = [
      ['after', [], () => [new Date(Date.now() + given.after)]],
      ['at', [], () => [new Date(given.at)]],
      [
        'atDate',
        timeOfDay,
        () => [momentOf(given.atDate + (hour * 60 + minute) * 60_000, this.#zone)],
      ],
      ['everyMinutes', ['nearMinute'], () => [`${given.everyMinutes}m`]],
      [
        'everyHours',
        ['nearMinute'],
        () =>
          'nearMinute' in given
            ? [`${minute} * * * *`, given.everyHours]
            : [`${given.everyHours}h`],
      ],
      ['everyDays', timeOfDay, () => [`${time} * * *`, given.everyDays]],
      [
        'onWeekDay',
        ['everyWeeks', ...timeOfDay],
        () => [`${time} * * ${WEEKDAYS.split(' ')[given.onWeekDay].slice(0, 3)}`, given.everyWeeks],
      ],
      ['onMonthDay', timeOfDay, () => [`${time} ${given.onMonthDay} * *`]],
    ];
    const kind = kinds.find(([method]) => method in given);
    if (!kind) {
      throw new Error(
        'everyWeeks' in given
          ? 'everyWeeks needs onWeekDay.'
          : 'The trigger needs a time or a frequency, such as at(date) or everyDays(1).',
      );
    }
    const [method, goesWith, schedule] = kind;
    const other = Object.keys(given).find((it) => it !== method && !goesWith.includes(it));
    if (other) throw new Error(`A trigger cannot have both ${method} and ${other}.`);
    return schedule();
  }
}
withStubs('ClockTriggerBuilder', ClockTriggerBuilder.prototype);

/** @param {unknown} name */
export const newTrigger = (name) =>
  withStubs('TriggerBuilder', { timeBased: () => new ClockTriggerBuilder(String(name)) });

export const listTriggers = () => host.listTriggers().map((pair) => new Trigger(pair));

/** @param {unknown} trigger */
export function deleteTrigger(trigger) {
  if (!(trigger instanceof Trigger)) {
    throw new Error(`deleteTrigger takes a Trigger, not ${trigger}.`);
  }
  host.removeTrigger(trigger.getUniqueId());
}
