-- The database of a format 1 store, with synthetic pages. It is refused, and left as it is.
BEGIN TRANSACTION;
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
INSERT INTO "arrivals" VALUES(1,1,'folder','Case 1/synthetic-print.png',NULL,'{}',NULL,'2027-01-02T17:36:51+00:00');
INSERT INTO "arrivals" VALUES(2,2,'scanner','synthetic-cursive.png','Noname PNM file reader (pnm:0)','{"resolution": 300.0}',NULL,'2027-01-02T17:36:51+00:00');
CREATE TABLE cases (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);
INSERT INTO "cases" VALUES(1,'Case 1');
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents,
    page INTEGER NOT NULL,
    who TEXT NOT NULL,
    change TEXT NOT NULL,  -- JSON
    made_at TEXT NOT NULL
);
INSERT INTO "corrections" VALUES(1,1,1,'a user at this box','{"type":"word_gap","px":30.0}','2027-01-02T17:36:51+00:00');
INSERT INTO "corrections" VALUES(2,1,1,'a user at this box','{"type":"mark","letter":"a","box":[176,201,35,41]}','2027-01-02T17:36:51+00:00');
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
INSERT INTO "documents" VALUES(1,'26edfbb9cc28d7234b04843d77720eb53a31b1f66b729f0ddb6aa1fafa5a5a45',1,'Case 1/synthetic-print.png','done',NULL,NULL,NULL);
INSERT INTO "documents" VALUES(2,'a4e219ce2131950d17b2ed768da7e2809ac7814f0fb126fd7273e4396c9acdc7',NULL,'synthetic-cursive.png','done',NULL,NULL,NULL);
CREATE TABLE inbox_files (
    path BLOB PRIMARY KEY,
    signature TEXT NOT NULL,
    document_id INTEGER NOT NULL REFERENCES documents
);
INSERT INTO "inbox_files" VALUES(X'4361736520312F73796E7468657469632D7072696E742E706E67','1 1 1',1);
CREATE TABLE jobs (
    document_id INTEGER PRIMARY KEY REFERENCES documents,
    worker TEXT,
    crashes INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE originals (
    sha256 TEXT PRIMARY KEY,
    size_bytes INTEGER NOT NULL
);
INSERT INTO "originals" VALUES('26edfbb9cc28d7234b04843d77720eb53a31b1f66b729f0ddb6aa1fafa5a5a45',20571);
INSERT INTO "originals" VALUES('a4e219ce2131950d17b2ed768da7e2809ac7814f0fb126fd7273e4396c9acdc7',21216);
CREATE TABLE pages (
    document_id INTEGER NOT NULL REFERENCES documents,
    number INTEGER NOT NULL,
    run_id INTEGER NOT NULL UNIQUE REFERENCES runs,
    style TEXT NOT NULL,
    PRIMARY KEY (document_id, number)
);
INSERT INTO "pages" VALUES(1,1,1,'print');
INSERT INTO "pages" VALUES(2,1,2,'cursive');
CREATE TABLE run_inputs (
    run_id INTEGER NOT NULL REFERENCES runs,
    side TEXT NOT NULL CHECK (side IN ('a', 'b')),
    input_run_id INTEGER NOT NULL REFERENCES runs,
    PRIMARY KEY (run_id, side, input_run_id)
);
INSERT INTO "run_inputs" VALUES(3,'a',1);
INSERT INTO "run_inputs" VALUES(3,'b',2);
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
INSERT INTO "runs" VALUES(1,'analysis',1,1,'[1, 2]','0.1.0','9f9a8f5dbcf3','2027-01-02T17:36:52+00:00','{"width_px":2125,"height_px":441,"px_per_mm":11.811023622047244,"medium":"image","word_gap_px":30.0,"lines":[{"box":[176,172,1448,94],"zones":{"upper":28,"middle":41,"lower":24},"baseline":[[176,241.4],[307,241.1],[439,241.0],[570,240.9],[702,240.9],[833,240.9],[965,241.1],[1096,241.2],[1228,241.5],[1359,241.8],[1491,242.2],[1623,242.6]],"words":[[176,201,35,41],[267,180,107,60],[433,172,115,70],[615,202,35,42],[713,174,108,70],[875,172,118,69],[1048,182,101,59],[1210,176,66,90],[1330,176,104,68],[1482,183,142,82]],"gaps_px":[56,59,67,63,54,55,61,54,48]}],"characters":[{"box":[1596,204,28,36],"letter":"e"},{"box":[1404,204,30,40],"letter":"e"},{"box":[1246,203,30,63],"letter":"y"},{"box":[1517,202,38,39],"letter":"a"},{"box":[1482,202,30,63],"letter":"g"},{"box":[1048,202,26,39],"letter":"S"},{"box":[751,202,37,39],"letter":"a"},{"box":[615,202,35,42],"letter":"a"},{"box":[305,202,35,38],"letter":"a"},{"box":[1080,201,37,40],"letter":"a"},{"box":[176,201,35,41],"letter":"a"},{"box":[875,200,37,41],"letter":"a"},{"box":[470,200,35,42],"letter":"a"},{"box":[267,200,30,40],"letter":"C"},{"box":[919,199,31,41],"letter":"n"},{"box":[794,184,27,58],"letter":"t"},{"box":[1558,183,30,58],"letter":"t"},{"box":[1330,182,27,60],"letter":"t"},{"box":[1124,182,25,58],"letter":"t"},{"box":[345,180,29,60],"letter":"t"},{"box":[1363,176,33,68],"letter":"h"},{"box":[1210,176,31,67],"letter":"b"},{"box":[433,175,29,66],"letter":"h"},{"box":[713,174,30,70],"letter":"h"},{"box":[959,172,34,69],"letter":"d"},{"box":[513,172,35,70],"letter":"d"}],"matches":[{"box":[176,201,35,41],"letter":"a","distance":0.0},{"box":[305,202,34,38],"letter":"a","distance":0.257},{"box":[471,200,34,42],"letter":"a","distance":0.334},{"box":[615,202,31,41],"letter":"a","distance":0.235},{"box":[751,202,33,39],"letter":"a","distance":0.262},{"box":[875,200,34,41],"letter":"a","distance":0.349},{"box":[1080,201,37,40],"letter":"a","distance":0.198},{"box":[1519,202,36,39],"letter":"a","distance":0.35}],"measures":{"upper_zone":{"mean":2.3707,"sd":null,"count":1,"unit":"mm"},"middle_zone":{"mean":3.4713,"sd":null,"count":1,"unit":"mm"},"lower_zone":{"mean":2.032,"sd":null,"count":1,"unit":"mm"},"word_gap":{"mean":4.8636,"sd":0.481,"count":9,"unit":"mm"},"height_of_a":{"mean":3.3972,"sd":0.1148,"count":8,"unit":"mm"},"width_of_a":{"mean":2.8998,"sd":0.1551,"count":8,"unit":"mm"}},"style":{"label":"print","p_print":0.992,"score":99,"discreteness":2.6,"loopiness":0.538}}');
INSERT INTO "runs" VALUES(2,'analysis',2,1,'[]','0.1.0','9f9a8f5dbcf3','2027-01-02T17:36:52+00:00','{"width_px":2125,"height_px":464,"px_per_mm":11.811023622047244,"medium":"image","word_gap_px":38.5,"lines":[{"box":[176,174,1502,116],"zones":{"upper":40,"middle":36,"lower":40},"baseline":[[176,248.9],[312,249.0],[448,249.1],[585,249.2],[721,249.3],[858,249.4],[994,249.5],[1131,249.6],[1267,249.7],[1404,249.8],[1540,249.9],[1677,250.0]],"words":[[176,214,31,37],[271,186,102,63],[440,174,123,77],[638,215,31,37],[740,176,108,76],[909,174,123,76],[1094,187,101,63],[1264,177,67,113],[1392,178,89,74],[1537,188,141,101]],"gaps_px":[64,67,75,71,61,62,69,61,56]}],"characters":[{"box":[638,215,31,37],"letter":"a"},{"box":[176,214,31,37],"letter":"a"}],"matches":[],"measures":{"upper_zone":{"mean":3.3867,"sd":null,"count":1,"unit":"mm"},"middle_zone":{"mean":3.048,"sd":null,"count":1,"unit":"mm"},"lower_zone":{"mean":3.3867,"sd":null,"count":1,"unit":"mm"},"word_gap":{"mean":5.5127,"sd":0.4999,"count":9,"unit":"mm"}},"style":{"label":"cursive","p_print":0.0033,"score":0,"discreteness":0.2,"loopiness":2.1}}');
INSERT INTO "runs" VALUES(3,'comparison',NULL,NULL,'[]','0.1.0','9f9a8f5dbcf3','2027-01-02T17:36:52+00:00','{"distance":1.8623,"score":-1.8623,"log10_lr":null,"note":"The distance describes how the measures differ. It is not a probability and does not identify a writer. One is flagged cursive and the other print: examiners compare like with like.","unit":"mm","differences":[{"name":"upper_zone","a":{"mean":2.3707,"sd":null,"count":1,"unit":"mm"},"b":{"mean":3.3867,"sd":null,"count":1,"unit":"mm"},"squared":1.032256},{"name":"middle_zone","a":{"mean":3.4713,"sd":null,"count":1,"unit":"mm"},"b":{"mean":3.048,"sd":null,"count":1,"unit":"mm"},"squared":0.17918289},{"name":"lower_zone","a":{"mean":2.032,"sd":null,"count":1,"unit":"mm"},"b":{"mean":3.3867,"sd":null,"count":1,"unit":"mm"},"squared":1.83521209},{"name":"word_gap","a":{"mean":4.8636,"sd":0.481,"count":9,"unit":"mm"},"b":{"mean":5.5127,"sd":0.4999,"count":9,"unit":"mm"},"squared":0.42168802},{"name":"height_of_a","a":{"mean":3.3972,"sd":0.1148,"count":8,"unit":"mm"},"b":null,"squared":null},{"name":"width_of_a","a":{"mean":2.8998,"sd":0.1551,"count":8,"unit":"mm"},"b":null,"squared":null}]}');
CREATE TABLE scan_requests (
    id INTEGER PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'scanning', 'done', 'failed')),
    error TEXT,
    requested_at TEXT NOT NULL
);
CREATE TABLE status (
    part TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE UNIQUE INDEX one_document_per_original_and_case ON documents (sha256, ifnull(case_id, 0));
CREATE INDEX arrivals_by_document ON arrivals (document_id);
CREATE INDEX corrections_by_document ON corrections (document_id);
CREATE TRIGGER runs_are_not_changed BEFORE UPDATE ON runs BEGIN SELECT raise(ABORT, 'runs are append-only'); END;
CREATE TRIGGER runs_are_not_deleted BEFORE DELETE ON runs BEGIN SELECT raise(ABORT, 'runs are append-only'); END;
CREATE INDEX inbox_files_by_document ON inbox_files (document_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('documents',2);
COMMIT;
PRAGMA user_version = 1;
