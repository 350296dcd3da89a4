-- From store format 1 to 2.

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

ALTER TABLE documents ADD COLUMN dismissed_at TEXT;  -- when someone acknowledged its failure
CREATE INDEX documents_by_name ON documents (name);
CREATE INDEX documents_by_successor ON documents (superseded_by) WHERE superseded_by NOT NULL;

ALTER TABLE inbox_files ADD COLUMN disk TEXT;
ALTER TABLE inbox_files ADD COLUMN inode TEXT;
ALTER TABLE inbox_files ADD COLUMN gone INTEGER NOT NULL DEFAULT 0;  -- kept while it may turn up under a new name
CREATE INDEX inbox_files_by_inode ON inbox_files (inode);

ALTER TABLE scan_requests ADD COLUMN source TEXT;  -- NULL is the settings'
ALTER TABLE scan_requests ADD COLUMN case_name TEXT;
ALTER TABLE scan_requests ADD COLUMN who TEXT NOT NULL DEFAULT '';
CREATE INDEX arrivals_by_scan ON arrivals (scan_request_id);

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
ALTER TABLE documents ADD COLUMN exhibit_id INTEGER REFERENCES exhibits;
CREATE INDEX documents_by_exhibit ON documents (exhibit_id);
CREATE INDEX documents_by_case ON documents (case_id);
ALTER TABLE scan_requests ADD COLUMN exhibit_id INTEGER REFERENCES exhibits;
ALTER TABLE scan_requests ADD COLUMN replaces INTEGER REFERENCES documents;

-- What each comparison run is of. Runs of one `subject` share their notes.
CREATE TABLE pairings (
    id INTEGER PRIMARY KEY REFERENCES runs,
    questioned_id INTEGER NOT NULL REFERENCES documents,
    writer_id INTEGER REFERENCES writers,  -- NULL where the known documents were picked one by one
    subject TEXT NOT NULL
);
CREATE INDEX pairings_by_document ON pairings (questioned_id);
CREATE INDEX pairings_by_subject ON pairings (subject);
CREATE INDEX runs_by_document ON runs (document_id);
INSERT INTO pairings SELECT run_id, document_id, NULL, 'run ' || run_id
    FROM run_inputs JOIN runs ON id = input_run_id WHERE side = 'a' GROUP BY run_id;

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
