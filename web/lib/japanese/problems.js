// Errors and standing problems, in Japanese.
export default {
  'Cannot reach ukebako.': 'ukebako に接続できません。',
  'It may have been done all the same. Check before you repeat it.':
    '操作はすでに実行されている可能性があります。確認してからやり直してください。',
  'The page keeps trying.': '自動で再試行しています。',
  'The reload failed, so the old configuration is still in force.':
    '再読み込みに失敗しました。以前の設定のまま動作しています。',
  'A change needs a restart.': '再起動が必要な変更があります。',
  'Events cannot be stored.': 'イベントを保存できません。',
  'The disk is nearly full.': 'ディスクの空きがほとんどありません。',
  'The configuration has errors, so its fallback copy is in use.':
    '設定にエラーがあるため、予備コピーで動作しています。',
  'A destination cannot use one of its files or secrets.':
    'ファイルまたはシークレットを使えない配信先があります。',
  'The clock jumped forward.': '時計が大きく進みました。',
  'A source has left the configuration.': '設定からなくなった受信元があります。',
  'A destination has left the configuration.': '設定からなくなった配信先があります。',
  'Something needs your attention.': '確認が必要です。',
  'and {n} more': 'ほか {n}件',
};
