// The rest of Apps Script. What only changes the look of things does nothing and can be chained.
// What would read or write data throws an error that names it.
import { unsupported } from './host.js';

/** @param {string} patterns whole names, separated by white space */
const anyOf = (patterns) => new RegExp(`^(?:${patterns.trim().split(/\s+/).join('|')})$`);

const FORMATTING = anyOf(`
  set(Background|Font|Text(Direction|Rotation|Style)|Wrap|DataValidation)\\w*
  set(Horizontal|Vertical)Alignments? setVerticalText setBorder setShowHyperlink setTabColor
  set(ColumnWidth|RowHeight)\\w* set(Row|Column)GroupControlPosition setFrozenColumns
  setHiddenGridlines setRightToLeft setConditionalFormatRules (re)?setSpreadsheetTheme
  autoResize\\w+ (hide|unhide|show)(Rows?|Columns?|Sheet) merge(Across|Vertically)? breakApart
  clear(Notes?|DataValidations|ConditionalFormatRules) copyFormatToRange
  (collapse|expand)\\w*Groups\\w* shift(Row|Column)GroupDepth toast (add|remove|update)Menu
  activate(AsCurrentCell)? setActive(Range|RangeList|Selection) setCurrentCell
  addMetaTag set(FaviconUrl|Height|Width|SandboxMode|XFrameOptionsMode)`);

// These return an object whose own methods are all about the look, or about who may edit.
const FORMATTERS = anyOf(`
  protect createFilter apply(Row|Column)Banding
  new(Color|ConditionalFormatRule|DataValidation|FilterCriteria|TextStyle)`);

// A local sheet has none of these.
const EMPTY_LISTS = anyOf(`
  get(Bandings|Charts|ConditionalFormatRules|Drawings|Images|MergedRanges|Protections|Slicers)`);

const UNSUPPORTED_METHODS = anyOf(`
  [gs]et(Formula|Note|RichTextValue)(s|R1C1|sR1C1)? new(RichTextValue|CellImage|Chart)
  (set|remove)NamedRange getNamedRanges getRangeByName getDataRegion getGridId getType getUi
  getActive(Cell|Range|RangeList|UserLocale) getCurrentCell getSelection getFormUrl
  (insert|delete)Cells move(Rows|Columns) copyValuesToRange autoFill(ToNeighbor)? randomize
  splitTextToColumns trimWhitespace removeCheckboxes is(Start|End)(Row|Column)Bounded
  copy rename show canEdit (add|remove)(Editor|Viewer)s? get(Editors|Viewers|Owner)
  (insert|update|remove)Chart moveChartToObjectSheet insert(Image|Slicer) getDataTable
  (as|create|enable|get|insert|new)\\w*(DataSource|BigQuery|PivotTable|Iterative)\\w*
  (add|create|get)DeveloperMetadata\\w* set\\w*IterativeCalculation\\w* isIterative\\w+
  [gs]etRecalculationInterval setSpreadsheet(Locale|TimeZone) get\\w*Themes?
  get(Background|Font|Text(Direction|Rotation|Style)|Wrap|DataValidation)\\w*
  get(Horizontal|Vertical)Alignments? get(ColumnWidth|RowHeight|TabColor|FrozenColumns)
  get(Row|Column)Group\\w* is(Row|Column)Hidden\\w+ is(SheetHidden|RightToLeft|PartOfMerge)
  hasHiddenGridlines getCode(WithComments)?
  get(FaviconUrl|MetaTags|UserAgent|EffectiveUser|TemporaryActiveUserKey)
  for(Document|Form|Spreadsheet|UserCalendar)
  formatToParts (un)?g?zip json(Parse|Stringify)`);

// Other types have methods of these names that work.
const UNSUPPORTED_MEMBERS = anyOf(`
  Spreadsheet.get(As|Blob) Output.get(As|Height|Width) Service.(enable|disable)
  (GmailApp|ScriptApp).[a-z]\\w* Intl.[A-Z]\\w*`);

/** @param {string} name of a service or a method that is unsupported */
export function hintFor(name) {
  if (name === 'GmailApp') return 'GmailApp can only send mail.';
  if (/^for[A-Z]/.test(name)) return 'Only timeBased() triggers run here.';
  if (name === 'RegExp') return 'Use the array that match or exec returns.';
  if (/^[gs]etFormula/.test(name)) return 'Local sheets do not calculate.';
  return /^getActive(Cell|Range)/.test(name) ? 'Name the range with getRange.' : '';
}

/**
 * @param {string} name
 * @param {string} [type] if it is known
 */
export function isUnsupportedMethod(name, type) {
  return UNSUPPORTED_METHODS.test(name) || UNSUPPORTED_MEMBERS.test(`${type}.${name}`);
}

/** @param {string} name */
export function unsupportedService(name) {
  /** @param {string | symbol} [key] */
  const fail = (key) =>
    unsupported(typeof key === 'string' ? `${name}.${key}` : name, hintFor(name));
  return new Proxy({}, { get: (_target, key) => fail(key) });
}

/** @type {any} */
const formatter = new Proxy(
  {},
  {
    get(_target, key) {
      if (typeof key !== 'string' || key === 'then' || key === 'toJSON') return undefined;
      if (key === 'sort') return () => unsupported('Filter.sort', 'Sort a range.');
      if (/^get\w+s$/.test(key)) return () => [];
      return () => (/^(is|can)[A-Z]|^toString$/.test(key) ? '' : formatter);
    },
  },
);

/**
 * What an object has in place of a member that its own file does not define.
 * @param {string} type
 * @param {string | symbol} key
 */
export function stubFor(type, key) {
  if (typeof key !== 'string') return undefined;
  if (FORMATTING.test(key)) {
    return /** @this {unknown} */ function () {
      return this;
    };
  }
  if (FORMATTERS.test(key)) return () => formatter;
  if (EMPTY_LISTS.test(key)) return () => [];
  if (key === 'getFilter') return () => null;
  if (isUnsupportedMethod(key, type) && key !== 'toJSON') {
    // Not an arrow, so that `new` gets this error too.
    return function () {
      unsupported(`${type}.${key}`, hintFor(key) || hintFor(type));
    };
  }
  // An enumeration, such as SpreadsheetApp.BorderStyle.
  const isEnum = /^S\w+App$/.test(type) && /^[A-Z]/.test(key);
  return isEnum ? new Proxy({}, { get: (_target, member) => member }) : undefined;
}
