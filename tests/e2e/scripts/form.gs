// Puts the fields of a form under the headings of the same names.
const SHEET = 'answers';

function doPost(e) {
  const lock = LockService.getScriptLock();
  lock.waitLock(10000);
  try {
    const sheet = SpreadsheetApp.getActiveSpreadsheet().getSheetByName(SHEET);
    const headings = sheet.getRange(1, 1, 1, sheet.getLastColumn()).getValues()[0];
    const row = sheet.getLastRow() + 1;
    const values = headings.map((heading) => (e.parameters[heading] || []).join(' / '));
    sheet.getRange(row, 1, 1, values.length).setValues([values]).setFontWeight('bold');
    return ContentService.createTextOutput(JSON.stringify({ result: 'success', row }));
  } finally {
    lock.releaseLock();
  }
}
