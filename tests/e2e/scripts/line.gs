// Answers each LINE message with its own text.
const properties = PropertiesService.getScriptProperties();

function doPost(e) {
  for (const event of JSON.parse(e.postData.contents).events) {
    UrlFetchApp.fetch(properties.getProperty('API') + '/v2/bot/message/reply', {
      method: 'post',
      headers: {
        'Content-Type': 'application/json; charset=UTF-8',
        Authorization: 'Bearer ' + properties.getProperty('ACCESS_TOKEN'),
      },
      payload: JSON.stringify({
        replyToken: event.replyToken,
        messages: [{ type: 'text', text: event.message.text + 'ですね' }],
      }),
    });
  }
}
