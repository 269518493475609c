// The web UI's own words in Japanese, by their English. The server's are in locales/ja/.
import actions from './japanese/actions.js';
import audit from './japanese/audit.js';
import checker from './japanese/checker.js';
import destinations from './japanese/destinations.js';
import event from './japanese/event.js';
import help from './japanese/help.js';
import inbox from './japanese/inbox.js';
import problems from './japanese/problems.js';
import quarantine from './japanese/quarantine.js';
import rejections from './japanese/rejections.js';
import sheets from './japanese/sheets.js';
import shell from './japanese/shell.js';
import states from './japanese/states.js';
import timeline from './japanese/timeline.js';
import triggers from './japanese/triggers.js';

export const JAPANESE = {
  ...actions,
  ...audit,
  ...checker,
  ...destinations,
  ...event,
  ...help,
  ...inbox,
  ...problems,
  ...quarantine,
  ...rejections,
  ...sheets,
  ...shell,
  ...states,
  ...timeline,
  ...triggers,
};
