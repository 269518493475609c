// Saves a picture of every view, for looking at after a change.
//
//   node tests/browser/screenshots.js FOLDER
//
// docs/screenshot.png is wide-event.png.
import { test } from 'node:test';

import { go, open, PHONE } from './support/browser.js';
import { scene } from './support/scene.js';

const folder = process.argv[2] ?? 'build/screenshots';

const LOOKS = {
  wide: {},
  'wide-dark-ja': { colorScheme: 'dark', locale: 'ja-JP' },
  'phone-ja': { viewport: PHONE, locale: 'ja-JP' },
  'phone-dark': { viewport: PHONE, colorScheme: 'dark' },
};

test(`screenshots in ${folder}`, async (t) => {
  const { inbox, views } = await scene(t);
  for (const [look, options] of Object.entries(LOOKS)) {
    const page = await open(t, inbox, '#/', options);
    for (const [name, [route, loaded]] of Object.entries(views)) {
      await go(page, route);
      await page.locator(loaded).first().waitFor();
      await page.waitForLoadState('networkidle');
      await page.screenshot({ path: `${folder}/${look}-${name}.png` });
    }
  }
});
