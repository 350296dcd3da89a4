-- Store format 1. Times are UTC, in ISO 8601.

CREATE TABLE originals (
    sha256 TEXT PRIMARY KEY,
    size_bytes INTEGER NOT NULL
);

CREATE TABLE cases (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 TEXT REFERENCES originals,  -- NULL where the file's bytes could not be taken in
    case_id INTEGER REFERENCES cases,  -- NULL is the tray
    name TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('queued', 'done', 'failed')),
    error TEXT,
    superseded_by INTEGER REFERENCES documents,
    disposed_at TEXT  -- the row stays as a tombstone
);
CREATE UNIQUE INDEX one_document_per_original_and_case ON documents (sha256, ifnull(case_id, 0));

CREATE TABLE scan_requests (
    id INTEGER PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'scanning', 'done', 'failed')),
    error TEXT,
    requested_at TEXT NOT NULL
);

CREATE TABLE arrivals (
    id INTEGER PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    device TEXT,
    settings TEXT NOT NULL,  -- JSON
    scan_request_id INTEGER REFERENCES scan_requests,
    arrived_at TEXT NOT NULL
);
CREATE INDEX arrivals_by_document ON arrivals (document_id);

CREATE TABLE corrections (
    id INTEGER PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents,
    page INTEGER NOT NULL,
    who TEXT NOT NULL,
    change TEXT NOT NULL,  -- JSON
    made_at TEXT NOT NULL
);
CREATE INDEX corrections_by_document ON corrections (document_id);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('analysis', 'comparison')),
    document_id INTEGER REFERENCES documents,  -- with page, the input of an analysis
    page INTEGER,
    corrections TEXT NOT NULL,  -- JSON list of the ids applied
    software_version TEXT NOT NULL,
    model_version TEXT NOT NULL,
    made_at TEXT NOT NULL,
    result TEXT NOT NULL  -- JSON
);
CREATE TRIGGER runs_are_not_changed BEFORE UPDATE ON runs BEGIN SELECT raise(ABORT, 'runs are append-only'); END;
CREATE TRIGGER runs_are_not_deleted BEFORE DELETE ON runs BEGIN SELECT raise(ABORT, 'runs are append-only'); END;

-- The analyses that a comparison was made from.
CREATE TABLE run_inputs (
    run_id INTEGER NOT NULL REFERENCES runs,
    side TEXT NOT NULL CHECK (side IN ('a', 'b')),
    input_run_id INTEGER NOT NULL REFERENCES runs,
    PRIMARY KEY (run_id, side, input_run_id)
);

-- Each page's current analysis, with its flag copied out for listings.
CREATE TABLE pages (
    document_id INTEGER NOT NULL REFERENCES documents,
    number INTEGER NOT NULL,
    run_id INTEGER NOT NULL UNIQUE REFERENCES runs,
    style TEXT NOT NULL,
    PRIMARY KEY (document_id, number)
);

CREATE TABLE jobs (
    document_id INTEGER PRIMARY KEY REFERENCES documents,
    worker TEXT,
    crashes INTEGER NOT NULL DEFAULT 0
);

-- What was last taken from each path in the inbox.
CREATE TABLE inbox_files (
    path BLOB PRIMARY KEY,
    signature TEXT NOT NULL,
    document_id INTEGER NOT NULL REFERENCES documents
);
CREATE INDEX inbox_files_by_document ON inbox_files (document_id);

CREATE TABLE status (
    part TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    detail TEXT NOT NULL
);

PRAGMA user_version = 1;
