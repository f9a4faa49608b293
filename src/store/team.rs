//! What reviewers tell each other: notes, guidelines, and which post each has on screen.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::OptionalExtension;

use super::project::{Project, Seq};
use crate::text::duplicate::Group;
use crate::text::stable_hash;

/// A pane renews its claim well within this, so only a dead one's runs out.
pub const CLAIM_SECONDS: u64 = 20;

impl Project {
    /// An empty note takes the last one away.
    pub fn add_note(&self, post: Seq, reviewer: &str, text: &str) -> Result<()> {
        self.db.execute("INSERT INTO notes (post, reviewer, text) VALUES (?, ?, ?)", (post, reviewer, text))?;
        Ok(())
    }

    pub fn note(&self, post: Seq) -> Result<String> {
        let mut select = self.db.prepare_cached("SELECT text FROM notes WHERE post = ? ORDER BY seq DESC")?;
        Ok(select.query_row([post], |row| row.get(0)).optional()?.unwrap_or_default())
    }

    pub fn notes(&self) -> Result<HashMap<Seq, String>> {
        let mut select = self.db.prepare("SELECT post, text FROM notes ORDER BY seq")?;
        let mut notes = select.query_map([], |row| row.try_into())?.collect::<Result<HashMap<Seq, String>, _>>()?;
        notes.retain(|_, text| !text.is_empty());
        Ok(notes)
    }

    pub fn guidelines(&self) -> Result<String> {
        self.setting("guidelines")
    }

    pub fn set_guidelines(&self, text: &str) -> Result<()> {
        self.set("guidelines", &text)
    }

    /// Claims a group for a pane in place of its last one, and says whether it was free. A claim is
    /// only a courtesy: where it cannot be written, reviewing goes on.
    pub fn claim(&self, pane: i64, group: Option<Group>) -> Result<bool> {
        let claim = "REPLACE INTO claims SELECT ?1, ?2, unixepoch() + ?3
                     WHERE NOT EXISTS (SELECT 1 FROM claims WHERE \"group\" = ?2 AND pane != ?1 AND until > unixepoch())";
        let group = group.map(|group| group ^ stable_hash(&self.question.key));
        self.db.execute_batch("PRAGMA synchronous = NORMAL")?;
        let claimed = self.if_free(|db| match group {
            Some(group) => Ok(db.prepare_cached(claim)?.execute((pane, group as i64, CLAIM_SECONDS))? == 1),
            None => db.execute("DELETE FROM claims WHERE pane = ? OR until < unixepoch()", [pane]).map(|_| true),
        });
        self.db.execute_batch("PRAGMA synchronous = FULL")?;
        Ok(claimed?.unwrap_or(true))
    }
}
