-- From store format 2 to 3.

CREATE TABLE disposals (
    id INTEGER PRIMARY KEY REFERENCES cases,
    who TEXT NOT NULL,
    reason TEXT NOT NULL,
    disposed_at TEXT NOT NULL
);

-- Disposing of a case empties its runs and notes. The rows stay, so that no number is ever used twice.
DROP TRIGGER runs_are_not_changed;
CREATE TRIGGER runs_are_not_changed
    BEFORE UPDATE OF id, kind, document_id, page, corrections, software_version, model_version, made_at ON runs
    BEGIN SELECT raise(ABORT, 'runs are append-only'); END;
CREATE TRIGGER results_are_only_emptied BEFORE UPDATE OF result ON runs WHEN new.result != 'null'
    BEGIN SELECT raise(ABORT, 'runs are append-only'); END;
DROP TRIGGER notes_are_not_changed;
CREATE TRIGGER notes_are_not_changed BEFORE UPDATE OF id, subject, kind, who, run_id, opinion_id, made_at ON notes
    BEGIN SELECT raise(ABORT, 'notes are append-only'); END;
CREATE TRIGGER texts_are_only_emptied BEFORE UPDATE OF text ON notes WHEN new.text != ''
    BEGIN SELECT raise(ABORT, 'notes are append-only'); END;

-- The doctor's slow checks, as a worker last made them.
CREATE TABLE checks (
    name TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    detail TEXT NOT NULL
);

CREATE INDEX run_inputs_by_input ON run_inputs (input_run_id);
CREATE INDEX failed_documents ON documents (id) WHERE state = 'failed' AND dismissed_at IS NULL;
CREATE INDEX jobs_by_worker ON jobs (worker);
CREATE INDEX audit_of_backups ON audit (id) WHERE who = 'the backup';

PRAGMA user_version = 3;
