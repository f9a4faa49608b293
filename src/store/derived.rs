//! What can be made again from the posts and decisions, kept to save the time.

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::Project;

/// Changes whenever posts, settings or decisions do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    pub edition: i64,
    /// The last row of the decision log.
    pub decision: i64,
}

impl Project {
    pub fn state(&self) -> Result<State> {
        let decision =
            self.db.prepare_cached("SELECT coalesce(max(seq), 0) FROM decisions")?.query_row([], |row| row.get(0))?;
        Ok(State { edition: self.setting("edition")?, decision })
    }

    /// What was kept under `name`, if it was made from `state`; or from any, if none is given.
    pub fn kept(&self, name: &str, state: Option<State>) -> Result<Option<Vec<u8>>> {
        let select = "SELECT value FROM derived WHERE name = ?1 AND (?2 IS NULL OR (edition, decision) = (?2, ?3))";
        let wanted = (name, state.map(|state| state.edition), state.map(|state| state.decision));
        Ok(self.db.query_row(select, wanted, |row| row.get(0)).optional()?)
    }

    pub fn keep(&self, name: &str, state: State, value: &[u8]) -> Result<()> {
        self.if_free(|db| {
            db.execute("REPLACE INTO derived VALUES (?, ?, ?, ?)", (name, state.edition, state.decision, value))
        })
        .map(drop)
    }
}
