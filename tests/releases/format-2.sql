-- The database of a format 2 store, with synthetic pages. Every later release must open it: never edit it.
BEGIN TRANSACTION;
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    full_name TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('technician', 'examiner', 'administrator')),
    password_hash TEXT,
    disabled INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "accounts" VALUES(1,'author','Sample account','administrator','scrypt:32768:8:1$boZ7FAraX8zgyLnp$a1307482710db0b9c62203dcd227e555cbb289a999afd91e9402f1539ce67069870b0bc7d6b8cd293491021f4e3caa0070ed1d944c45b59d167bda80e3ff1790',0);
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
INSERT INTO "arrivals" VALUES(1,1,'upload','synthetic-1.png',NULL,'{}',NULL,'2027-01-04T13:25:55+00:00');
INSERT INTO "arrivals" VALUES(2,2,'upload','synthetic-2.png',NULL,'{}',NULL,'2027-01-04T13:25:55+00:00');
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
INSERT INTO "audit" VALUES(1,'2027-01-04T13:25:55+00:00','a test','added an account',NULL,NULL,'{"name": "author", "role": "administrator", "seals": {"account 1": "861a4912b6001f42b3689dac4a1d3f34c9528d51f0c05621c8a5d7d44afcd58c"}}','479263a979c7ad9076c7fffc91aa7e6c00a51bf12b6d94a5ed78e01554e7a809');
INSERT INTO "audit" VALUES(2,'2027-01-04T13:25:55+00:00','author','set a password',NULL,NULL,'{"name": "author", "seals": {"account 1": "6fad7163a2be5ba2883ec2b2afc6a6d843ab5f5e4b4c59118d8476348e344335"}}','9c6daa0f2082bfb63a3510bd689a109a35345052e5161d6fe43fa16023e9b0c6');
INSERT INTO "audit" VALUES(3,'2027-01-04T13:25:55+00:00','author','signed in',NULL,NULL,'{}','4e46d7ef1ba681eafcc1c002b90adf7d7fdc9133a86c8cdbc2256f3d30950df0');
INSERT INTO "audit" VALUES(4,'2027-01-04T13:25:55+00:00','a test','made an API token',NULL,NULL,'{"name": "author", "label": "a test"}','cb888f5a40cb80ff39f5cc98a8e56c4f47b02349103cfa37f9b19b27ac9c6436');
INSERT INTO "audit" VALUES(5,'2027-01-04T13:25:55+00:00','author','opened a case',NULL,1,'{"name": "Case 1"}','080d1dbacbf22000a175894ec7d050e6c4097032b7f7abe998399a8851472449');
INSERT INTO "audit" VALUES(6,'2027-01-04T13:25:55+00:00','author','added an exhibit',NULL,1,'{"label": "Q1", "writer": null, "seals": {"exhibit 1": "fda17e10091c791ee9577a1f2f1e6a90a0238b020972c58ebeb28cc5d819647b"}}','8d97f19a41a004809070b529247aa9a5063098750d53142607156035f918616a');
INSERT INTO "audit" VALUES(7,'2027-01-04T13:25:55+00:00','author','added a custody note',NULL,1,'{"exhibit": "Q1", "seals": {"note 1": "c02aa3fabe370be3a0da255c80cdd3349011a29398c7d061691a4a79ea771148"}}','78154d07b3c95d829be7e86cda7874e283b29f8c8140549a2a12504749a4a4e0');
INSERT INTO "audit" VALUES(8,'2027-01-04T13:25:55+00:00','author','added a known writer',NULL,1,'{"name": "Synthetic hand A", "seals": {"writer 1": "92491859a481b0449eb01321a827bac43784a922e2b546128072a1bdf4584a89"}}','33a1adc3793fbbad82c39dc6b48abec5c60263046130d3f983ee1f25cbcee9bb');
INSERT INTO "audit" VALUES(9,'2027-01-04T13:25:55+00:00','author','added an exhibit',NULL,1,'{"label": "K1", "writer": "Synthetic hand A", "seals": {"exhibit 2": "393d8c5d84cdcc9d7921f2906ecc0d86cf23f19a7a9e0ed5b4a9d832a9310887"}}','04f1d052ff6b095687c8cb3748d5c9bb1738f1fa80bba58746e630790f3b0192');
INSERT INTO "audit" VALUES(10,'2027-01-04T13:25:55+00:00','author','added a custody note',NULL,1,'{"exhibit": "K1", "seals": {"note 2": "7e224d871264a2764862f6e0b64db41183139ee178f820c0957d520af4ea7c18"}}','25a2a9c900a01008a12754cd42cd8f9903f2f1d3a483daf0f17c7128e371ec5e');
INSERT INTO "audit" VALUES(11,'2027-01-04T13:25:55+00:00','author','arrived',1,NULL,'{"name": "synthetic-1.png", "sha256": "6671fd8170a0fbfe930a4d26d85d2c196cb0b6f7640d68f48d70138355b832bb", "case": "Case 1", "seals": {"document 1": "e1c8bca1038b8e07cdde135d55f3101677359807c242c823ecea574971521fdd", "arrival 1": "aad9c7fe8a27e4ac134b6252735c27a50ff5247d12fa4facc16f8a03612481a8"}}','6009412fac01c3c3a07764eb5d0d9036a7ace57d3593d7deafccd8246a622695');
INSERT INTO "audit" VALUES(12,'2027-01-04T13:25:55+00:00','author','put in an exhibit',1,1,'{"exhibit": "Q1", "seals": {"document 1": "45dcdcd6ebbcadd684d049392232e88858c87e1ebcf90d86edc1d0cfe11a8476"}}','27f5f2efdc7f327a047f91061bab64fb57fbe4ded72b7e2362dd871f8c2ede68');
INSERT INTO "audit" VALUES(13,'2027-01-04T13:25:55+00:00','author','arrived',2,NULL,'{"name": "synthetic-2.png", "sha256": "d931d7a6a4509f12635efd122e8e01b4cf24696769bc596a948452859cad3931", "case": "Case 1", "seals": {"document 2": "a99e1e312ba31b19c8f0ee294236d4c904f54b8c56a7fb742b4dc68f06897a1b", "arrival 2": "453d27c7fc1dc6f0bb527b103b3675f47078ff78511e0c642480eee566013885"}}','cb48f3c80e50b233cd0087847cf3bdf98631532ce08baa534e7e31023cf2740f');
INSERT INTO "audit" VALUES(14,'2027-01-04T13:25:55+00:00','author','put in an exhibit',2,1,'{"exhibit": "K1", "seals": {"document 2": "c13d70f16f48fb67970c4cd59a4f42e82f9c888928d91c81d5f0ceb9ab90a0f7"}}','fab69a8adf65194e9682d8d0afc17c8f4661a3cb6d27ad4cfbdedf4835be995a');
INSERT INTO "audit" VALUES(15,'2027-01-04T13:25:55+00:00','author','corrected',1,NULL,'{"page": 1, "change": "set the word gap threshold to 30 px", "seals": {"correction 1": "8c0ffb71441790d351976c682ea7f01f76be96aab36a673760923d9c223c30a6"}}','26ab8f62632b5afe5ddaaea4e0bdd7ab493efcefdddb5d132e57dc7d12bceab9');
INSERT INTO "audit" VALUES(16,'2027-01-04T13:25:55+00:00','analysis','analysed',1,NULL,'{"pages": 1, "models": "9585b92d607d", "seals": {"pages 1": "d3d0b1448e39e598c2dd5675e3327187c13f3b651f8a4342471cc1f7477f49bb", "run 1": "5c2a90fc5c3c75cd6f45da6ab955e508309f5698dafc789df156935d6121f122"}}','a590257a250507f72e32312df59722151536b227acd0c502a837fdeb432a6bb5');
INSERT INTO "audit" VALUES(17,'2027-01-04T13:25:55+00:00','analysis','analysed',2,NULL,'{"pages": 1, "models": "9585b92d607d", "seals": {"pages 2": "627c9d1220e2be6711906a4106bcc9184fff27eb786d641e42f3e0345c258b98", "run 2": "905e4b34cf9bc33acf96f332296a145cd9031819e3c8db2b8bb453cf8f94f702"}}','e5c1a824c649819f74044689f608e637dcb29c5a420a1b51d6d3f5ec294679c7');
INSERT INTO "audit" VALUES(18,'2027-01-04T13:25:55+00:00','author','compared',1,NULL,'{"known": [2], "seals": {"run 3": "c10ef3027cf5753062f4948f114246ebfe318a71bb8fc8ccf99721e043ccfffa", "pairing 3": "7bbfd0036e032ebdef968fcfc162994f7a4e55cc3c11c1b416ad75137503c86e"}}','e5335bceea491e6b5f259b6f13add392416fef3e364780eabc5c53feeeee7273');
INSERT INTO "audit" VALUES(19,'2027-01-04T13:25:56+00:00','author','saved an opinion',1,NULL,'{"run": 3, "seals": {"note 3": "192fdd62063b3324ff80525d3bb1c1ddbf85a426ce9e39d5835b50e867d7dc30"}}','53ed2edcc7297b226203975dcec9f41b4e3b002c9399460b2d1d6d744c240db8');
INSERT INTO "audit" VALUES(20,'2027-01-04T13:25:56+00:00','author','issued a report',NULL,1,'{"reference": "R2027-0D500120F39D", "sha256": "e841093a0066297b8e3a0bf9b81a83f5bd51e7a7eb8c6aefc606bb82b43b011a", "amends": null, "seals": {"report 1": "5122d35ce4431decbdde8e9ac35d1a70ca4d356bf10ef4d723f3f9c1b7f8750c"}}','ef954c6d6c489326c6fcde353b02500bd6370a3e9255447f8a411998d7eace55');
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
INSERT INTO "corrections" VALUES(1,1,1,'author','{"type":"word_gap","px":30}','2027-01-04T13:25:55+00:00');
CREATE TABLE credentials (
    sha256 TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    account_id INTEGER REFERENCES accounts,
    label TEXT NOT NULL,
    expires_at TEXT NOT NULL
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
, dismissed_at TEXT, exhibit_id INTEGER REFERENCES exhibits);
INSERT INTO "documents" VALUES(1,'6671fd8170a0fbfe930a4d26d85d2c196cb0b6f7640d68f48d70138355b832bb',1,'synthetic-1.png','done',NULL,NULL,NULL,NULL,1);
INSERT INTO "documents" VALUES(2,'d931d7a6a4509f12635efd122e8e01b4cf24696769bc596a948452859cad3931',1,'synthetic-2.png','done',NULL,NULL,NULL,NULL,2);
CREATE TABLE exhibits (
    id INTEGER PRIMARY KEY,
    case_id INTEGER NOT NULL REFERENCES cases,
    label TEXT NOT NULL COLLATE NOCASE,
    description TEXT NOT NULL,
    writer_id INTEGER REFERENCES writers,  -- NULL is questioned
    UNIQUE (case_id, label)
);
INSERT INTO "exhibits" VALUES(1,1,'Q1','Synthetic',NULL);
INSERT INTO "exhibits" VALUES(2,1,'K1','Synthetic',1);
CREATE TABLE inbox_files (
    path BLOB PRIMARY KEY,
    signature TEXT NOT NULL,
    document_id INTEGER NOT NULL REFERENCES documents
, disk TEXT, inode TEXT, gone INTEGER NOT NULL DEFAULT 0);
CREATE TABLE jobs (
    document_id INTEGER PRIMARY KEY REFERENCES documents,
    worker TEXT,
    crashes INTEGER NOT NULL DEFAULT 0
);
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
INSERT INTO "notes" VALUES(1,'exhibit 1','custody','author','Generated for a test.',NULL,NULL,'2027-01-04T13:25:55+00:00');
INSERT INTO "notes" VALUES(2,'exhibit 2','custody','author','Generated for a test.',NULL,NULL,'2027-01-04T13:25:55+00:00');
INSERT INTO "notes" VALUES(3,'document 1 against writer 1','opinion','author','Too little writing.',3,NULL,'2027-01-04T13:25:56+00:00');
CREATE TABLE originals (
    sha256 TEXT PRIMARY KEY,
    size_bytes INTEGER NOT NULL
);
INSERT INTO "originals" VALUES('6671fd8170a0fbfe930a4d26d85d2c196cb0b6f7640d68f48d70138355b832bb',7017);
INSERT INTO "originals" VALUES('d931d7a6a4509f12635efd122e8e01b4cf24696769bc596a948452859cad3931',6496);
CREATE TABLE pages (
    document_id INTEGER NOT NULL REFERENCES documents,
    number INTEGER NOT NULL,
    run_id INTEGER NOT NULL UNIQUE REFERENCES runs,
    style TEXT NOT NULL,
    PRIMARY KEY (document_id, number)
);
INSERT INTO "pages" VALUES(1,1,1,'undetermined');
INSERT INTO "pages" VALUES(2,1,2,'undetermined');
CREATE TABLE pairings (
    id INTEGER PRIMARY KEY REFERENCES runs,
    questioned_id INTEGER NOT NULL REFERENCES documents,
    writer_id INTEGER REFERENCES writers,  -- NULL where the known documents were picked one by one
    subject TEXT NOT NULL
);
INSERT INTO "pairings" VALUES(3,1,1,'document 1 against writer 1');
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
INSERT INTO "reports" VALUES(1,'R2027-0D500120F39D',1,'e841093a0066297b8e3a0bf9b81a83f5bd51e7a7eb8c6aefc606bb82b43b011a','[3]',NULL,'author','2027-01-04T13:25:56+00:00');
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
INSERT INTO "runs" VALUES(1,'analysis',1,1,'[1]','0.1.0','9585b92d607d','2027-01-04T13:25:55+00:00','{"width_px":2125,"height_px":439,"px_per_mm":11.811023622047244,"medium":"image","word_gap_px":30.0,"lines":[{"box":[176,172,271,93],"zones":{"upper":29.62,"middle":41.26,"lower":22.11},"baseline":[[176.0,242.0],[198.5,242.0],[221.0,242.1],[243.5,242.2],[266.0,242.2],[288.5,242.3],[311.0,242.3],[333.5,242.4],[356.0,242.4],[378.5,242.4],[401.0,242.4],[423.5,242.4],[446.0,242.4]],"words":[[176,176,103,68],[340,172,107,93]],"gaps_px":[61.0],"style":{"label":"undetermined","p_print":null,"score":null,"discreteness":3.0,"loopiness":0.333,"p_mixed":null,"p_cursive":null,"block_capitals":false,"overruled":null}}],"characters":[{"box":[176,184,26,60],"letter":"t"},{"box":[210,176,31,68],"letter":"h"},{"box":[250,203,29,40],"letter":"e"},{"box":[340,172,33,68],"letter":"k"},{"box":[381,203,28,37],"letter":"e"},{"box":[415,201,32,64],"letter":"y"}],"matches":[],"measures":{"upper_zone":{"mean":2.508,"sd":null,"count":1,"unit":"mm","samples":[{"value":2.508,"box":[176,172,271,93]}]},"middle_zone":{"mean":3.493,"sd":null,"count":1,"unit":"mm","samples":[{"value":3.493,"box":[176,172,271,93]}]},"lower_zone":{"mean":1.872,"sd":null,"count":1,"unit":"mm","samples":[{"value":1.872,"box":[176,172,271,93]}]},"upper_ratio":{"mean":0.718,"sd":null,"count":1,"unit":"ratio","samples":[{"value":0.718,"box":[176,172,271,93]}]},"lower_ratio":{"mean":0.536,"sd":null,"count":1,"unit":"ratio","samples":[{"value":0.536,"box":[176,172,271,93]}]},"word_gap":{"mean":5.168,"sd":null,"count":1,"unit":"mm","samples":[{"value":5.168,"box":[176,172,271,93]}]},"letter_spacing":{"mean":3.1705,"sd":0.1252,"count":4,"unit":"mm","samples":[{"value":3.078,"box":[176,176,65,68]},{"value":3.291,"box":[210,176,69,68]},{"value":3.265,"box":[340,172,69,68]},{"value":3.048,"box":[381,201,66,64]}]},"slant":{"mean":90.8125,"sd":3.2039,"count":2,"unit":"degrees","samples":[{"value":93.078,"box":[176,176,103,68]},{"value":88.547,"box":[340,172,107,93]}]},"stroke_width":{"mean":0.316,"sd":0.0,"count":2,"unit":"mm","samples":[{"value":0.316,"box":[176,176,103,68]},{"value":0.316,"box":[340,172,107,93]}]},"left_margin":{"mean":14.901,"sd":null,"count":1,"unit":"mm","samples":[{"value":14.901,"box":[176,172,271,93]}]},"right_margin":{"mean":142.071,"sd":null,"count":1,"unit":"mm","samples":[{"value":142.071,"box":[176,172,271,93]}]},"top_margin":{"mean":14.563,"sd":null,"count":1,"unit":"mm","samples":[{"value":14.563,"box":[176,172,271,93]}]}},"style":{"label":"undetermined","p_print":null,"score":null,"discreteness":3.0,"loopiness":0.333,"p_mixed":null,"p_cursive":null,"block_capitals":false,"overruled":null},"letters":[{"box":[176,184,26,60],"letter":"t"},{"box":[210,176,31,68],"letter":"h"},{"box":[250,203,29,40],"letter":"e"},{"box":[340,172,33,68],"letter":"k"},{"box":[381,203,28,37],"letter":"e"},{"box":[415,201,32,64],"letter":"y"}],"content":"handwriting","turn_degrees":0,"skew_degrees":0.1,"set_aside":[],"profile":[{"letters":6,"sure_letters":6,"ink":9.43,"step":0.4909642565845123,"words":"ChYP3BAcQcz5FAD25wAIAgkz2Qf70CoH8/oC2sfuDwkFDB0o7BX/9wMc6yr39gP4/OkA/eP5/tjqFSTs/8MWGR7rGA/C7+Du2d3uCuTeyQTc3vX/J/IBAh1FDR7/ygAB9Q8R/PkeJx7/Bxzz5gXdD/gY9vjkBt/VCAn+6wD7FPTk6e00DvkVE/sWJPwDBgX9BfX5Af/88xINBfbgAQoF/fjlAwQk+/jvDfsG7v0L8xP2Gvb4HwcMC/DoARAE+QH1CAIUEAIO7QcL7AwCD/X2IvYL1Bfz8fUjDdkL4/f8GP7m9gD26vMjCgkR/xQk/gv9BvT6+BP66PIIBhQJAx7+/AXi5Agc6ecJFhD5/A4F8AMXDwEDHhj16rURHvoaAusbF/cGHv3qMvswzgIcIA8VAgcO+f027eUF0BEr9PEZFRsSBB4X4vgAAw7xCB/u/QDt/tjVG+bg4sAA59sW/egiAgbuH+wR+AL39wMOF/v3CAQE9Pj4EBLf9RMe+BLy9Q4EJRv8Ff0B7gUCB+T8C+4I7u8E/PjbGhERC/AXBPAB+uAA+A0GAfIaAfn3HRAODQAXFCXvFgEaCO4YJQIJE+vU8wXv9Pj96QcIChkOAvH23CT4GusJ7Qbv7OnxAfUTCuQA4O0IAhHk6vr18Af2++r6E+kI+wYABhv++wj87wL48fAOBBfQFfP01hYUE9zm8+ULKtYVISoS8AX7HuYB6gX2+u4XCAkb89oCABT09+8M8gEZ9hbb7TURNNbpCf4U2AQQ6P7YIv3lIDfxKu34/RgK5AwjBOv19vxB3/X+1xLxD/wAEuIA+g716uUDLQoM7wAIEeoH+Pn88O7wDxMJ6PoIGO8K/gTnEfUGAefz+w8iGfbl6A0NCenv9AUM+BXu+hAsGQcK7Q7i8xAKAPX+AfPsEQbk+w4E+xLdBfj97P7yABXXDhT7/xj45A0L+wUBGPDwFBbfEPb8BAUHDNcG8v8A+QfwFg4T2AYGCwUHEQUaFBDpAfsO9O8TIRf4BAz6+Qf+5wwUTObz9ungIiEUxO/qJOfvE/kFfwHYwRwDFzIM9Q396/7pyQzpDOD2BvHoEtU0Ff7d7fHgMOEBBvwiDOjyA+Mm1CL5+A/6JQDl9/MPAwPqGwXf5eUBIiP8Ds8a6wn6Be3//AfpDwf+LSMGKzQe+AgS6Q386jvw3xDvB+Yp7vnyEhsQHxUU5u0B3Anz/OPo/RP3+xkB++wI/fTvOylD+RPg9sYgDP/cIxLp5RYJ6xrwBgC0BBcR7AIDFCQYKSgf8f1O++j/CAUM+xML8wv64Ovp+wIK7wEQGAzs3wMH/Pjx/gn8+Ob1DvkB/QUQ/wMCBvAACg4A9ucFCxkC7w0E/AUN/vXoR9cZDMnp5irg6PIr1MnKBxUPxDbuxvcE6v4t8RLN8/wD8RbDCw/10Pno+/LX5fAHL/oP+AUJP+j2A+3m8vdBHiEUIgnl8/oTAQsk3ggaDgYMD/Yg3uLn/BvuAxTfEucW0uckFQbj+PMVMgc4/uokE/oNzvf10AwBA/T/8Az9KCIL8eUOGQYd9ecm7uH9KBXo/B0F4xv9DOgRCfXgG/gMJB/47Rzt+ewWDfkS9QcbIwkAzA0zHvrz4gUG2f//+RLz+wLpBusM9vUi+An8/fMN8AcR8wHtAvIFBgIb4wYB7xXvChIL+QEI5Of0/vbz/wTx+xPz+RD85v0M+fUU4OXv9f7kQh8LxSsG4hoQ9v7S3NXx+PcxzgP79ez9GTMNEQf8Cfz/5hTRBiPQ/gISEQYdCrPHuEICBeYgOPATBvAG7QEAIQ4D9CIWBA4E4/UP+vz84xcRE+YBF+T7CgYMDi360yb5CjD/D+MC2gEaBggV4RLqD/IND//rDAgQ3+Dz9//uLvII//gGFgz9FfoZ7QQF6/by9A8G6gEiFA4LEAT++AP84AvyGAUB//gTHhUI/OjxAQUJ4wfb/gPg8t7r7ff29Noo6hEA7gfx7Az6Ef3yFB8H8/IIIxHw/foJDu0BAfP5DfEBFAEAA/f+F/T2++kT9wAHGRQB/ALv+AYA","fingerprint":"AAAAAAD//v369vDuAC07B+ji39reEGRd/tzk7vX6/f8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAD//fr06+DU9Wl6Id/a5vD3/P7/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAP///fr07OXl6/QoaWAH5OHTw8L1UWIT7+vt8fb+EyQN69va6g8VDAT9+AQfLRTz5+z0+fz+/wAAAAAAAAAAAP/9+vTq3c/qV20e6vD9/P8GCQDx6OXj7gwaDv36Ag4bIg7ixdMcVTXx293d2tn4Snse4N7o8vj8/v8AAAAAAAAAAAAA//779u/l3/QvUywC9OTVzt4nfyrm2t3f29XrRGQgy7XRGjEeDQsOCgD/Av308PT5/P7/AAAAAAAAAAAA//379u7l3vpPVBPh2+z/BwkKCwb239TcAyguGw4F//4A//Le1+kXKxf98u3o5/o2azvj0+Ds9fr9/wAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAD///369/L0AQwNCAQA/fv8Cikz/+bp8fj8/v8AAAAAAAA="}],"axes":"","scale_was_set":false,"included":[]}');
INSERT INTO "runs" VALUES(2,'analysis',2,1,'[]','0.1.0','9585b92d607d','2027-01-04T13:25:55+00:00','{"width_px":2125,"height_px":440,"px_per_mm":11.811023622047244,"medium":"image","word_gap_px":34.5,"lines":[{"box":[176,182,239,84],"zones":{"upper":18.72,"middle":40.71,"lower":24.33},"baseline":[[176.0,241.3],[195.8,241.2],[215.7,241.2],[235.5,241.2],[255.3,241.1],[275.2,241.1],[295.0,241.0],[314.8,241.0],[334.7,241.0],[354.5,240.9],[374.3,240.9],[394.2,240.9],[414.0,240.9]],"words":[[176,202,36,39],[272,182,143,84]],"gaps_px":[59.7],"style":{"label":"undetermined","p_print":null,"score":null,"discreteness":2.5,"loopiness":0.8,"p_mixed":null,"p_cursive":null,"block_capitals":false,"overruled":null}}],"characters":[{"box":[176,202,36,39],"letter":"a"},{"box":[272,202,32,64],"letter":"g"},{"box":[310,202,37,40],"letter":"a"},{"box":[351,182,27,60],"letter":"t"},{"box":[387,201,28,41],"letter":"e"}],"matches":[],"measures":{"upper_zone":{"mean":1.585,"sd":null,"count":1,"unit":"mm","samples":[{"value":1.585,"box":[176,182,239,84]}]},"middle_zone":{"mean":3.447,"sd":null,"count":1,"unit":"mm","samples":[{"value":3.447,"box":[176,182,239,84]}]},"lower_zone":{"mean":2.06,"sd":null,"count":1,"unit":"mm","samples":[{"value":2.06,"box":[176,182,239,84]}]},"upper_ratio":{"mean":0.46,"sd":null,"count":1,"unit":"ratio","samples":[{"value":0.46,"box":[176,182,239,84]}]},"lower_ratio":{"mean":0.598,"sd":null,"count":1,"unit":"ratio","samples":[{"value":0.598,"box":[176,182,239,84]}]},"word_gap":{"mean":5.058,"sd":null,"count":1,"unit":"mm","samples":[{"value":5.058,"box":[176,182,239,84]}]},"letter_spacing":{"mean":3.186,"sd":0.2175,"count":3,"unit":"mm","samples":[{"value":3.428,"box":[272,202,75,64]},{"value":3.007,"box":[310,182,68,60]},{"value":3.123,"box":[351,182,64,60]}]},"slant":{"mean":90.9955,"sd":3.7781,"count":2,"unit":"degrees","samples":[{"value":93.667,"box":[176,202,36,39]},{"value":88.324,"box":[272,182,143,84]}]},"stroke_width":{"mean":0.3275,"sd":0.0078,"count":2,"unit":"mm","samples":[{"value":0.333,"box":[176,202,36,39]},{"value":0.322,"box":[272,182,143,84]}]},"left_margin":{"mean":14.901,"sd":null,"count":1,"unit":"mm","samples":[{"value":14.901,"box":[176,182,239,84]}]},"right_margin":{"mean":144.78,"sd":null,"count":1,"unit":"mm","samples":[{"value":144.78,"box":[176,182,239,84]}]},"top_margin":{"mean":15.409,"sd":null,"count":1,"unit":"mm","samples":[{"value":15.409,"box":[176,182,239,84]}]}},"style":{"label":"undetermined","p_print":null,"score":null,"discreteness":2.5,"loopiness":0.8,"p_mixed":null,"p_cursive":null,"block_capitals":false,"overruled":null},"letters":[{"box":[176,202,36,39],"letter":"a"},{"box":[272,202,32,64],"letter":"g"},{"box":[310,202,37,40],"letter":"a"},{"box":[351,182,27,60],"letter":"t"},{"box":[387,201,28,41],"letter":"e"}],"content":"handwriting","turn_degrees":0,"skew_degrees":-0.11,"set_aside":[],"profile":[{"letters":5,"sure_letters":5,"ink":7.23,"step":0.2991482218613804,"words":"AOru7fHx4Qb+6hP/7B3lCwH8ChsPJA7oDP0Y6+Mm8x8a7P7rBfvr8QXn+yf+5fsV/PkJ69kFFyr2CAH1Fxjl6Rce4QLYI+kOAecA894HHPYM9/4FCf76+xAR8esRCP4GAgruEPYRFxIPEAgO6Qrl+Q71Fd8JIQX+AfURDe8IAAT9FRQD4/8UJe3q7OYK/PzsE/0FFQIM7wrgAvQQ9uD/DwHy+PcGAQX68/gH+fMN5vb2/Rb1/fnnAhob8vkK9P0W6wsPFiDm/vUgA/oJ9ggL5Pn8/QsVBfvxCg/k9/L7E/30/ArnCvkU8vXhEwH/EAQE9wr/BBAA/QAC+wj69/wCAwwRCQsEIx4DDQoD3O0L6R0RCOXiGRbp6P735PkAEyvtAQr/CQMzI+/5E/Ij3QoTBAD7CxH/BfwRxd0J8AEF2AIh7ADzCgT/FfcSBgwF/iYMGCb1BAYL+f8S8f/4ABL9BQfy4wsT/Qz35/YHE+YC7ff+8foK8AQJDCEMB/btGAb5Ew36AwIJ/O/9A+gECfTy8Ab+9xMcB/sJDfz97/0D/gvuAu/u9+0V9/L6/wMGBPQE/AYR/evp4RT0CwkF/f74DPoCDggbF/8I9RID7f4E6+3/9un7EBQWCwUAEP3/FgHq+QXtAgP+BP4ZAvUQ8wUJ+g4G/AfwDAX/AQn+9gEEAQAP6Nz8LAwIIPIG8B8T4fYNCw8w4tf6JAsdEBgFFQMaDwgF+Azf8yHw5ssd8QwU4OPT3AcLA+zm9A/w+xvhDQsUBwLn9gj28+kG9/oPE/n6BfMB9OP1+gUU5PvvGfUFBPgQ7fUK/f4PGfT/HP0CAQjy5f3+ACsECvcVCwAU4AD5/g30AwjzC/n3FAQI+fAKAx0B+wIWDOj5+P4I8AQH5wUB+APoDg78+QT1GAD65vgG9fn/Bv4A9PoPAh4L+R0KGRAb//3lEgAOBhAU/Aj56A/q/gQGKPQF8vj2/gn38hb7DQj69v78CAX/CPMKEgH1AfH5+QIJAPYJBAQA//36/QAD4vLMMMrj8eLxDRQIkOfw4aXi8eA5ATILu8j9/f8dBcvL6yrV8jvi6ODNzQG49sr+8NrrKvwCDuv92PDp6orM3wYDryq1rNfzCyfB957u8gruEswSCMfICTMdCPEnqhsBKhXJ/wVOr+gLPhExCf7a9MMuNBAs+egULw/568sOEATWCdfz0B8ZKvPd2J0S19YDSKK+9T1FCcT3vwTp3ezS3AmqIOM/9Qr40x1e//fsAP/1A+7eEwTwKwswGxoQAhjpR9Yc+BQCxfAo8BIjCg35B+jUvBQnDQISGePa6vIfG/3DGNT949wzBfX4DCQt/w74DPbwGBoJEdsG+R8I4R4M9SPZIh7x7+T96uzOK0DP99QHIO8MFSM4wgjLHvPoO8cNd/0P+eXz2v4eD/oQC+OwpujiDuvkf+oLxzX83gA8FdOr4fpN5wUZLQvZLxoR+AQoAvnsEvpDQLoRxf7+++hR7R4SJA4sAuv8EfRUACHi4Pw2qgsODWo2Yfbl5eQRMEgBIj8BIun42+YEmPdF2+bYBfpB+evUBAhGNR7n+qT+GVEGFe8D+hEk/f7XDujy1dYH+Sfc7hkn7fY2JDAESSAF3hP8JbYvBRwkGC8t4PwUxxT06uL7/wb49bn+ED0IDdYA+dkC3iPL0QD7FBEY3Orj7gMC9wrJER3zBCID1gP16eoaxAIj8p45DAMNHvDD4/L9PNr22y9gxxpF0woD+yLbHfPZQD46NNUf8hHAIKLCugTfHispmMsFRuQi1fj2Ctctlee/6cEz/jwBM+1PIw0Soi7uBfbpxx0zSuzn4eHhMdzEFfgKIdbxJ+8mEwcD0Q0CILUVLQQsNRTzPej/+///DhMOCwTf2twp+vsJ0eQJE/MLyioUAdwZDTwPKSoBBSop/R/e1wbIzgvf4PPs/SznIO/wFsv05ODtJuwEAzgQLAf81xrl+iXy/uY78Q/U+MXLCxMGJgEE+w8jFLcS9wcz6iLaH/oVCRn6HDxHIgEFHusH/xUq9uoGK/QADQrt+REG","fingerprint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAP/+/Pjy6uP0KUxC++To8Pf7/v8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADx8PD2FEpA++Dj7PT6/f//AAAAAAAAAAAAAAAAAAAAAAAAAAD//vz59O7u/RgeEwL9/Pz7+fb2Bi8yFuja3eLuBBgXB/769vLw9gkqTCvx2dvh5+/7/fPi1vpff1jw2env7ujn5+btAh4ZDAP58/YDGTQqC+bh6/P5/f//AAAAAOzv/AIGEhkYFg777uvw9vr9//8AAAAAAAAAAAAAAAAAAAD//vz58und4Qs2TCD77e3w7+3u9/38BE54AbiqyxJVK/zq6u7x9/8H9usMMD8a/+7k5uvs593T6zdfUQjz9evm4tzU0/UmUjAL/wAEBAD+/gQG+vTz9vr9/v8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAP/+/Pn19PkFDAwIBAH//fn29PwbODj/5eXt9fr9//8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="}],"axes":"","scale_was_set":false,"included":[]}');
INSERT INTO "runs" VALUES(3,'comparison',NULL,NULL,'[]','0.1.0','9585b92d607d','2027-01-04T13:25:55+00:00','{"distance":0.8809,"score":0.0716,"log10_lr":null,"note":"The questioned writing is too short: it needs 4 words and 16 letters. The known writing is too short: it needs 4 words and 16 letters. Disguise, simulation and change over the years are not covered. The distance describes how the measures differ: about 1 is usual between two pages by one writer at one sitting. It explains, and is not evidence.","unit":"mm","differences":[{"name":"upper_zone","a":{"mean":2.508,"sd":null,"count":1,"unit":"mm"},"b":{"mean":1.585,"sd":null,"count":1,"unit":"mm"},"squared":0.44150275,"known_range":[1.585,1.585],"finding":"differs"},{"name":"middle_zone","a":{"mean":3.493,"sd":null,"count":1,"unit":"mm"},"b":{"mean":3.447,"sd":null,"count":1,"unit":"mm"},"squared":0.00303599,"known_range":[3.447,3.447],"finding":"close"},{"name":"lower_zone","a":{"mean":1.872,"sd":null,"count":1,"unit":"mm"},"b":{"mean":2.06,"sd":null,"count":1,"unit":"mm"},"squared":0.00642624,"known_range":[2.06,2.06],"finding":"close"},{"name":"upper_ratio","a":{"mean":0.718,"sd":null,"count":1,"unit":"ratio"},"b":{"mean":0.46,"sd":null,"count":1,"unit":"ratio"},"squared":0.20374656,"known_range":[0.46,0.46],"finding":"differs"},{"name":"lower_ratio","a":{"mean":0.536,"sd":null,"count":1,"unit":"ratio"},"b":{"mean":0.598,"sd":null,"count":1,"unit":"ratio"},"squared":0.00692987,"known_range":[0.598,0.598],"finding":"close"},{"name":"word_gap","a":{"mean":5.168,"sd":null,"count":1,"unit":"mm"},"b":{"mean":5.058,"sd":null,"count":1,"unit":"mm"},"squared":0.00550448,"known_range":[5.058,5.058],"finding":"close"},{"name":"letter_spacing","a":{"mean":3.1705,"sd":0.1252,"count":4,"unit":"mm"},"b":{"mean":3.186,"sd":0.2175,"count":3,"unit":"mm"},"squared":0.01655814,"known_range":[3.007,3.428],"finding":"agrees"},{"name":"slant","a":{"mean":90.8125,"sd":3.2039,"count":2,"unit":"degrees"},"b":{"mean":90.9955,"sd":3.7781,"count":2,"unit":"degrees"},"squared":0.00728894,"known_range":[88.324,93.667],"finding":"agrees"},{"name":"stroke_width","a":{"mean":0.316,"sd":0.0,"count":2,"unit":"mm"},"b":{"mean":0.3275,"sd":0.0078,"count":2,"unit":"mm"},"squared":0.05496994,"known_range":[0.322,0.333],"finding":"close"},{"name":"left_margin","a":{"mean":14.901,"sd":null,"count":1,"unit":"mm"},"b":{"mean":14.901,"sd":null,"count":1,"unit":"mm"},"squared":0.0,"known_range":[14.901,14.901],"finding":"agrees"},{"name":"right_margin","a":{"mean":142.071,"sd":null,"count":1,"unit":"mm"},"b":{"mean":144.78,"sd":null,"count":1,"unit":"mm"},"squared":0.0197118,"known_range":[144.78,144.78],"finding":"close"},{"name":"top_margin","a":{"mean":14.563,"sd":null,"count":1,"unit":"mm"},"b":{"mean":15.409,"sd":null,"count":1,"unit":"mm"},"squared":0.01035469,"known_range":[15.409,15.409],"finding":"close"}],"evidence":null,"declined":[{"kind":"too little writing","reason":"The questioned writing is too short: it needs 4 words and 16 letters.","places":[]},{"kind":"too little writing","reason":"The known writing is too short: it needs 4 words and 16 letters.","places":[]}],"places":[]}');
CREATE TABLE scan_requests (
    id INTEGER PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'scanning', 'done', 'failed')),
    error TEXT,
    requested_at TEXT NOT NULL
, source TEXT, case_name TEXT, who TEXT NOT NULL DEFAULT '', exhibit_id INTEGER REFERENCES exhibits, replaces INTEGER REFERENCES documents);
CREATE TABLE status (
    part TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE TABLE writers (
    id INTEGER PRIMARY KEY,
    case_id INTEGER NOT NULL REFERENCES cases,
    name TEXT NOT NULL COLLATE NOCASE,
    UNIQUE (case_id, name)
);
INSERT INTO "writers" VALUES(1,1,'Synthetic hand A');
CREATE UNIQUE INDEX one_document_per_original_and_case ON documents (sha256, ifnull(case_id, 0));
CREATE INDEX arrivals_by_document ON arrivals (document_id);
CREATE INDEX corrections_by_document ON corrections (document_id);
CREATE TRIGGER runs_are_not_changed BEFORE UPDATE ON runs BEGIN SELECT raise(ABORT, 'runs are append-only'); END;
CREATE TRIGGER runs_are_not_deleted BEFORE DELETE ON runs BEGIN SELECT raise(ABORT, 'runs are append-only'); END;
CREATE INDEX inbox_files_by_document ON inbox_files (document_id);
CREATE INDEX audit_by_document ON audit (document_id);
CREATE INDEX audit_by_case ON audit (case_id);
CREATE TRIGGER audit_is_not_changed BEFORE UPDATE ON audit BEGIN SELECT raise(ABORT, 'the log is append-only'); END;
CREATE TRIGGER audit_is_not_deleted BEFORE DELETE ON audit BEGIN SELECT raise(ABORT, 'the log is append-only'); END;
CREATE INDEX documents_by_name ON documents (name);
CREATE INDEX documents_by_successor ON documents (superseded_by) WHERE superseded_by NOT NULL;
CREATE INDEX inbox_files_by_inode ON inbox_files (inode);
CREATE INDEX arrivals_by_scan ON arrivals (scan_request_id);
CREATE INDEX documents_by_exhibit ON documents (exhibit_id);
CREATE INDEX documents_by_case ON documents (case_id);
CREATE INDEX pairings_by_document ON pairings (questioned_id);
CREATE INDEX pairings_by_subject ON pairings (subject);
CREATE INDEX runs_by_document ON runs (document_id);
CREATE INDEX notes_by_subject ON notes (subject);
CREATE TRIGGER notes_are_not_changed BEFORE UPDATE ON notes BEGIN SELECT raise(ABORT, 'notes are append-only'); END;
CREATE TRIGGER notes_are_not_deleted BEFORE DELETE ON notes BEGIN SELECT raise(ABORT, 'notes are append-only'); END;
CREATE INDEX reports_by_case ON reports (case_id);
CREATE TRIGGER reports_are_not_changed BEFORE UPDATE ON reports BEGIN SELECT raise(ABORT, 'reports are append-only'); END;
CREATE TRIGGER reports_are_not_deleted BEFORE DELETE ON reports BEGIN SELECT raise(ABORT, 'reports are append-only'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('documents',2);
COMMIT;
PRAGMA user_version = 2;
