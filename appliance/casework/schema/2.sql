-- From store format 1 to 2.

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    action TEXT NOT NULL,
    document_id INTEGER,
    details TEXT NOT NULL,  -- JSON; its `seals` are the hashes of the rows that the action wrote
    hash TEXT NOT NULL
);
CREATE INDEX audit_by_document ON audit (document_id);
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

PRAGMA user_version = 2;
