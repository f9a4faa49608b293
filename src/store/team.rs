//! What reviewers tell each other: notes, guidelines, and which post each has on screen.

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row};

use super::project::{Project, Seq};
use crate::text::duplicate::Group;
use crate::text::stable_hash;

/// A pane renews its claim well within this, so only a dead one's runs out.
pub const CLAIM_SECONDS: u64 = 20;

/// What someone wrote on a post. An empty one takes the last one away.
pub struct Note {
    pub step: i64,
    pub post: Seq,
    pub reviewer: String,
    pub at: Timestamp,
    pub text: String,
}

impl Project {
    pub fn add_note(&self, post: Seq, reviewer: &str, text: &str) -> Result<()> {
        let last = "SELECT coalesce(max(step), 0) FROM notes WHERE post = ?";
        let step =
            self.next_step()?.max(self.db.query_row(last, [post], |row| row.get::<_, i64>(0))?.saturating_add(1));
        self.record_note(&Note { step, post, reviewer: reviewer.into(), at: Timestamp::now(), text: text.into() })
            .map(drop)
    }

    /// Returns whether it was new.
    pub fn record_note(&self, Note { step, post, reviewer, at, text }: &Note) -> Result<bool> {
        let insert = "INSERT OR IGNORE INTO notes (step, post, reviewer, at, text) VALUES (?, ?, ?, ?, ?)";
        Ok(self.db.prepare_cached(insert)?.execute((step, post, reviewer, format!("{at:.3}"), text))? == 1)
    }

    /// With those that later ones have replaced, the oldest first.
    pub fn all_notes(&self) -> Result<Vec<Note>> {
        let note = |row: &Row| {
            let at = row.get_ref(3)?.as_str()?.parse()?;
            Ok(Note { step: row.get(0)?, post: row.get(1)?, reviewer: row.get(2)?, at, text: row.get(4)? })
        };
        let select = "SELECT step, post, reviewer, at, text FROM notes ORDER BY step";
        self.db.prepare(select)?.query_and_then([], note)?.collect()
    }

    pub fn note(&self, post: Seq) -> Result<String> {
        let mut select = self.db.prepare_cached("SELECT text FROM notes WHERE post = ? ORDER BY step DESC")?;
        Ok(select.query_row([post], |row| row.get(0)).optional()?.unwrap_or_default())
    }

    pub fn notes(&self) -> Result<HashMap<Seq, String>> {
        let mut notes = HashMap::from_iter(self.all_notes()?.into_iter().map(|note| (note.post, note.text)));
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
