//! Which rows each import has, the posts that they are, and the labels that they give.

use anyhow::Result;
use foldhash::HashMap;

use super::project::{Project, Seq};
use crate::label::Label;
use crate::post::PostKey;

/// A statement for each row would take three times as long.
const ROWS_AT_ONCE: usize = 200;

/// A row of an imported file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holding {
    pub key: PostKey,
    pub import: i64,
    pub post: Seq,
}

impl Project {
    /// The posts that standing imports of the file at `path` hold, each with its import.
    pub fn held_by_file(&self, path: &str, background: bool) -> Result<HashMap<Seq, i64>> {
        let select = "SELECT post, import FROM imports CROSS JOIN holdings ON import = seq
                      WHERE standing AND path = ? AND background = ?";
        let mut select = self.db.prepare(select)?;
        Ok(select.query_map((path, background), |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    /// Records the rows of import `seq`. Those that an earlier import of its file had go to that one.
    pub fn add_holdings(&self, seq: i64, mut holdings: Vec<Holding>) -> Result<()> {
        // In the order of the table, so that each of its pages is written once.
        holdings.sort_unstable();
        for chunk in holdings.chunks(ROWS_AT_ONCE) {
            let insert = format!("INSERT OR IGNORE INTO holdings VALUES {}", vec!["(?, ?, ?)"; chunk.len()].join(","));
            let values = chunk.iter().flat_map(|holding| [holding.key.0, holding.import, holding.post]);
            self.db.prepare_cached(&insert)?.execute(rusqlite::params_from_iter(values))?;
        }
        let holds_posts = holdings.iter().any(|holding| holding.import == seq);
        self.db.execute("UPDATE imports SET standing = ? WHERE seq = ?", (holds_posts, seq))?;
        Ok(())
    }

    /// Saves a copy of a post's fields before `import` changes them, so that undoing the import can restore them.
    pub fn keep_unmended(&self, post: Seq, import: i64) -> Result<()> {
        let keep = "INSERT OR IGNORE INTO unmended_posts
                    SELECT ?, seq, json_array(id, entity, text, author, time, lang, title, rounded_id, extra)
                    FROM posts WHERE seq = ?";
        self.db.prepare_cached(keep)?.execute([import, post])?;
        Ok(())
    }

    /// Records that the row with this key is another post than it was taken for.
    pub fn reassign_row(&self, key: PostKey, post: Seq) -> Result<()> {
        self.db.prepare_cached("UPDATE holdings SET post = ? WHERE key = ?")?.execute([post, key.0])?;
        Ok(())
    }

    /// Points each imported row at its post's new `seq`. `moves` maps old to new, for background posts that were
    /// imported again as ordinary ones.
    pub fn follow_moves(&self, moves: &HashMap<Seq, Seq>) -> Result<()> {
        let mut select = self.db.prepare("SELECT key, post FROM holdings")?;
        let rows = select.query_map([], |row| <(i64, Seq)>::try_from(row))?;
        let moved = rows.filter(|row| !matches!(row, Ok((_, post)) if !moves.contains_key(post)));
        let moved = moved.collect::<Result<Vec<_>, _>>()?;
        moved.into_iter().try_for_each(|(key, post)| self.reassign_row(PostKey(key), moves[&post]))
    }

    /// Gives a post the label of an import, unless that has given it one. Returns whether it did.
    pub fn add_imported_label(&self, post: Seq, import: i64, label: Label) -> Result<bool> {
        let insert = "INSERT OR IGNORE INTO imported_labels VALUES (this_question(), ?, ?, ?)";
        Ok(self.db.prepare_cached(insert)?.execute((post, import, self.label_key(label)))? == 1)
    }

    /// Returns whether there was one.
    pub fn remove_imported_label(&self, post: Seq, import: i64) -> Result<bool> {
        let delete = "DELETE FROM imported_labels WHERE question = this_question() AND post = ? AND import = ?";
        Ok(self.db.prepare_cached(delete)?.execute([post, import])? == 1)
    }
}
