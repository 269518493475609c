// Scripts' triggers and runs by hand, in Japanese.
export default {
  'Trigger: {name}': 'トリガー：{name}',
  Schedule: 'スケジュール',
  Once: '1回のみ',
  '1 time in {n}': '{n}回に1回',
  'made by the script': 'スクリプトが作成',
  'Next run': '次回の実行',
  'No more': '予定なし',
  'waits until you resume': '再開するまで待機',
  'Run a function': '関数を実行',
  'Run a function of {name}': '{name} の関数を実行',
  Function: '関数',
  'It gets no argument. The run becomes an event, which shows its log.':
    '引数なしで呼び出します。実行はイベントとして記録され、そこでログを確認できます。',
  'If you have edited the script, reload the server first.':
    'スクリプトを編集した場合は、先に ukebako を再読み込みしてください。',
  Run: '実行',
  "Runs of scripts' functions, by a trigger or by hand.":
    'トリガーまたは手動による、スクリプトの関数の実行です。',
};
