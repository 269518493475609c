// Checks a token and appends a row.
function doPost(e) {
  var token = PropertiesService.getScriptProperties().getProperty('TOKEN');
  if (e.parameter.token !== token) {
    return ContentService.createTextOutput('wrong token');
  }
  var order = JSON.parse(e.postData.getDataAsString());
  var sheet = SpreadsheetApp.openById('1AbCdEf').getSheetByName('log');
  sheet.appendRow([new Date(), order.id, order.note, sheet.getLastRow() + 1]);
  return ContentService.createTextOutput(JSON.stringify({ saved: order.id }))
    .setMimeType(ContentService.MimeType.JSON);
}

function doGet(e) {
  var sheet = SpreadsheetApp.getActive().getSheetByName('log');
  return HtmlService.createHtmlOutput('<p>' + sheet.getLastRow() + ' orders</p>');
}
