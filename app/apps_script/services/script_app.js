// ScriptApp.
import { enumOf, host, withStubs } from './host.js';
import { deleteTrigger, listTriggers, newTrigger, WEEKDAYS } from './triggers.js';

const service = withStubs('Service', {
  getUrl: () => host.webAppUrl(),
  isEnabled: () => true,
});

export const ScriptApp = withStubs('ScriptApp', {
  AuthMode: enumOf('NONE CUSTOM_FUNCTION LIMITED FULL'),
  EventType: enumOf('CLOCK ON_OPEN ON_EDIT ON_FORM_SUBMIT ON_CHANGE ON_EVENT_UPDATED'),
  TriggerSource: enumOf('CLOCK SPREADSHEETS FORMS DOCUMENTS CALENDAR'),
  WeekDay: enumOf(WEEKDAYS),

  getService: () => service,
  newTrigger,
  deleteTrigger,
  getProjectTriggers: listTriggers,
  getScriptTriggers: listTriggers,
});
