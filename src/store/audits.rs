//! Audits: uniform samples of the queue, with the predictions frozen when they were drawn.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::{Project, Seq};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Audit {
    /// Later posts are outside it.
    pub last_post: Seq,
    /// The posts up to there that were not in the queue, in order.
    pub labelled: Vec<Seq>,
    /// For each entity, the sum of its queued posts' predictions: each class, then irrelevant.
    pub predicted: BTreeMap<String, Vec<f64>>,
    /// How many queued posts the model expected to have wrong, if it could tell.
    pub expected_errors: Option<f64>,
    /// In a random order, so that any first part is a uniform sample too.
    pub drawn: Vec<Drawn>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drawn {
    pub post: Seq,
    pub entity: String,
    pub predicted: Vec<f64>,
    /// Its merged label then, as a place in `predicted`.
    pub guess: usize,
}

impl Project {
    pub fn add_audit(&self, audit: &Audit) -> Result<()> {
        self.db.execute(
            "INSERT INTO audits (last_post, draw) VALUES (?, ?)",
            (audit.last_post, serde_json::to_string(audit)?),
        )?;
        self.note_change()
    }

    /// The latest first. One that posts have since been taken out of is no longer a sample of anything.
    pub fn audits(&self) -> Result<Vec<Audit>> {
        let audit = |row: &Row| Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?);
        self.db
            .prepare_cached("SELECT draw FROM audits WHERE NOT void ORDER BY seq DESC")?
            .query_and_then([], audit)?
            .collect()
    }
}
