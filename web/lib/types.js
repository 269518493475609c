// The replies of the admin API, which app/admin/openapi.json describes, and the shape of a view.

/** @import { I18n } from './i18n.js' */

/**
 * @typedef {'unknown_version' | 'unknown_type' | 'invalid_schema' | 'invalid_json' | 'missing_id'}
 *   QuarantineReason
 * @typedef {'retry' | 'replay' | 'release' | 'cancel' | 'delete' | 'try-now'} Action
 * @typedef {'deleted' | 'not_applicable' | 'quarantined' | 'duplicate' | 'unwanted' | 'stale'
 *   | 'superseded' | 'paused' | 'partly'} SkipReason
 * @typedef {'pending' | 'processing' | 'succeeded' | 'failed'} Progress
 * @typedef {Record<Progress | 'quarantined' | 'partly_failed', number>} Counts
 */

/**
 * @typedef {{
 *   id: number, source: string, event_id: string, event_type: string,
 *   schema_version: string?, entity: string?, sequence: string?,
 *   status: Progress, quarantine: QuarantineReason?, note: string?,
 *   occurred_at: string?, received_at: string, processed_at: string?,
 *   body_size: number, duplicates: number, deliveries: Delivery[], summary?: string,
 *   summary_i18n?: I18n?,
 * }} Event
 *
 * @typedef {{events: Event[], next_cursor: string?, searched_back_to: string?}} EventPage
 *
 * @typedef {Event & {
 *   id_origin: string, sent_at: string?, last_duplicate_at: string?, body_sha256: string,
 *   method: string, path: string, query: string, headers: {name: string, value: string}[],
 *   batch_size: number?, reply_size: number?,
 *   attempts: Attempt[], history: Deed[], variants: Variant[],
 *   filter_refusals: {destination: string, at: string, note: string, note_i18n: I18n?}[],
 *   added_rows: {book: string, sheet: string, count: number}[],
 *   confirmation_url: string?,
 * }} EventDetail
 *
 * @typedef {{text: string?, json: string?, problem: string?, problem_i18n: I18n?}} DecodedBody
 *
 * @typedef {{
 *   destination: string, message_id: string, status: Progress | 'skipped',
 *   reason: string?, note: string?, attempts: number,
 *   routed_at: string, due_at: string?, in_line: boolean, finished_at: string?,
 *   awaits_filter: boolean,
 * }} Delivery
 *
 * @typedef {{
 *   destination: string, number: number, message_id: string, started_at: string,
 *   duration_ms: number?, outcome: 'ok' | 'retry' | 'permanent' | 'interrupted' | null,
 *   code: number?, summary: string?, summary_i18n: I18n?, output: string,
 *   output_cut: 'start' | 'end' | null, sent: string?,
 * }} Attempt
 *
 * @typedef {{
 *   at: string, by: string, action: string, destination: string?, forced: boolean, note: string?,
 * }} Deed
 *
 * @typedef {{
 *   id: number, kind: 'duplicate' | 'corrected', received_at: string, body_size: number,
 *   note: string?,
 * }} Variant
 */

/**
 * @typedef {{
 *   version: string, user: string, role: 'admin' | 'viewer' | 'sheets', books?: string[],
 *   time_zone: string, revision: string,
 *   counts: Counts, rejected: number, stalled: number, failing: number, loaded_at: string,
 *   jobs: Job[], problems: Problem[],
 * }} Status
 *
 * @typedef {{code: string, subject: string?, message: string}} Problem
 *
 * @typedef {{
 *   id: number, action: Action | 'erase', q: string,
 *   state: 'running' | 'done' | 'stopped' | 'failed',
 *   count: number, changed: number, skipped: number, skips: Partial<Record<SkipReason, number>>,
 *   message: string?,
 * }} Job
 *
 * @typedef {{message: string, skipped: SkipReason?}} ActionResult
 * @typedef {{count: number, selection: string, kinds: Record<string, number>}} Selection
 *
 * @typedef {{at: string, arrived: number, failed: number}} Hour
 *
 * @typedef {{
 *   source: string, reason: QuarantineReason, count: number, q: string, values: string[],
 *   newest: Event, judged: number, ready: number, causes: Cause[],
 * }} QuarantineGroup
 *
 * @typedef {{reason: QuarantineReason, note: string, note_i18n: I18n?}} Fault
 * @typedef {Fault & {count: number, values: string[], accept_with: string?, remaining: Fault?}} Cause
 *
 * @typedef {{
 *   quarantine: Fault?, destinations: string[],
 *   objections: {destination: string, note: string, note_i18n: I18n?}[],
 *   filtered: string[],
 * }} Routing
 * @typedef {Routing & {event_type: string, event: number?}} TestEvent
 *
 * @typedef {{
 *   kind: 'name' | 'date' | 'comparison', word: string, q: string?, message: string,
 *   message_i18n: I18n?,
 * }} Hint
 *
 * @typedef {{
 *   source: string, reason: string, message: string, status: number, count: number,
 *   last_at: string, sample: {peer?: string, method?: string, size?: number, headers?: string[]},
 * }} Rejection
 *
 * @typedef {{
 *   name: string, configured: boolean, provider: string?, url: string?, counts: Counts,
 *   rejected: number, last_event_at: string?, token_waiting: boolean, catch_up: CatchUp?,
 * }} Source
 *
 * @typedef {{
 *   last_run_at: string?, last_error: string?, last_requested: number, recovered: Event[],
 *   recovered_count: number, waiting: number, given_up: number,
 * }} CatchUp
 *
 * @typedef {{
 *   name: string, configured: boolean, kind: string?, from: string[], order: string?,
 *   state: 'active' | 'held' | 'paused' | 'disabled', reason: string?, failing_since: string?,
 *   not_before: string?, counts: Record<Progress | 'skipped', number>,
 *   failing: boolean, next_retry_at: string?,
 *   last_error: {event: number, at: string, summary: string, summary_i18n: I18n?}?,
 *   triggers: Trigger[],
 * }} Destination
 *
 * @typedef {{
 *   id: string, function: string, configured: boolean, schedule: string?, every: number,
 *   time_zone: string?, next_run_at: string?,
 *   last_run: {at: string, event: number?, status: Progress?}?,
 * }} Trigger
 */

/**
 * @typedef {object} Route
 * @property {string} view The first segment after `#/`.
 * @property {string[]} parts The other segments.
 * @property {URLSearchParams} params
 */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {boolean} [isKept] It holds what the user typed, so it lasts until they sign out.
 * @property {(route: Route, signal: AbortSignal) => Promise<void>} show Brings the view up to date.
 *   Called for each of its URLs and whenever the server's data may have changed. A call aborts the
 *   signal of the one before.
 */

export {};
