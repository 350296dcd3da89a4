-- Store format 2, the first that was released. Each later script leads on from it. Times are UTC, in ISO 8601.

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
    disposed_at TEXT,  -- the row stays as a tombstone
    dismissed_at TEXT,  -- when someone acknowledged its failure
    exhibit_id INTEGER REFERENCES exhibits
);
CREATE INDEX documents_by_name ON documents (name);
CREATE INDEX documents_by_successor ON documents (superseded_by) WHERE superseded_by NOT NULL;
CREATE INDEX documents_by_exhibit ON documents (exhibit_id);
CREATE INDEX documents_by_case ON documents (case_id);
CREATE UNIQUE INDEX one_document_per_original_and_case ON documents (sha256, ifnull(case_id, 0));

CREATE TABLE scan_requests (
    id INTEGER PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'scanning', 'done', 'failed')),
    error TEXT,
    requested_at TEXT NOT NULL,
    source TEXT,  -- NULL is the settings'
    case_name TEXT,
    who TEXT NOT NULL DEFAULT '',
    exhibit_id INTEGER REFERENCES exhibits,
    replaces INTEGER REFERENCES documents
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
CREATE INDEX arrivals_by_scan ON arrivals (scan_request_id);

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
CREATE INDEX runs_by_document ON runs (document_id);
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
    document_id INTEGER NOT NULL REFERENCES documents,
    disk TEXT,
    inode TEXT,
    gone INTEGER NOT NULL DEFAULT 0  -- kept while it may turn up under a new name
);
CREATE INDEX inbox_files_by_document ON inbox_files (document_id);
CREATE INDEX inbox_files_by_inode ON inbox_files (inode);

CREATE TABLE status (
    part TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    detail TEXT NOT NULL
);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    action TEXT NOT NULL,
    document_id INTEGER,
    case_id INTEGER,
    details TEXT NOT NULL,  -- JSON; its `seals` are the hashes of the rows that the action wrote
    hash TEXT NOT NULL
);
CREATE INDEX audit_by_document ON audit (document_id);
CREATE INDEX audit_by_case ON audit (case_id);
CREATE TRIGGER audit_is_not_changed BEFORE UPDATE ON audit BEGIN SELECT raise(ABORT, 'the log is append-only'); END;
CREATE TRIGGER audit_is_not_deleted BEFORE DELETE ON audit BEGIN SELECT raise(ABORT, 'the log is append-only'); END;

CREATE TABLE writers (
    id INTEGER PRIMARY KEY,
    case_id INTEGER NOT NULL REFERENCES cases,
    name TEXT NOT NULL COLLATE NOCASE,
    UNIQUE (case_id, name)
);

CREATE TABLE exhibits (
    id INTEGER PRIMARY KEY,
    case_id INTEGER NOT NULL REFERENCES cases,
    label TEXT NOT NULL COLLATE NOCASE,
    description TEXT NOT NULL,
    writer_id INTEGER REFERENCES writers,  -- NULL is questioned
    UNIQUE (case_id, label)
);

-- What each comparison run is of. Runs of one `subject` share their notes.
CREATE TABLE pairings (
    id INTEGER PRIMARY KEY REFERENCES runs,
    questioned_id INTEGER NOT NULL REFERENCES documents,
    writer_id INTEGER REFERENCES writers,  -- NULL where the known documents were picked one by one
    subject TEXT NOT NULL
);
CREATE INDEX pairings_by_document ON pairings (questioned_id);
CREATE INDEX pairings_by_subject ON pairings (subject);

CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    subject TEXT NOT NULL,  -- an exhibit's or a pairing's
    kind TEXT NOT NULL CHECK (kind IN ('custody', 'observation', 'opinion', 'agrees', 'disagrees')),
    who TEXT NOT NULL,
    text TEXT NOT NULL,
    run_id INTEGER REFERENCES runs,
    opinion_id INTEGER REFERENCES notes,  -- what a review is of
    made_at TEXT NOT NULL
);
CREATE INDEX notes_by_subject ON notes (subject);
CREATE TRIGGER notes_are_not_changed BEFORE UPDATE ON notes BEGIN SELECT raise(ABORT, 'notes are append-only'); END;
CREATE TRIGGER notes_are_not_deleted BEFORE DELETE ON notes BEGIN SELECT raise(ABORT, 'notes are append-only'); END;

CREATE TABLE reports (
    id INTEGER PRIMARY KEY,
    reference TEXT NOT NULL UNIQUE,
    case_id INTEGER NOT NULL REFERENCES cases,
    sha256 TEXT NOT NULL,  -- of the PDF, which is kept as an original is
    run_ids TEXT NOT NULL,  -- JSON
    amends TEXT REFERENCES reports (reference),
    who TEXT NOT NULL,
    issued_at TEXT NOT NULL
);
CREATE INDEX reports_by_case ON reports (case_id);
CREATE TRIGGER reports_are_not_changed BEFORE UPDATE ON reports BEGIN SELECT raise(ABORT, 'reports are append-only'); END;
CREATE TRIGGER reports_are_not_deleted BEFORE DELETE ON reports BEGIN SELECT raise(ABORT, 'reports are append-only'); END;

CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    full_name TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('technician', 'examiner', 'administrator')),
    password_hash TEXT,
    disabled INTEGER NOT NULL DEFAULT 0
);

-- Sessions, links and API tokens, of which only the hash is kept.
CREATE TABLE credentials (
    sha256 TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    account_id INTEGER REFERENCES accounts,
    label TEXT NOT NULL,
    expires_at TEXT NOT NULL
);

PRAGMA user_version = 2;
