// Logs commits, newest first, in a sheet for each month.
function doPost(e) {
  JSON.parse(e.postData.contents).commits.forEach(function (commit) {
    var time = new Date(commit.timestamp);
    var sheet = sheetOf(Utilities.formatDate(time, Session.getScriptTimeZone(), 'yyyy-MM'));
    sheet.insertRowBefore(2);
    sheet.getRange('A2:C2').setValues([[time, commit.id, commit.message]]);
  });
}
