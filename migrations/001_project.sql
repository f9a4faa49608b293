PRAGMA application_id = 0x436c4361; -- "ClCa": tells a project from other SQLite files

-- JSON values: `labels`, `training`, `guidelines`, and `edition`, which counts the changes to posts and settings.
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE imports (
    seq     INTEGER PRIMARY KEY,
    path    TEXT NOT NULL,
    at      TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    posts   INTEGER NOT NULL DEFAULT 0, -- how many it added; 0 once it has been taken back
    fields  TEXT NOT NULL DEFAULT '[]', -- JSON: which of author, time, lang and title its posts have
    extras  TEXT NOT NULL DEFAULT '[]'  -- JSON: the names that its posts have in `extra`
) STRICT;

-- A field that the file did not have is ''.
CREATE TABLE posts (
    seq        INTEGER PRIMARY KEY,
    import     INTEGER NOT NULL, -- imports.seq
    background INTEGER NOT NULL,
    id         TEXT NOT NULL,
    entity     TEXT NOT NULL,
    text       TEXT NOT NULL,
    author     TEXT NOT NULL,
    time       TEXT NOT NULL,
    lang       TEXT NOT NULL,
    title      TEXT NOT NULL,
    label      TEXT,             -- as imported
    extra      TEXT NOT NULL     -- '' or a JSON object: the file's other columns
) STRICT;

CREATE UNIQUE INDEX posts_by_key ON posts (id, entity);
CREATE INDEX labelled_posts ON posts (seq) WHERE label IS NOT NULL;

-- Pages that `titles` has fetched; '' for one with no title.
CREATE TABLE links (
    url   TEXT PRIMARY KEY,
    title TEXT NOT NULL
) STRICT;

-- The log only grows. A row stands until a later one reverses it.
CREATE TABLE decisions (
    seq         INTEGER PRIMARY KEY,
    step        INTEGER NOT NULL, -- grows with time and is unique across machines; a bulk decision's rows share it
    post        INTEGER NOT NULL REFERENCES posts,
    action      TEXT NOT NULL CHECK (action IN ('label', 'skip', 'undo')),
    label       TEXT CHECK ((label IS NOT NULL) = (action = 'label')),
    reverses    INTEGER,          -- a step: that of the decision for an undo, and of the undo for a redo
    reviewer    TEXT NOT NULL,
    at          TEXT NOT NULL,
    reason      TEXT NOT NULL,    -- why the post was shown
    model       TEXT NOT NULL,    -- this and the rest: what the model said at that moment
    model_label TEXT NOT NULL,
    margin      REAL NOT NULL,
    scores      TEXT NOT NULL     -- JSON, in the order of the labels
) STRICT;

CREATE UNIQUE INDEX decisions_by_step ON decisions (step, post);
CREATE INDEX decisions_by_post ON decisions (post);
CREATE INDEX reversals ON decisions (reverses, post) WHERE reverses IS NOT NULL;

CREATE TRIGGER decisions_never_change BEFORE UPDATE ON decisions
BEGIN SELECT raise(ABORT, 'the decision log only grows'); END;

CREATE TRIGGER decisions_never_go BEFORE DELETE ON decisions
BEGIN SELECT raise(ABORT, 'the decision log only grows'); END;

CREATE VIEW standing_decisions AS
SELECT * FROM decisions AS decision
WHERE action != 'undo' AND NOT EXISTS (SELECT 1 FROM decisions WHERE reverses = decision.step AND post = decision.post);

-- A post's latest row is its note.
CREATE TABLE notes (
    seq      INTEGER PRIMARY KEY,
    post     INTEGER NOT NULL REFERENCES posts,
    reviewer TEXT NOT NULL,
    at       TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    text     TEXT NOT NULL
) STRICT;

CREATE INDEX notes_by_post ON notes (post);

CREATE TABLE audits (
    seq       INTEGER PRIMARY KEY,
    at        TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    last_post INTEGER NOT NULL,
    void      INTEGER NOT NULL DEFAULT 0, -- once posts that it was drawn from have been taken back
    draw      TEXT NOT NULL               -- JSON: the sample, and the predictions at that moment
) STRICT;

-- The group of duplicates that each open pane has on screen.
CREATE TABLE claims (
    pane    INTEGER PRIMARY KEY,
    "group" INTEGER NOT NULL,
    until   INTEGER NOT NULL -- Unix time
) STRICT;

CREATE TABLE vectors (
    key   INTEGER PRIMARY KEY, -- a hash of the encoder's name and what it read
    step  REAL NOT NULL,
    bytes BLOB NOT NULL        -- signed multiples of `step`
) STRICT;

-- The model and its survey of the posts. Either can be made again from the tables above.
CREATE TABLE derived (
    name     TEXT PRIMARY KEY,
    edition  INTEGER NOT NULL, -- with `decision`: the state of the project that it was made from
    decision INTEGER NOT NULL,
    value    BLOB NOT NULL
) STRICT;
