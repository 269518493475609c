function sheetOf(month) {
  var book = SpreadsheetApp.getActiveSpreadsheet();
  var sheet = book.getSheetByName(month);
  if (!sheet) {
    sheet = book.insertSheet(month);
    sheet.appendRow(['Time', 'Commit', 'Message']);
    sheet.setFrozenRows(1);
    sheet.getRange('1:1').setBackground('#eee').protect().setWarningOnly(true);
  }
  return sheet;
}
