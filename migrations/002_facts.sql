-- Format 2 writes down what format 1 left to be worked out: which post a row is, which files hold it, how and where
-- a label was made, and what has been given out. The closing steps are in `store/schema.rs`.

-- QUESTIONS AND LABELS. A key is the name at the start. It never changes, and is the same in every copy of a project.

CREATE TABLE questions (
    key        TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    asked_when TEXT                   -- the key of a label of the first question; NULL if it is asked of every post
) STRICT;

INSERT INTO questions (key, name) VALUES ('label', 'label'), ('relevance', 'relevance');

-- The labels that each question started with. `codebook_changes` has the rest.
CREATE TABLE labels (
    question    TEXT NOT NULL REFERENCES questions,
    key         TEXT NOT NULL,
    place       INTEGER NOT NULL, -- from 0: its order in scores, and among the pane's keys
    name        TEXT NOT NULL,
    description TEXT NOT NULL DEFAULT '',
    role        TEXT CHECK (role IN ('negative', 'neutral', 'positive')),
    PRIMARY KEY (question, key),
    UNIQUE (question, place)
) STRICT;

INSERT INTO labels (question, key, place, name, role)
SELECT 'label', value, key, value, iif(json = '["negative","neutral","positive"]', value, NULL)
FROM json_each(coalesce((SELECT value FROM settings WHERE name = 'labels'), '["negative","neutral","positive"]'));

INSERT INTO labels (question, key, place, name)
VALUES ('relevance', 'irrelevant', 0, 'irrelevant'), ('relevance', 'relevant', 1, 'relevant');

-- Changes to questions and labels. Like the decision log it only grows, and shares that log's steps.
CREATE TABLE codebook_changes (
    step     INTEGER NOT NULL,
    question TEXT NOT NULL,
    label    TEXT NOT NULL, -- its key; for the action 'ask', that of the new question
    action   TEXT NOT NULL,
    value    TEXT NOT NULL, -- JSON
    reverses INTEGER,
    reviewer TEXT NOT NULL,
    copy     TEXT NOT NULL,
    at       TEXT NOT NULL,
    PRIMARY KEY (step, question, label, action)
) STRICT;

-- POSTS AND THEIR FILES. `posts.seq` is never used twice. `posts.import` is the first standing import that holds it.

ALTER TABLE posts ADD COLUMN key INTEGER NOT NULL DEFAULT 0;       -- that of its first row; see `holdings`
ALTER TABLE posts ADD COLUMN rounded_id TEXT NOT NULL DEFAULT '';  -- its file's id, if a spreadsheet had rounded that

-- The rows of format 1 are gone, so its posts' keys come from what was kept of them.
UPDATE posts SET key = key_of_migrated_post(id, entity, text);

ALTER TABLE imports ADD COLUMN flags TEXT;                             -- JSON: how the user asked for it to be read
ALTER TABLE imports ADD COLUMN columns TEXT;                           -- JSON: the column of each role; NULL in format 1
ALTER TABLE imports ADD COLUMN question TEXT NOT NULL DEFAULT 'label'; -- which its labels answer
ALTER TABLE imports ADD COLUMN background INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN standing INTEGER NOT NULL DEFAULT 0;    -- it holds posts, and has not been taken back

UPDATE imports SET standing = posts > 0,
                   flags = (SELECT value FROM settings WHERE name = 'flags of ' || path),
                   background = seq IN (SELECT import FROM posts WHERE background);
ALTER TABLE imports DROP COLUMN posts;

-- Each row that has been imported, and the post that it is. A post may be in several files, and any of its rows'
-- keys finds it. A key is a hash of the row's cells, so it does not depend on the machine or on column flags.
CREATE TABLE holdings (
    key    INTEGER NOT NULL,
    import INTEGER NOT NULL, -- imports.seq
    post   INTEGER NOT NULL, -- posts.seq
    PRIMARY KEY (key, import)
) STRICT, WITHOUT ROWID;

INSERT INTO holdings SELECT key, import, seq FROM posts ORDER BY key;

-- A post as it was before an import of another file mended it, for when that import is taken back.
CREATE TABLE unmended_posts (
    import INTEGER NOT NULL,
    post   INTEGER NOT NULL,
    fields TEXT NOT NULL, -- JSON: its id, entity, text, author, time, lang, title, rounded id and extra
    PRIMARY KEY (import, post)
) STRICT;

-- What each file says of a post. The label that counts is that of `posts.import`.
CREATE TABLE imported_labels (
    question TEXT NOT NULL DEFAULT 'label',
    post     INTEGER NOT NULL,
    import   INTEGER NOT NULL,
    label    TEXT NOT NULL,
    PRIMARY KEY (question, post, import)
) STRICT, WITHOUT ROWID;

INSERT INTO imported_labels (post, import, label) SELECT seq, import, label FROM posts WHERE label IS NOT NULL;
DROP INDEX labelled_posts;
ALTER TABLE posts DROP COLUMN label;

-- THE LOG

ALTER TABLE decisions ADD COLUMN question TEXT NOT NULL DEFAULT 'label';
ALTER TABLE decisions ADD COLUMN how TEXT NOT NULL DEFAULT '';       -- read, blind, bulk, file or accepted
ALTER TABLE decisions ADD COLUMN copy TEXT NOT NULL DEFAULT '';      -- the copy of the project that made it; '' is this one
ALTER TABLE decisions ADD COLUMN annotator TEXT NOT NULL DEFAULT ''; -- who gave it in another program, if not the reviewer

DROP TRIGGER decisions_never_change;
UPDATE decisions SET how = CASE reason
    WHEN 'audit' THEN 'blind' WHEN 'second opinion' THEN 'blind' WHEN 'bulk' THEN 'bulk' WHEN 'script' THEN 'file'
    ELSE 'read' END;
CREATE TRIGGER decisions_never_change BEFORE UPDATE ON decisions
BEGIN SELECT raise(ABORT, 'the decision log only grows'); END;

DROP INDEX decisions_by_step;
CREATE UNIQUE INDEX decisions_by_step ON decisions (step, post, annotator);
CREATE INDEX decisions_by_question ON decisions (question);

-- WHAT HAS BEEN GIVEN OUT

-- The guesses of the latest exports, by which one is known after it has lost its `ref` column.
CREATE TABLE exported_guesses (
    seq      INTEGER PRIMARY KEY,
    question TEXT NOT NULL DEFAULT 'label',
    guesses  BLOB NOT NULL -- deflated; a byte for each `posts.seq`: 0 for none, 255 for irrelevant, or 1 + a label's place
) STRICT;

-- The posts that `queue` has listed as 'suspects' or in a 'hunt', which says what a script's answer to one is.
CREATE TABLE listed_posts (
    question TEXT NOT NULL,
    list     TEXT NOT NULL,
    post     INTEGER NOT NULL,
    PRIMARY KEY (question, list, post)
) STRICT, WITHOUT ROWID;

-- AUDITS. `audits.draw` keeps the population, and the sums of its predictions at the draw.

ALTER TABLE audits ADD COLUMN question TEXT NOT NULL DEFAULT 'label';

CREATE TABLE audited_posts (
    audit     INTEGER NOT NULL REFERENCES audits,
    place     INTEGER NOT NULL, -- in a random order, so that any first part is a sample too
    post      INTEGER NOT NULL,
    entity    TEXT NOT NULL,
    chance    REAL NOT NULL,    -- that the audit would draw it
    guess     INTEGER NOT NULL, -- its merged label at the draw, as a place in `predicted`
    predicted TEXT NOT NULL,    -- JSON: the chance of each label by its place, then of irrelevant
    PRIMARY KEY (audit, place)
) STRICT;

WITH chances AS MATERIALIZED (
    SELECT seq, json_array_length(draw, '$.drawn')
                / (SELECT round(total(atom)) FROM json_tree(draw, '$.predicted')) AS chance
    FROM audits
)
INSERT INTO audited_posts
SELECT seq, drawn.key, value ->> 'post', value ->> 'entity', chance, value ->> 'guess', value -> 'predicted'
FROM audits JOIN chances USING (seq), json_each(draw, '$.drawn') AS drawn;

UPDATE audits SET draw = json_remove(draw, '$.drawn');

-- WHAT OTHERS SAY OF A POST. Vectors and hints are inputs to the model, and never decisions.

CREATE TABLE sources (
    seq     INTEGER PRIMARY KEY,
    name    TEXT NOT NULL,
    version TEXT NOT NULL,
    UNIQUE (name, version)
) STRICT;

-- Format 1 had a vector's source only inside its key, by which those vectors are still found.
ALTER TABLE vectors ADD COLUMN source INTEGER REFERENCES sources;

CREATE TABLE hints (
    question   TEXT NOT NULL,
    post       INTEGER NOT NULL,
    source     INTEGER NOT NULL REFERENCES sources,
    label      TEXT NOT NULL,
    confidence REAL,
    PRIMARY KEY (question, post, source)
) STRICT, WITHOUT ROWID;

-- WHAT CAN BE MADE AGAIN

DROP TABLE derived;
CREATE TABLE derived (
    name     TEXT PRIMARY KEY,
    edition  INTEGER NOT NULL, -- with the next three: the state of the project that it was made from
    vectors  INTEGER NOT NULL,
    scope    INTEGER NOT NULL,
    decision INTEGER NOT NULL,
    value    BLOB NOT NULL
) STRICT;

DELETE FROM settings WHERE name = 'labels' OR name GLOB 'flags of *';
-- With the machine's name and the file's path, this tells a project from its copies.
INSERT INTO settings VALUES ('salt', json_quote(hex(randomblob(8))));
