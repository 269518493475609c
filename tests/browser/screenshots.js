// Saves a picture of every view, for looking at after a change.
//
//   node tests/browser/screenshots.js FOLDER
//
// docs/screenshot.png is wide-event.png.
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { go, open, PHONE } from './support/browser.js';
import { scene } from './support/scene.js';

const folder = process.argv[2] ?? 'build/screenshots';

const LOOKS = {
  wide: { deviceScaleFactor: 1.5 },
  'wide-dark-ja': { colorScheme: 'dark', locale: 'ja-JP' },
  'phone-ja': { viewport: PHONE, locale: 'ja-JP' },
  'phone-dark': { viewport: PHONE, colorScheme: 'dark' },
};

// Spreads the scene over the last hours, and gives the chart two made-up days.
const ageOf = (event) => `((SELECT max(id) FROM webhook_events) - ${event}) * 433000`;
const AGE_THE_SCENE = `
  UPDATE webhook_events SET received_at = received_at - ${ageOf('id')};
  UPDATE deliveries SET routed_at = routed_at - ${ageOf('event')},
                        finished_at = finished_at - ${ageOf('event')};
  UPDATE attempts SET started_at = started_at -
    (SELECT ${ageOf('event')} FROM deliveries WHERE id = delivery);
  INSERT INTO activity
    SELECT (SELECT min(hour) FROM activity) - value * 3600000,
           2 + 2 * abs(value % 24 - 12) + value * 7 % 9, value % 17 IN (5, 6)
    FROM generate_series(1, 47);`;

test(`screenshots in ${folder}`, async (t) => {
  const { inbox, views } = await scene(t);
  await inbox.stop();
  execFileSync('sqlite3', [inbox.path('data/ukebako.db'), AGE_THE_SCENE]);
  await inbox.start();
  for (const [look, options] of Object.entries(LOOKS)) {
    const page = await open(t, inbox, '#/', options);
    for (const [name, [route, loaded]] of Object.entries(views)) {
      await go(page, route);
      await page.locator(loaded).first().waitFor();
      await page.locator('main').focus();
      await page.screenshot({ path: `${folder}/${look}-${name}.png` });
    }
  }
});
