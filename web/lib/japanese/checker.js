// The signature checker, in Japanese.
export default {
  'It runs in this browser and sends nothing anywhere.':
    '計算はこのブラウザーの中で行い、どこにも送信しません。',
  "Load GitHub's test values": 'GitHub のテスト値を読み込む',
  'The browser withholds Web Crypto from this page.':
    'このページでは Web Crypto を利用できません。',
  'Open it over HTTPS or on localhost, or run ukebako verify in a terminal.':
    'HTTPS か localhost で開くか、端末で ukebako verify を実行してください。',
  Provider: 'プロバイダー',
  Secret: 'シークレット',
  'Raw body': '本文（原文）',
  'Or a file with the exact bytes': 'または本文をそのまま保存したファイル',
  'Enter a secret to compute the signature.': 'シークレットを入力すると署名を計算します。',
  'The secret must be in {encoding}.': 'シークレットは {encoding} 形式である必要があります。',
  'The signature covers the {part}. Give it in {name}.':
    '署名には {part} が含まれます。{name} に入力してください。',
  'The providers have not loaded yet.': 'プロバイダーの一覧をまだ読み込めていません。',
  'It cannot check {name}. Run ukebako verify in a terminal.':
    '{name} はここでは確認できません。端末で ukebako verify を実行してください。',
  'The file has changed or is gone. Choose it again.':
    'ファイルが変更されたか、なくなりました。もう一度選んでください。',
  'Computed signature': '計算した署名',
  'The signature matches.': '署名は一致します。',
  'The signature does not match.': '署名は一致しません。',
  'Signed {ago} ({time}). The server also checks that this is recent.':
    '署名の時刻は{ago}（{time}）です。サーバーは時刻が新しいことも確認します。',
  'It would match without the space around the secret.':
    'シークレットの前後の空白を除くと一致します。',
  'It would match with a line end after the body.': '本文の末尾に改行を加えると一致します。',
  'It would match without the space after the body.': '本文の末尾の空白を除くと一致します。',
  'It would match with CRLF line ends.': '改行を CRLF にすると一致します。',
  'It would match with LF line ends.': '改行を LF にすると一致します。',
  'It would match without the byte order mark before the body.':
    '本文の先頭の BOM を除くと一致します。',
  'The body was indented after it was signed.': '署名のあとで本文が整形されています。',
  "The sender's copy of the secret has a stray space or line end.":
    '送信側のシークレットに、余分な空白か改行があります。',
  'The secret is right, but the sender reads it as {form}.':
    'シークレットは正しいものの、送信側は {form} として読んでいます。',
  'The signature is right, but it is written as {given} and not as {expected}.':
    '署名は正しいものの、{expected} ではなく {given} の形式で書かれています。',
  'The sender signed another URL: {url}': '送信側は別の URL に署名しています：{url}',
  'The header has no signature of the form {form}.': 'ヘッダーに {form} 形式の署名がありません。',
  'The signature is cut off: it has {given} of {length} characters.':
    '署名が途中で切れています。{length}文字のうち {given}文字しかありません。',
  'The secret or the body differs. The body must be the very bytes that were sent.':
    'シークレットか本文が異なります。本文は送信されたバイト列そのものが必要です。',
};
