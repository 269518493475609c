// The file under steady load, with retention cut from days to seconds.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';

import { github } from '../../e2e/support/senders.js';
import { pushOf, steadily } from '../support/load.js';
import { measure } from '../support/measure.js';
import { ukebako, using } from '../support/servers.js';

const PER_SECOND = 300;
const CONFIG = '[retention]\nsucceeded = "2s"\nfailed = "2s"\nids = "3s"';

export function retention({ rounds, seconds }) {
  // The first third fills the file, and each third must be longer than retention.
  const third = Math.max(5, Math.ceil((rounds * seconds) / 2));
  return using(ukebako(CONFIG), async (inbox) => {
    const agent = new http.Agent({ keepAlive: true });
    const body = pushOf(8192);
    const megabytes = (name) => fs.statSync(inbox.path(`data/${name}`)).size / 1e6;
    const largest = [0, 0, 0];
    const replies = await steadily(PER_SECOND, 3 * third, async (n) => {
      const part = Math.floor(n / PER_SECOND / third);
      largest[part] = Math.max(
        largest[part],
        megabytes('ukebako.db') + megabytes('ukebako.db-wal'),
      );
      assert.equal((await inbox.post('github', { ...github(body), agent })).status, 202);
    });
    return [
      measure(`Bodies received in ${3 * third} s`, 'MB', (replies.length * body.length) / 1e6),
      measure('The file and its WAL at their largest, second third', 'MB', largest[1]),
      measure('The same, last third', 'MB', largest[2]),
      measure('Last against second', 'x', largest[2] / largest[1], { atMost: 1.1 }),
    ];
  });
}
