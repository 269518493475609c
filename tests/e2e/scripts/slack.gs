// A slash command that hands out numbered tickets.
function doPost(e) {
  const properties = PropertiesService.getScriptProperties();
  const number = Number(properties.getProperty('LAST')) + 1;
  properties.setProperty('LAST', number);
  const text = Utilities.formatString('#%03d for %s: %s', number, e.parameter.user_name, e.parameter.text);
  return ContentService.createTextOutput(JSON.stringify({ response_type: 'in_channel', text }))
    .setMimeType(ContentService.MimeType.JSON);
}
