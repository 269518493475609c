-- The database of ukebako, format version 2. The build embeds this file, and a new database is
-- made from it; migrations/ brings an older one to the same structure. Times are Unix milliseconds.
-- Sources and destinations are names from the configuration. A column that ends in _i18n holds the
-- code and values of the English sentence of that name, as JSON, or NULL if it has no code.
--
-- Read the database with any tool, but leave writing and checkpoints to ukebako.

-- Events -----------------------------------------------------------------------------------------

CREATE TABLE webhook_events (
  id                INTEGER PRIMARY KEY AUTOINCREMENT,  -- arrival order; never used twice
  source            TEXT NOT NULL,
  event_id          TEXT NOT NULL,
  -- sender: the sender's own id.     content: HASH@TIME, for senders with no lasting id.
  -- random: the sender gave none.    broken: sha256:HEX, for a request that lacks its id or JSON.
  id_origin         TEXT NOT NULL,
  event_type        TEXT NOT NULL,                      -- '' when the sender gave none
  schema_version    TEXT,                               -- text, since some senders use dates
  entity            TEXT,
  sequence          INTEGER,
  occurred_at       INTEGER,
  sent_at           INTEGER,                            -- the first send, where catch-up knows it
  received_at       INTEGER NOT NULL,
  body_size         INTEGER NOT NULL,
  body_sha256       BLOB NOT NULL,
  duplicates        INTEGER NOT NULL DEFAULT 0,
  last_duplicate_at INTEGER,
  processing_status TEXT NOT NULL,                      -- pending, processing, succeeded or failed
  quarantine        TEXT,                               -- the reason's code
  note              TEXT,                               -- a sentence: why quarantined or not routed
  processed_at      INTEGER,
  note_i18n         TEXT,
  UNIQUE (event_id, source),
  CONSTRAINT quarantine_is_failed CHECK (quarantine IS NULL OR processing_status = 'failed'),
  CONSTRAINT final_status_has_time CHECK (
    CASE WHEN processed_at IS NULL
      THEN processing_status = 'pending' OR processing_status = 'processing'
      ELSE processing_status = 'succeeded' OR processing_status = 'failed' END)
) STRICT;
CREATE INDEX events_by_status   ON webhook_events (processing_status);
CREATE INDEX events_by_source   ON webhook_events (source);
CREATE INDEX events_by_type     ON webhook_events (event_type);
CREATE INDEX events_by_time     ON webhook_events (received_at);
CREATE INDEX events_by_entity   ON webhook_events (entity) WHERE entity IS NOT NULL;
CREATE INDEX events_quarantined ON webhook_events (id) WHERE quarantine IS NOT NULL;
CREATE INDEX events_by_reason   ON webhook_events (quarantine, source) WHERE quarantine IS NOT NULL;

-- Apart from the event, so that a change of status does not write the body again.
CREATE TABLE payloads (
  event   INTEGER PRIMARY KEY REFERENCES webhook_events ON DELETE CASCADE,
  batch   INTEGER REFERENCES batches,
  request TEXT,           -- JSON: method, path, query and headers, less credentials
  body    BLOB NOT NULL,  -- the exact bytes; for an element of a batch, in the sender's wrapper
  CONSTRAINT request_is_stored_once CHECK ((request IS NULL) <> (batch IS NULL))
) STRICT;
CREATE INDEX payloads_by_batch ON payloads (batch) WHERE batch IS NOT NULL;

-- A request that carried several events, as received. It goes with the last of them.
CREATE TABLE batches (
  id      INTEGER PRIMARY KEY,
  request TEXT NOT NULL,
  body    BLOB NOT NULL
) STRICT;

CREATE TRIGGER batch_emptied AFTER DELETE ON payloads WHEN old.batch IS NOT NULL BEGIN
  DELETE FROM batches
  WHERE id = old.batch AND NOT EXISTS (SELECT 1 FROM payloads WHERE batch = old.batch);
END;

-- Other bodies that came under an event's id.
CREATE TABLE variants (
  id          INTEGER PRIMARY KEY,
  event       INTEGER NOT NULL REFERENCES webhook_events ON DELETE CASCADE,
  -- duplicate: differed, and did not run.    corrected: was quarantined, then replaced.
  kind        TEXT NOT NULL CHECK (kind IN ('duplicate', 'corrected')),
  received_at INTEGER NOT NULL,
  note        TEXT,  -- why a corrected body was quarantined
  body_sha256 BLOB NOT NULL,
  body        BLOB NOT NULL,
  note_i18n   TEXT,
  UNIQUE (event, body_sha256)
) STRICT;

-- What was done to an event after it arrived, apart from its attempts.
CREATE TABLE history (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  event       INTEGER NOT NULL REFERENCES webhook_events ON DELETE CASCADE,
  at          INTEGER NOT NULL,
  action      TEXT NOT NULL,  -- retry, replay, release, cancel or correct
  destination TEXT,           -- when it concerned only one
  forced      INTEGER NOT NULL DEFAULT 0,
  note        TEXT,
  note_i18n   TEXT,
  done_by     TEXT  -- a user. NULL: the sender for a correction, and else the admin of format 1
) STRICT;
CREATE INDEX history_by_event ON history (event);

-- The ids of deleted and pruned events, so that a resend is still a duplicate.
CREATE TABLE tombstones (
  event_id    TEXT NOT NULL,
  source      TEXT NOT NULL,
  received_at INTEGER NOT NULL,
  body_sha256 BLOB,  -- only if it was deleted in quarantine: another body is then no duplicate
  PRIMARY KEY (event_id, source)
) STRICT, WITHOUT ROWID;
CREATE INDEX tombstones_by_age ON tombstones (received_at);

-- For senders whose signature leaves out the body: the content that each signed token came with.
CREATE TABLE nonces (
  source      TEXT NOT NULL,
  nonce       TEXT NOT NULL,
  body_sha256 BLOB NOT NULL,
  received_at INTEGER NOT NULL,
  PRIMARY KEY (source, nonce)
) STRICT, WITHOUT ROWID;
CREATE INDEX nonces_by_age ON nonces (received_at);

-- Refused requests, as totals, so that the table stays small whatever strangers send.
CREATE TABLE rejections (
  minute  INTEGER NOT NULL,  -- its first millisecond
  source  TEXT NOT NULL,     -- '' for every unknown path
  reason  TEXT NOT NULL,     -- a code
  count   INTEGER NOT NULL,
  status  INTEGER NOT NULL,  -- of the reply
  last_at INTEGER NOT NULL,
  message TEXT NOT NULL,     -- the cause and what to check
  sample  TEXT NOT NULL,     -- JSON: peer, method, size and header names; no body and no secret
  message_i18n TEXT,
  PRIMARY KEY (minute, source, reason)
) STRICT, WITHOUT ROWID;
CREATE INDEX rejections_by_source ON rejections (source, minute);

-- Lets the server notice a jump of the clock, and remember it, across a restart.
CREATE TABLE clock_state (
  id      INTEGER PRIMARY KEY CHECK (id = 1),
  seen_at INTEGER NOT NULL,  -- a recent time at which the server ran
  hold_ms INTEGER NOT NULL   -- how much longer pruning and the rotation of backups wait
) STRICT;

-- Totals, kept by triggers so that no page has to count rows -------------------------------------

-- The numbers are not declared NOT NULL: a trigger that could break a constraint makes SQLite copy
-- every page that each insert touches, in case it has to be undone.

CREATE TABLE event_counts (
  source TEXT NOT NULL,
  status TEXT NOT NULL,  -- a processing_status; but a quarantined event counts under its reason
  n      INTEGER,
  PRIMARY KEY (source, status)
) STRICT, WITHOUT ROWID;

CREATE TABLE activity (
  hour    INTEGER PRIMARY KEY,  -- its first millisecond
  arrived INTEGER,
  failed  INTEGER               -- of those that arrived, the events whose status is failed now
) STRICT;

CREATE TRIGGER event_added AFTER INSERT ON webhook_events BEGIN
  INSERT INTO event_counts VALUES (new.source, coalesce(new.quarantine, new.processing_status), 1)
    ON CONFLICT DO UPDATE SET n = n + 1;
  INSERT INTO activity
    VALUES (new.received_at / 3600000 * 3600000, 1, new.processing_status = 'failed')
    ON CONFLICT DO UPDATE SET arrived = arrived + 1, failed = failed + excluded.failed;
END;

CREATE TRIGGER event_moved AFTER UPDATE OF source, processing_status, quarantine ON webhook_events
BEGIN
  UPDATE event_counts SET n = n - 1
    WHERE source = old.source AND status = coalesce(old.quarantine, old.processing_status);
  INSERT INTO event_counts VALUES (new.source, coalesce(new.quarantine, new.processing_status), 1)
    ON CONFLICT DO UPDATE SET n = n + 1;
END;

CREATE TRIGGER event_failed AFTER UPDATE OF processing_status ON webhook_events
WHEN (new.processing_status = 'failed') <> (old.processing_status = 'failed') BEGIN
  UPDATE activity SET failed = failed + iif(new.processing_status = 'failed', 1, -1)
    WHERE hour = new.received_at / 3600000 * 3600000;
END;

CREATE TRIGGER failed_event_removed AFTER DELETE ON webhook_events
WHEN old.processing_status = 'failed' BEGIN
  UPDATE activity SET failed = failed - 1 WHERE hour = old.received_at / 3600000 * 3600000;
END;

CREATE TRIGGER event_removed AFTER DELETE ON webhook_events BEGIN
  UPDATE event_counts SET n = n - 1
    WHERE source = old.source AND status = coalesce(old.quarantine, old.processing_status);
  INSERT INTO tombstones
    SELECT old.event_id, old.source, old.received_at,
           iif(old.quarantine IS NULL, NULL, old.body_sha256)
    WHERE old.id_origin <> 'random' ON CONFLICT DO NOTHING;
END;

-- Deliveries -------------------------------------------------------------------------------------

-- One row for each event and destination. Only a retry waits for a time, so a change of the clock
-- cannot touch a backlog. Ordered deliveries share a lane, in which all but the head are in line
-- and absent from deliveries_due, so a blocked lane costs nothing to pass over.
CREATE TABLE deliveries (
  id            INTEGER PRIMARY KEY,
  event         INTEGER NOT NULL REFERENCES webhook_events ON DELETE CASCADE,
  destination   TEXT NOT NULL,
  message_id    TEXT NOT NULL,               -- the outgoing webhook-id
  status        TEXT NOT NULL,               -- pending, processing, succeeded, failed or skipped
  -- failed: permanent, exhausted, interrupted or cancelled.  skipped: stale, superseded or
  -- unwanted.  processing: cancelled, while its attempt is being ended.
  reason        TEXT,
  note          TEXT,                        -- the same as a sentence
  attempts      INTEGER NOT NULL DEFAULT 0,  -- only grows, which fences off late results
  tries         INTEGER NOT NULL DEFAULT 0,  -- its place in the retry schedule
  interruptions INTEGER NOT NULL DEFAULT 0,  -- in a row
  routed_at     INTEGER NOT NULL,
  due_at        INTEGER,                     -- of the retry that it waits for; NULL: ready now
  wait_ms       INTEGER,                     -- the whole length of that wait
  finished_at   INTEGER,
  lane          TEXT,                        -- when ordered: SOURCE/ENTITY, or '' with no entity;
                                             -- 'filter' until the filter has taken it
  rank          INTEGER,                     -- the event's sequence, where the order goes by it
  in_line       INTEGER NOT NULL DEFAULT 0,  -- waits behind another delivery of its lane
  forced        INTEGER NOT NULL DEFAULT 0,  -- passes the guards of its order
  note_i18n     TEXT,
  UNIQUE (event, destination),
  CONSTRAINT final_status_has_time CHECK (
    (finished_at IS NULL) = (status = 'pending' OR status = 'processing')),
  CONSTRAINT only_pending_waits CHECK (status = 'pending' OR (due_at IS NULL AND in_line = 0)),
  CONSTRAINT line_has_lane CHECK (in_line = 0 OR lane IS NOT NULL)
) STRICT;
CREATE INDEX deliveries_due ON deliveries (destination, due_at, event)
  WHERE status = 'pending' AND in_line = 0;
CREATE INDEX deliveries_running ON deliveries (destination) WHERE status = 'processing';
CREATE INDEX deliveries_failed  ON deliveries (destination, event) WHERE status = 'failed';
CREATE INDEX deliveries_by_lane ON deliveries (destination, lane, in_line, rank, event)
  WHERE lane IS NOT NULL AND finished_at IS NULL;

-- Events with one delivery that has failed and another that is open. Their status is processing.
CREATE TABLE partly_failed_events (
  event INTEGER PRIMARY KEY REFERENCES webhook_events ON DELETE CASCADE
) STRICT;

-- Inserted before the side effect, so that a crash leaves a trace.
CREATE TABLE attempts (
  delivery    INTEGER NOT NULL REFERENCES deliveries ON DELETE CASCADE,
  number      INTEGER NOT NULL,
  message_id  TEXT NOT NULL,
  started_at  INTEGER NOT NULL,
  duration_ms INTEGER,
  outcome     TEXT,     -- ok, retry, permanent or interrupted; NULL while it runs
  code        INTEGER,  -- the HTTP status or the exit status
  summary     TEXT,
  excerpt     BLOB,     -- of the output, log or answer
  summary_i18n TEXT,
  excerpt_cut TEXT,     -- start or end, if that part is missing
  sent        TEXT,     -- the start of it, where a transform or a path has shaped it
  UNIQUE (delivery, number)
) STRICT;

-- The events that a destination's filter has turned down, which therefore have no delivery there.
CREATE TABLE filter_refusals (
  event       INTEGER NOT NULL REFERENCES webhook_events ON DELETE CASCADE,
  destination TEXT NOT NULL,
  value       TEXT NOT NULL,  -- what the filter gave, such as false
  at          INTEGER NOT NULL,
  PRIMARY KEY (event, destination)
) STRICT, WITHOUT ROWID;

-- The output of a source's `reply_from` destination. A duplicate gets the same reply.
CREATE TABLE replies (
  event        INTEGER PRIMARY KEY REFERENCES webhook_events ON DELETE CASCADE,
  content_type TEXT NOT NULL,
  body         BLOB NOT NULL
) STRICT;

-- The newest event that each lane has attempted. It outlives the event, and is never pruned.
CREATE TABLE lane_marks (
  destination TEXT NOT NULL,
  lane        TEXT NOT NULL,
  event       INTEGER NOT NULL,
  sequence    INTEGER,
  sent_at     INTEGER,
  received_at INTEGER NOT NULL,
  PRIMARY KEY (destination, lane)
) STRICT, WITHOUT ROWID;

CREATE TABLE destination_state (
  destination   TEXT PRIMARY KEY,
  state         TEXT NOT NULL,     -- active, held, paused or disabled
  reason        TEXT NOT NULL,     -- a sentence, or ''
  strikes       INTEGER NOT NULL,  -- failures in a row that point at it rather than at an event
  failing_since INTEGER,           -- the first failure since the last success
  held_since    INTEGER,           -- when it was found down, or first asked us to slow down
  not_before    INTEGER,           -- the next probe, or the end of a Retry-After
  probe_at      INTEGER,           -- the next probe, while it seems down but is not held
  lane_order    TEXT NOT NULL,     -- the `order` in which its open deliveries are arranged
  arranged_to   INTEGER,           -- while that is being done: the last event dealt with
  reason_i18n   TEXT
) STRICT, WITHOUT ROWID;

CREATE TABLE delivery_counts (
  destination TEXT NOT NULL,
  status      TEXT NOT NULL,
  n           INTEGER NOT NULL,
  PRIMARY KEY (destination, status)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER delivery_added AFTER INSERT ON deliveries BEGIN
  INSERT INTO delivery_counts VALUES (new.destination, new.status, 1)
    ON CONFLICT DO UPDATE SET n = n + 1;
END;

CREATE TRIGGER delivery_moved AFTER UPDATE OF destination, status ON deliveries BEGIN
  UPDATE delivery_counts SET n = n - 1 WHERE destination = old.destination AND status = old.status;
  INSERT INTO delivery_counts VALUES (new.destination, new.status, 1)
    ON CONFLICT DO UPDATE SET n = n + 1;
END;

CREATE TRIGGER delivery_removed AFTER DELETE ON deliveries BEGIN
  UPDATE delivery_counts SET n = n - 1 WHERE destination = old.destination AND status = old.status;
END;

-- Work that takes many transactions ---------------------------------------------------------------

CREATE TABLE bulk_jobs (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  selection   TEXT NOT NULL UNIQUE,        -- random; a request that repeats it gets this job
  action      TEXT NOT NULL,
  destination TEXT,
  forced      INTEGER NOT NULL,
  query       TEXT NOT NULL,
  state       TEXT NOT NULL,               -- selected (a dry run), running, done, stopped or failed
  up_to       INTEGER NOT NULL,            -- the highest event that was considered
  matched     INTEGER NOT NULL,
  count       INTEGER NOT NULL,            -- of the events to act on
  started_at  INTEGER,
  reached     INTEGER,                     -- the last event dealt with
  changed     INTEGER NOT NULL DEFAULT 0,
  message     TEXT NOT NULL DEFAULT '',    -- why it failed, or why the last event was skipped
  message_i18n TEXT,
  started_by  TEXT,                        -- a user
  audit_entry INTEGER                      -- whose count follows `changed`; it may have expired
) STRICT;

-- The events that a job has selected, until it ends.
CREATE TABLE bulk_events (
  job   INTEGER NOT NULL REFERENCES bulk_jobs ON DELETE CASCADE,
  first INTEGER NOT NULL,  -- the event that the lowest bit stands for
  kind  TEXT,              -- cancelled or quarantined, which a request can leave out
  n     INTEGER NOT NULL,  -- of bits that are set
  bits  BLOB NOT NULL
) STRICT;
CREATE INDEX bulk_events_by_job ON bulk_events (job, first);

CREATE TABLE bulk_counts (
  job     INTEGER NOT NULL REFERENCES bulk_jobs ON DELETE CASCADE,
  subject TEXT NOT NULL,  -- kind: matched events of a kind.    skip: events skipped for a reason.
  name    TEXT NOT NULL,
  n       INTEGER NOT NULL,
  PRIMARY KEY (job, subject, name)
) STRICT, WITHOUT ROWID;

-- A `renamed_from`, until its rows have moved and it has left the configuration.
CREATE TABLE renames (
  kind     TEXT NOT NULL,  -- source, destination or book
  old_name TEXT NOT NULL,
  new_name TEXT NOT NULL,
  stage    TEXT,           -- the table whose rows are being moved; NULL once all have
  reached  TEXT,           -- the last key dealt with in that table
  PRIMARY KEY (kind, old_name)
) STRICT, WITHOUT ROWID;

-- The audit log ----------------------------------------------------------------------------------

-- Who did what. It holds no body, cell or query, since it outlives what is deleted.
CREATE TABLE audit_log (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  at      INTEGER NOT NULL,
  done_by TEXT NOT NULL,
  action  TEXT NOT NULL,
  details TEXT NOT NULL,  -- a JSON object of names and numbers, all as strings
  count   INTEGER         -- of events, rows or cells
) STRICT;
CREATE INDEX audit_log_by_age ON audit_log (at);

-- Notices ----------------------------------------------------------------------------------------

-- The repeats of each notice, until they go as one summary. Each start stores what is left as
-- summaries, and empties the table.
CREATE TABLE notice_groups (
  type        TEXT NOT NULL,
  subject     TEXT NOT NULL,
  message     TEXT NOT NULL,     -- these four are of the latest notice
  message_i18n TEXT,
  page        TEXT NOT NULL,
  raised_at   INTEGER NOT NULL,
  repeats     INTEGER NOT NULL,  -- that no message stands for yet
  wait_ms     INTEGER NOT NULL,  -- between summaries
  summary_due INTEGER NOT NULL,  -- these two are on the machine's steady clock
  quiet_at    INTEGER NOT NULL,
  PRIMARY KEY (type, subject)
) STRICT, WITHOUT ROWID;

-- GitHub catch-up --------------------------------------------------------------------------------

CREATE TABLE catch_up_state (
  source         TEXT PRIMARY KEY,
  hook           TEXT NOT NULL,
  checked_up_to  INTEGER,           -- deliveries sent before this need no second look
  last_run_at    INTEGER NOT NULL,
  last_error     TEXT,
  last_requested INTEGER NOT NULL,  -- redeliveries asked for in that run
  not_before     INTEGER,           -- while GitHub's rate limit lasts
  last_error_i18n TEXT
) STRICT, WITHOUT ROWID;

-- Deliveries that GitHub failed to make and was asked to make again.
CREATE TABLE missed_deliveries (
  source      TEXT NOT NULL,
  event_id    TEXT NOT NULL,     -- the delivery's GUID
  delivery_id TEXT NOT NULL,     -- GitHub's number for it
  sent_at     INTEGER NOT NULL,  -- of GitHub's first try
  tries       INTEGER NOT NULL,
  given_up    INTEGER NOT NULL DEFAULT 0,  -- its tries are spent, and the operator was told
  PRIMARY KEY (source, event_id)
) STRICT, WITHOUT ROWID;

-- Sheets and scripts -----------------------------------------------------------------------------

-- A sheet whose book is '' is hidden: a large change is being staged in it, or it was deleted or
-- replaced and its rows are being swept. So a sheet gets a new id with each large change.
CREATE TABLE sheets (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  book         TEXT NOT NULL,
  name         TEXT NOT NULL,
  position     INTEGER NOT NULL,
  column_count INTEGER NOT NULL DEFAULT 0,  -- the last column with content
  row_offset   INTEGER NOT NULL DEFAULT 0,  -- lets rows come and go at the top and move no others
  revision     INTEGER NOT NULL DEFAULT 0,  -- grows with each change
  previous     INTEGER,  -- the hidden sheet that an import replaced, which is kept for a restore
  downloaded_row INTEGER,  -- the highest row_id at the last download or import
  frozen_rows  INTEGER,  -- NULL until a script or an import says
  number_formats TEXT NOT NULL DEFAULT '',  -- JSON; see app/apps_script/services/layout.js
  UNIQUE (book, name)
) STRICT;

-- Rows with no content are absent.
CREATE TABLE sheet_rows (
  sheet INTEGER NOT NULL REFERENCES sheets ON DELETE CASCADE,
  place INTEGER NOT NULL,  -- the row number plus its sheet's row_offset
  -- A JSON array of strings, numbers, booleans and {"date": TIME}. A value that was read from text
  -- may be {"value" or "date", "text"}.
  cells TEXT NOT NULL,
  -- These two stay with a row when it moves or changes. A new row's id is the time in microseconds.
  -- A row of format 1 has none until it is written: its place is its id.
  row_id INTEGER,
  event  INTEGER,  -- that added the row; the event may have been deleted since
  PRIMARY KEY (sheet, place)
) STRICT, WITHOUT ROWID;
CREATE INDEX sheet_rows_by_id ON sheet_rows (sheet, row_id) WHERE row_id IS NOT NULL;
CREATE INDEX sheet_rows_by_event ON sheet_rows (event) WHERE event IS NOT NULL;

-- What scripts keep in PropertiesService and CacheService. Configured properties are not here.
CREATE TABLE script_values (
  destination TEXT NOT NULL,
  scope       TEXT NOT NULL,
  key         TEXT NOT NULL,
  value       TEXT NOT NULL,
  expires_at  INTEGER,  -- for the cache
  PRIMARY KEY (destination, scope, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX script_values_by_expiry ON script_values (expires_at) WHERE expires_at IS NOT NULL;

-- The timed functions of scripts. A row moves on in the transaction that stores its firing.
CREATE TABLE script_triggers (
  destination   TEXT NOT NULL,
  id            TEXT NOT NULL,     -- digits; for a configured trigger, its function
  function      TEXT NOT NULL,
  is_configured INTEGER NOT NULL,  -- or else the script has made it
  schedule      TEXT,              -- a cron expression or a duration; NULL: it fires once
  every         INTEGER NOT NULL,  -- 2 takes every second time of the cron expression
  time_zone     TEXT NOT NULL,
  planned_at    INTEGER NOT NULL,  -- when due_at was worked out
  due_at        INTEGER,           -- NULL: it fires no more
  fired_at      INTEGER,
  last_event    INTEGER,           -- of that firing; the event may have been deleted since
  PRIMARY KEY (destination, id)
) STRICT, WITHOUT ROWID;

-- A large change of script values. It is hidden while it is staged, and then in force over
-- script_values, and over older sets, until it has been merged in.
CREATE TABLE value_sets (
  id          INTEGER PRIMARY KEY,
  pin         TEXT NOT NULL,  -- by which the server knows a set that it is still staging
  destination TEXT            -- NULL while it is hidden
) STRICT;

CREATE TABLE staged_values (
  value_set  INTEGER NOT NULL REFERENCES value_sets,
  scope      TEXT NOT NULL,
  key        TEXT NOT NULL,
  value      TEXT,  -- NULL: the key is removed
  expires_at INTEGER,
  PRIMARY KEY (value_set, scope, key)
) STRICT, WITHOUT ROWID;
