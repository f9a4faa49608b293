//! Other models' labels, by question and source.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::Row;

use super::project::{Project, Seq};
use crate::label::Label;
use crate::post::Hint;

const VERSION: &str = "'hints: ' || this_question()";
const DROP_EMPTY_SOURCES: &str =
    "DELETE FROM sources WHERE version LIKE 'hints: %' AND seq NOT IN (SELECT source FROM hints)";

/// A subquery for the `seq` of this question's source of hints. Its one parameter is the source's name.
fn seq_of_source() -> String {
    format!("(SELECT seq FROM sources WHERE name = ? AND version = {VERSION})")
}

impl Project {
    /// The question's sources of hints, in the order in which they came.
    pub fn sources_of_hints(&self) -> impl Iterator<Item = &Arc<str>> {
        self.hint_sources.iter().map(|source| &source.1)
    }

    pub(super) fn load_hint_sources(&mut self) -> Result<()> {
        let mut select =
            self.db.prepare_cached(&format!("SELECT seq, name FROM sources WHERE version = {VERSION} ORDER BY seq"))?;
        self.hint_sources = select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        Ok(())
    }

    fn hint_source(&mut self, name: &str) -> Result<i64> {
        if let Some(&(seq, _)) = self.hint_sources.iter().find(|source| *source.1 == *name) {
            return Ok(seq);
        }
        self.db.execute(&format!("INSERT OR IGNORE INTO sources (name, version) VALUES (?, {VERSION})"), [name])?;
        self.load_hint_sources()?;
        self.hint_source(name)
    }

    /// Replaces any other from its source, and returns whether that changed anything. Call [`Self::note_change`] after.
    pub fn add_hint(&mut self, post: Seq, hint: &Hint, import: Option<i64>) -> Result<bool> {
        let source = self.hint_source(&hint.source)?;
        let insert = "INSERT INTO hints (question, post, source, label, confidence, import) VALUES (this_question(), ?1, ?2, ?3, ?4, ?5)
                      ON CONFLICT DO UPDATE SET (label, confidence, import) = (?3, ?4, ?5) WHERE (label, confidence) IS NOT (?3, ?4)";
        let values = (post, source, self.label_key(Label::of_class(hint.class)), hint.confidence, import);
        Ok(self.db.prepare_cached(insert)?.execute(values)? == 1)
    }

    /// Records that a source was asked about the post, and gave no label.
    pub fn add_missing_hint(&mut self, post: Seq, source: &str) -> Result<()> {
        let insert = "INSERT OR IGNORE INTO hints (question, post, source, label) VALUES (this_question(), ?, ?, '')";
        let source = self.hint_source(source)?;
        Ok(self.db.prepare_cached(insert)?.execute((post, source)).map(drop)?)
    }

    /// Removes an import's hints from every question, and restores the hints that they replaced.
    pub(super) fn take_back_hints(&self, import: i64) -> Result<()> {
        for statement in [
            "DELETE FROM hints WHERE import = ?",
            "INSERT OR IGNORE INTO hints (question, post, source, label, confidence, import)
             SELECT question, post, source, label, confidence, import FROM replaced_hints WHERE replaced_by = ?",
            "DELETE FROM replaced_hints WHERE ?1 IN (replaced_by, import)",
        ] {
            self.db.execute(statement, [import])?;
        }
        self.db.execute_batch(
            "DELETE FROM hints WHERE post NOT IN (SELECT seq FROM posts);
             DELETE FROM replaced_hints WHERE post NOT IN (SELECT seq FROM posts)",
        )?;
        Ok(self.db.execute_batch(DROP_EMPTY_SOURCES)?)
    }

    /// Removes the answers that a server gave to this question, and returns how many there were.
    pub fn take_back_answers_of(&mut self, source: &str) -> Result<usize> {
        let seq = seq_of_source();
        self.write(|project| {
            project
                .db
                .execute(&format!("DELETE FROM replaced_hints WHERE import IS NULL AND source = {seq}"), [source])?;
            let removed =
                project.db.execute(&format!("DELETE FROM hints WHERE import IS NULL AND source = {seq}"), [source])?;
            project.db.execute(DROP_EMPTY_SOURCES, [])?;
            project.note_change()?;
            Ok(removed)
        })
    }

    /// The posts that a source has answered for, in order.
    pub fn posts_answered_by(&self, source: &str) -> Result<Vec<Seq>> {
        let select = format!(
            "SELECT post FROM hints WHERE question = this_question()
             AND source = {} ORDER BY post",
            seq_of_source()
        );
        Ok(self.db.prepare(&select)?.query_map([source], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn has_confidences(&self, source: &str) -> Result<bool> {
        let select = format!(
            "SELECT EXISTS (SELECT 1 FROM hints WHERE confidence IS NOT NULL
                            AND source = {})",
            seq_of_source()
        );
        Ok(self.db.query_row(&select, [source], |row| row.get(0))?)
    }

    /// Without those for a label that has been withdrawn.
    pub(super) fn hints_of(&self, post: Seq) -> Result<Vec<Hint>> {
        if self.hint_sources.is_empty() {
            return Ok(Vec::new());
        }
        let hint = |row: &Row| {
            let (seq, key, confidence) = (row.get::<_, i64>(0)?, row.get_ref(1)?.as_str()?, row.get(2)?);
            let source = self.hint_sources.iter().find(|source| source.0 == seq).map(|source| source.1.clone());
            let class = self.meaning_of_key(key).flatten().and_then(Label::class);
            anyhow::Ok(source.zip(class).map(|(source, class)| Hint { source, class, confidence }))
        };
        let select = "SELECT source, label, confidence FROM hints WHERE question = this_question() AND post = ?";
        self.db.prepare_cached(select)?.query_and_then([post], hint)?.filter_map(Result::transpose).collect()
    }
}
