-- Format 3 lets audits add up, and lets audits and notes travel between copies of a project.

-- AUDITS. Each keeps a frame: for every post, how densely it was sampled and what the model said of it.

ALTER TABLE audits ADD COLUMN step INTEGER NOT NULL DEFAULT 0;         -- names it in every copy
ALTER TABLE audits ADD COLUMN labels TEXT NOT NULL DEFAULT '';         -- JSON: the keys of the labels that there were
ALTER TABLE audits ADD COLUMN read_posts INTEGER NOT NULL DEFAULT 0;   -- how many people had read at the draw
ALTER TABLE audits ADD COLUMN unread_posts INTEGER NOT NULL DEFAULT 0; -- how many it was drawn from

CREATE TABLE audit_frames (
    audit INTEGER PRIMARY KEY REFERENCES audits,
    frame BLOB NOT NULL -- see `store/frame.rs`
) STRICT;

-- Format 2 named labels by their numbers: first those at the start, and then the added ones as they came.
CREATE TEMP TABLE numbered AS
SELECT question, key, row_number() OVER (PARTITION BY question ORDER BY is_added, place) - 1 AS number
FROM (SELECT question, key, 0 AS is_added, place FROM labels
      UNION ALL
      SELECT question, label, 1, min(rowid) FROM codebook_changes
      WHERE action = 'add' AND (question, label) NOT IN (SELECT question, key FROM labels) GROUP BY question, label);

UPDATE audits SET
    step = (CAST(round(unixepoch(at, 'subsec') * 1000) AS INTEGER) << 20) + seq,
    read_posts = json_array_length(draw, '$.labelled'),
    unread_posts = (SELECT round(total(atom)) FROM json_tree(draw, '$.predicted')),
    labels = (SELECT json_group_array(key ORDER BY number) FROM numbered WHERE question = audits.question AND iif(
        draw ->> 'labels' IS NULL,
        number < (SELECT max(json_array_length(predicted)) - 1 FROM audited_posts WHERE audit = audits.seq),
        number IN (SELECT value FROM json_each(draw, '$.labels'))));

CREATE UNIQUE INDEX audits_by_step ON audits (step);

-- Earlier formats kept only sums of the predictions, so their audits become plain samples.
INSERT INTO audit_frames
SELECT seq, frame_of_migrated_audit(draw, json_array_length(labels) + 1,
                                    (SELECT total(chance) / max(count(*), 1) FROM audited_posts WHERE audit = seq))
FROM audits;

ALTER TABLE audited_posts ADD COLUMN label TEXT NOT NULL DEFAULT ''; -- the key of its merged label at the draw

UPDATE audited_posts SET label = coalesce(
    (SELECT key FROM numbered JOIN audits USING (question)
     WHERE seq = audit AND number = guess AND guess < json_array_length(predicted) - 1),
    'irrelevant');

ALTER TABLE audited_posts DROP COLUMN entity;
ALTER TABLE audited_posts DROP COLUMN guess;
ALTER TABLE audited_posts DROP COLUMN predicted;
ALTER TABLE audits DROP COLUMN draw;
DROP TABLE numbered;

-- NOTES. A post's row with the latest step is its note.

ALTER TABLE notes ADD COLUMN step INTEGER NOT NULL DEFAULT 0;

UPDATE notes SET step = seq + (SELECT CAST(round(unixepoch(max(at), 'subsec') * 1000) AS INTEGER) << 20
                               FROM notes AS earlier WHERE earlier.post = notes.post AND earlier.seq <= notes.seq);

DROP INDEX notes_by_post;
CREATE UNIQUE INDEX notes_by_post ON notes (post, step);

-- IMPORTS

ALTER TABLE imports ADD COLUMN header TEXT; -- JSON: the names of the file's columns; NULL before format 3

-- HINTS. Each source of a question's hints is a row of `sources`, whose version is 'hints: ' and the question's key.
-- A hint's label is '' where a server was asked, and its answer was no label.

ALTER TABLE hints ADD COLUMN import INTEGER; -- the one that gave it; NULL for a server's

-- The hints that an import has replaced, which come back if it is taken back.
CREATE TABLE replaced_hints (
    replaced_by INTEGER NOT NULL,
    question    TEXT NOT NULL,
    post        INTEGER NOT NULL,
    source      INTEGER NOT NULL,
    label       TEXT NOT NULL,
    confidence  REAL,
    import      INTEGER
) STRICT;

CREATE TRIGGER keep_replaced_hint AFTER UPDATE ON hints WHEN new.import IS NOT old.import AND new.import IS NOT NULL BEGIN
    INSERT INTO replaced_hints VALUES (new.import, old.question, old.post, old.source, old.label, old.confidence, old.import);
END;

DELETE FROM derived;
