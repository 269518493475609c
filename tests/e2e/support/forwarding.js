// Destinations that post to a loopback receiver, and the record of their attempts.
import { until } from './http.js';

// The table of a destination. `extra` is more lines for it.
export function destination(name, kind, from, url, extra = '') {
  return (
    `[destinations.${name}]\nkind = "${kind}"\nfrom = ["${from}"]\n` +
    `url = "${url}"\nallow_private = true\n${extra}\n`
  );
}

// Resolves to a destination's finished attempts, oldest first, once there are `count` of them.
export function attempts(inbox, name, count = 1) {
  const query = `
    SELECT outcome, code, summary, CAST(excerpt AS TEXT) AS excerpt, started_at, status
    FROM attempts JOIN deliveries ON deliveries.id = delivery
    WHERE destination = '${name}' AND outcome IS NOT NULL ORDER BY event, number`;
  return until(() => {
    const rows = inbox.sql(query);
    return rows.length >= count && rows;
  }, `${count} attempts of ${name}`);
}

// An `answer` for receiver() that gives these replies in turn, and then the last one for ever.
export function inTurn(...replies) {
  return () => (replies.length > 1 ? replies.shift() : replies[0]);
}
