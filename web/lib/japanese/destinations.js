// Sources and destinations, in Japanese.
export default {
  'Give each sender its URL.': '送信側に、それぞれの URL を登録してください。',
  'The sender adds the secret, as ?token= or in Authorization.':
    '送信側は ?token= か Authorization でシークレットを付けます。',
  "It may hold a secret, so it is not shown whole. Register the source's url.":
    'シークレットを含む可能性があるため、一部を伏せています。受信元の url を登録してください。',
  'Only the server itself can reach the URL of {names}.':
    '{names} の URL には、サーバー自身からしか届きません。',
  'For other senders, put it behind HTTPS and set public_url under [intake].':
    '外部から受信するには HTTPS で公開し、[intake] の public_url を設定してください。',
  'Last event:': '最終受信：',
  'No events yet': '受信なし',
  "ukebako's own notices, which you can route like any event.":
    'ukebako 自身の通知です。ほかのイベントと同じように配信できます。',
  'This name has left the configuration. Use renamed_from to move its state.':
    'この名前は設定にありません。名前を変えた場合は renamed_from で状態を引き継げます。',
  'Verification token': '確認用トークン',
  'A verification token has arrived.': '確認用トークンが届いています。',
  'Show it once': '1回だけ表示',
  "Paste it into Notion, and save it as the source's secret. It is shown once.":
    'Notion に貼り付け、受信元の secret として保存してください。表示は1回限りです。',
  'Catch-up': '取りこぼし回収',
  'Last run': '前回の実行',
  'Not yet': '未実行',
  'The last run failed.': '前回の実行は失敗しました。',
  'Redeliveries asked for': '依頼した再送',
  'Still awaited': '再送待ち',
  'Given up': '断念',
  'Recovered in 30 days': '30日間の回収',
  'Each has its own queue, so one that is down delays no other.':
    '配信先ごとにキューがあり、1つが止まってもほかは遅れません。',
  'No destinations yet': '配信先がまだありません',
  'Events are kept all the same. Add a destination, then replay them.':
    'イベントは保存されています。配信先を追加してからリプレイできます。',
  'From {names}': '受信元：{names}',
  'order: {order}': '順序：{order}',
  'Deliveries are delayed.': '配信が遅れています。',
  'It seems to be down. Events wait while one delivery probes it.':
    '応答がありません。1件の配信で復旧を確かめる間、ほかは待機します。',
  'Events wait until you resume it.': '再開するまでイベントは待機します。',
  'First failure': '失敗の始まり',
  'Next try': '次の試行',
  Pause: '一時停止',
  Resume: '再開',
  'Last error': '最後のエラー',
  'Send a test event': 'テストイベントを送る',
  'Send a test event to {name}?': '{name} にテストイベントを送りますか？',
  'A signed sample with made-up data. Type: {type}':
    '架空のデータに署名して送ります。種類：{type}',
  'It would be quarantined, so nothing would run.': '隔離されるため、何も実行されません。',
  'No destination would run.': '実行される配信先はありません。',
  'It would run at {names}.': '{names} で実行されます。',
  'It would run at {name} only if the filter takes it.':
    '{name} では、フィルターを通った場合にだけ実行されます。',
  'They treat it as a real event.': '配信先は本物のイベントとして扱います。',
  Send: '送信',
};
