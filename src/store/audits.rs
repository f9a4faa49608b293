//! Audits: uniform samples of the queue, with the predictions frozen when they were drawn.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::project::{Project, Seq};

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
    #[serde(skip)]
    pub drawn: Vec<Drawn>,
}

#[derive(Clone, Debug)]
pub struct Drawn {
    pub post: Seq,
    pub entity: String,
    /// That the audit would draw it.
    pub chance: f64,
    pub predicted: Vec<f64>,
    /// Its merged label then, as a place in `predicted`.
    pub guess: usize,
}

impl Project {
    pub fn add_audit(&self, audit: &Audit) -> Result<()> {
        let population = (audit.last_post, serde_json::to_string(audit)?);
        self.db.execute("INSERT INTO audits (last_post, draw) VALUES (?, ?)", population)?;
        let seq = self.db.last_insert_rowid();
        let mut insert = self.db.prepare("INSERT INTO audited_posts VALUES (?, ?, ?, ?, ?, ?, ?)")?;
        for (place, Drawn { post, entity, chance, predicted, guess }) in audit.drawn.iter().enumerate() {
            insert.execute((seq, place, post, entity, chance, guess, serde_json::to_string(predicted)?))?;
        }
        self.note_change()
    }

    /// The latest first. One that posts have since been taken out of is no longer a sample of anything.
    pub fn audits(&self) -> Result<Vec<Audit>> {
        let audit = |row: &Row| {
            Ok(Audit { drawn: self.drawn(row.get(0)?)?, ..serde_json::from_str(row.get_ref(1)?.as_str()?)? })
        };
        let select = "SELECT seq, draw FROM audits WHERE NOT void ORDER BY seq DESC";
        self.db.prepare_cached(select)?.query_and_then([], audit)?.collect()
    }

    fn drawn(&self, audit: i64) -> Result<Vec<Drawn>> {
        let drawn = |row: &Row| {
            let predicted = serde_json::from_str(row.get_ref(4)?.as_str()?)?;
            Ok(Drawn { post: row.get(0)?, entity: row.get(1)?, chance: row.get(2)?, guess: row.get(3)?, predicted })
        };
        let select = "SELECT post, entity, chance, guess, predicted FROM audited_posts WHERE audit = ? ORDER BY place";
        self.db.prepare_cached(select)?.query_and_then([audit], drawn)?.collect()
    }
}
