-- From store format 3 to 4.

-- A reference collection is kept as a case is. Its known writers stand for a population.
CREATE TABLE reference_collections (
    id INTEGER PRIMARY KEY REFERENCES cases
);

CREATE TABLE case_references (
    id INTEGER PRIMARY KEY REFERENCES cases,
    collection_id INTEGER REFERENCES reference_collections  -- NULL once the choice is taken back
);

CREATE TABLE run_references (
    id INTEGER PRIMARY KEY REFERENCES runs,
    collection_id INTEGER NOT NULL REFERENCES reference_collections,
    analyses TEXT NOT NULL  -- JSON: the runs of each reference writer's pages
);
CREATE INDEX run_references_by_collection ON run_references (collection_id);

PRAGMA user_version = 4;
