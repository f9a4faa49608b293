//! What can be made again from the posts and decisions, kept to save the time.

use anyhow::Result;
use rusqlite::{OptionalExtension, Row};
use serde::{Deserialize, Serialize};

use super::project::Project;

/// Version numbers of everything that a model is made from. A saved model is stale if any of them has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    /// Counts the changes to posts and settings.
    pub edition: i64,
    /// Counts the batches of sentence vectors.
    pub vectors: i64,
    /// The version of the question's scope.
    pub scope: i64,
    /// The last row of the question's log.
    pub decision: i64,
}

impl Project {
    pub fn state(&self) -> Result<State> {
        let select = "SELECT coalesce(max(seq), 0) FROM decisions WHERE question = this_question()";
        let decision = self.db.prepare_cached(select)?.query_row([], |row| row.get(0))?;
        Ok(State {
            edition: self.setting("edition")?,
            vectors: self.setting("vectors")?,
            scope: self.scope.version,
            decision,
        })
    }

    /// What was kept for the question under `name`, if `is_usable` accepts the state that it was made from.
    pub fn kept(&self, name: &str, is_usable: impl FnOnce(State) -> bool) -> Result<Option<(State, Vec<u8>)>> {
        let select =
            "SELECT edition, vectors, scope, decision, value FROM derived WHERE name = ? || ': ' || this_question()";
        let read = |row: &Row| {
            let state = State { edition: row.get(0)?, vectors: row.get(1)?, scope: row.get(2)?, decision: row.get(3)? };
            is_usable(state).then(|| Ok((state, row.get(4)?))).transpose()
        };
        Ok(self.db.query_row(select, [name], read).optional()?.flatten())
    }

    pub fn keep(&self, name: &str, state: State, value: &[u8]) -> Result<()> {
        let values = (name, state.edition, state.vectors, state.scope, state.decision, value);
        self.if_free(|db| {
            db.execute("REPLACE INTO derived VALUES (? || ': ' || this_question(), ?, ?, ?, ?, ?)", values)
        })
        .map(drop)
    }
}
