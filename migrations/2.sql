-- From format 1 to 2. The result must have the same definitions as schema.sql, in which an added
-- column therefore comes last. This runs before the server receives anything, so it must not read,
-- rewrite or index a large table. An added column is not checked against the rows that exist.

ALTER TABLE webhook_events    ADD COLUMN note_i18n TEXT;
ALTER TABLE variants          ADD COLUMN note_i18n TEXT;
ALTER TABLE history           ADD COLUMN note_i18n TEXT;
ALTER TABLE rejections        ADD COLUMN message_i18n TEXT;
ALTER TABLE deliveries        ADD COLUMN note_i18n TEXT;
ALTER TABLE attempts          ADD COLUMN summary_i18n TEXT;
ALTER TABLE destination_state ADD COLUMN reason_i18n TEXT;
ALTER TABLE catch_up_state    ADD COLUMN last_error_i18n TEXT;

ALTER TABLE tombstones ADD COLUMN body_sha256 BLOB;
DROP TRIGGER event_removed;
CREATE TRIGGER event_removed AFTER DELETE ON webhook_events BEGIN
  UPDATE event_counts SET n = n - 1
    WHERE source = old.source AND status = coalesce(old.quarantine, old.processing_status);
  INSERT INTO tombstones
    SELECT old.event_id, old.source, old.received_at,
           iif(old.quarantine IS NULL, NULL, old.body_sha256)
    WHERE old.id_origin <> 'random' ON CONFLICT DO NOTHING;
END;

CREATE TABLE clock_state (
  id      INTEGER PRIMARY KEY CHECK (id = 1),
  seen_at INTEGER NOT NULL,
  hold_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE bulk_jobs (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  selection   TEXT NOT NULL UNIQUE,
  action      TEXT NOT NULL,
  destination TEXT,
  forced      INTEGER NOT NULL,
  query       TEXT NOT NULL,
  state       TEXT NOT NULL,
  up_to       INTEGER NOT NULL,
  matched     INTEGER NOT NULL,
  count       INTEGER NOT NULL,
  started_at  INTEGER,
  reached     INTEGER,
  changed     INTEGER NOT NULL DEFAULT 0,
  message     TEXT NOT NULL DEFAULT '',
  message_i18n TEXT,
  started_by  TEXT,
  audit_entry INTEGER
) STRICT;

CREATE TABLE bulk_events (
  job   INTEGER NOT NULL REFERENCES bulk_jobs ON DELETE CASCADE,
  first INTEGER NOT NULL,
  kind  TEXT,
  n     INTEGER NOT NULL,
  bits  BLOB NOT NULL
) STRICT;
CREATE INDEX bulk_events_by_job ON bulk_events (job, first);

CREATE TABLE bulk_counts (
  job     INTEGER NOT NULL REFERENCES bulk_jobs ON DELETE CASCADE,
  subject TEXT NOT NULL,
  name    TEXT NOT NULL,
  n       INTEGER NOT NULL,
  PRIMARY KEY (job, subject, name)
) STRICT, WITHOUT ROWID;

ALTER TABLE history ADD COLUMN done_by TEXT;

CREATE TABLE audit_log (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  at      INTEGER NOT NULL,
  done_by TEXT NOT NULL,
  action  TEXT NOT NULL,
  details TEXT NOT NULL,
  count   INTEGER
) STRICT;
CREATE INDEX audit_log_by_age ON audit_log (at);

CREATE TABLE renames (
  kind     TEXT NOT NULL,
  old_name TEXT NOT NULL,
  new_name TEXT NOT NULL,
  stage    TEXT,
  reached  TEXT,
  PRIMARY KEY (kind, old_name)
) STRICT, WITHOUT ROWID;

CREATE TABLE notice_groups (
  type        TEXT NOT NULL,
  subject     TEXT NOT NULL,
  message     TEXT NOT NULL,
  message_i18n TEXT,
  page        TEXT NOT NULL,
  raised_at   INTEGER NOT NULL,
  repeats     INTEGER NOT NULL,
  wait_ms     INTEGER NOT NULL,
  summary_due INTEGER NOT NULL,
  quiet_at    INTEGER NOT NULL,
  PRIMARY KEY (type, subject)
) STRICT, WITHOUT ROWID;

CREATE TABLE value_sets (
  id          INTEGER PRIMARY KEY,
  pin         TEXT NOT NULL,
  destination TEXT
) STRICT;

CREATE TABLE staged_values (
  value_set  INTEGER NOT NULL REFERENCES value_sets,
  scope      TEXT NOT NULL,
  key        TEXT NOT NULL,
  value      TEXT,
  expires_at INTEGER,
  PRIMARY KEY (value_set, scope, key)
) STRICT, WITHOUT ROWID;

CREATE INDEX rejections_by_source ON rejections (source, minute);

ALTER TABLE sheets ADD COLUMN previous INTEGER;
ALTER TABLE sheets ADD COLUMN downloaded_row INTEGER;
ALTER TABLE sheets ADD COLUMN frozen_rows INTEGER;
ALTER TABLE sheets ADD COLUMN number_formats TEXT NOT NULL DEFAULT '';

-- These read the rows of sheets, but write none of them, and both indexes start empty.
ALTER TABLE sheet_rows ADD COLUMN row_id INTEGER;
ALTER TABLE sheet_rows ADD COLUMN event INTEGER;
CREATE INDEX sheet_rows_by_id ON sheet_rows (sheet, row_id) WHERE row_id IS NOT NULL;
CREATE INDEX sheet_rows_by_event ON sheet_rows (event) WHERE event IS NOT NULL;

ALTER TABLE attempts ADD COLUMN excerpt_cut TEXT;

-- These read only what has failed, through its indexes.
CREATE TABLE partly_failed_events (
  event INTEGER PRIMARY KEY REFERENCES webhook_events ON DELETE CASCADE
) STRICT;

INSERT INTO partly_failed_events
  SELECT DISTINCT event FROM deliveries INDEXED BY deliveries_failed
  CROSS JOIN webhook_events ON webhook_events.id = event
  WHERE status = 'failed' AND processing_status = 'processing';

DROP TRIGGER event_failed;
CREATE TRIGGER event_failed AFTER UPDATE OF processing_status ON webhook_events
WHEN (new.processing_status = 'failed') <> (old.processing_status = 'failed') BEGIN
  UPDATE activity SET failed = failed + iif(new.processing_status = 'failed', 1, -1)
    WHERE hour = new.received_at / 3600000 * 3600000;
END;

CREATE TRIGGER failed_event_removed AFTER DELETE ON webhook_events
WHEN old.processing_status = 'failed' BEGIN
  UPDATE activity SET failed = failed - 1 WHERE hour = old.received_at / 3600000 * 3600000;
END;

UPDATE activity SET failed = 0;
UPDATE activity SET failed = n FROM (
  SELECT received_at / 3600000 * 3600000 AS at, count(*) AS n FROM webhook_events
  WHERE processing_status = 'failed' GROUP BY at) WHERE hour = at;

ALTER TABLE attempts ADD COLUMN sent TEXT;

CREATE TABLE filter_refusals (
  event       INTEGER NOT NULL REFERENCES webhook_events ON DELETE CASCADE,
  destination TEXT NOT NULL,
  value       TEXT NOT NULL,
  at          INTEGER NOT NULL,
  PRIMARY KEY (event, destination)
) STRICT, WITHOUT ROWID;

CREATE TABLE script_triggers (
  destination   TEXT NOT NULL,
  id            TEXT NOT NULL,
  function      TEXT NOT NULL,
  is_configured INTEGER NOT NULL,
  schedule      TEXT,
  every         INTEGER NOT NULL,
  time_zone     TEXT NOT NULL,
  planned_at    INTEGER NOT NULL,
  due_at        INTEGER,
  fired_at      INTEGER,
  last_event    INTEGER,
  PRIMARY KEY (destination, id)
) STRICT, WITHOUT ROWID;
