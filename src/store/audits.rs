//! Audits: uniform samples of the queue, with the predictions frozen when they were drawn.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::project::{Project, Seq};
use crate::label::Label;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Audit {
    /// Later posts are outside it.
    pub last_post: Seq,
    /// The posts up to there that were not in the queue, in order.
    pub labelled: Vec<Seq>,
    /// For a further question, the queued posts that it applied to, in order.
    pub asked: Option<Vec<Seq>>,
    /// The numbers of the labels that there were. None for an audit from before codebooks could change.
    pub labels: Option<Vec<usize>>,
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

impl Audit {
    /// Whether the post was in the queue that the audit was drawn from.
    pub fn covers(&self, post: Seq) -> bool {
        let was_asked = self.asked.as_ref().is_none_or(|asked| asked.binary_search(&post).is_ok());
        post <= self.last_post && was_asked && self.labelled.binary_search(&post).is_err()
    }
}

impl Project {
    pub fn add_audit(&self, audit: &Audit) -> Result<()> {
        let predicted = audit.predicted.iter().map(|(entity, sums)| (entity.clone(), self.by_number(sums))).collect();
        let labels = Some(self.labels().details().iter().map(|details| details.number).collect());
        let population = serde_json::to_string(&Audit { predicted, labels, ..audit.clone() })?;
        let insert = "INSERT INTO audits (question, last_post, draw) VALUES (this_question(), ?, ?)";
        self.db.execute(insert, (audit.last_post, population))?;
        let seq = self.db.last_insert_rowid();
        let mut insert = self.db.prepare("INSERT INTO audited_posts VALUES (?, ?, ?, ?, ?, ?, ?)")?;
        for (place, Drawn { post, entity, chance, predicted, guess }) in audit.drawn.iter().enumerate() {
            let predicted = self.by_number(predicted);
            let guess = self.labels().details().get(*guess).map_or(predicted.len() - 1, |details| details.number);
            insert.execute((seq, place, post, entity, chance, guess, serde_json::to_string(&predicted)?))?;
        }
        self.note_change()
    }

    /// The latest first. One that posts have since been taken out of is no longer a sample of anything, and one
    /// that lacked a label of now would put its share at zero, so both are left out.
    pub fn audits(&self) -> Result<Vec<Audit>> {
        let audit = |row: &Row| {
            let mut audit: Audit = serde_json::from_str(row.get_ref(1)?.as_str()?)?;
            let stored = audit.predicted.values().next().map_or(0, |sums| sums.len() - 1);
            let had = audit.labels.get_or_insert_with(|| (0..stored).collect());
            if !self.labels().details().iter().all(|details| had.contains(&details.number)) {
                return Ok(None);
            }
            audit.predicted.values_mut().for_each(|sums| *sums = self.by_class(sums));
            Ok(Some(Audit { drawn: self.drawn(row.get(0)?)?, ..audit }))
        };
        let select = "SELECT seq, draw FROM audits WHERE question = this_question() AND NOT void ORDER BY seq DESC";
        self.db.prepare_cached(select)?.query_and_then([], audit)?.filter_map(Result::transpose).collect()
    }

    /// Chances are stored by the labels' numbers, which outlast changes to the codebook. That of irrelevant is last.
    fn by_number(&self, by_class: &[f64]) -> Vec<f64> {
        let mut stored = Vec::new();
        for (details, &chance) in self.labels().details().iter().zip(by_class) {
            stored.resize(details.number, 0.0);
            stored.push(chance);
        }
        stored.extend(by_class.last());
        stored
    }

    fn by_class(&self, stored: &[f64]) -> Vec<f64> {
        let mut by_class = vec![0.0; self.labels().classes() + 1];
        stored.iter().enumerate().for_each(|(at, chance)| by_class[self.place_now(at, stored.len())] += chance);
        by_class
    }

    /// Where one of `length` stored chances stands among the labels of now.
    fn place_now(&self, at: usize, length: usize) -> usize {
        self.labels().place(self.label_with_number(at).filter(|_| at + 1 < length).unwrap_or(Label::Irrelevant))
    }

    fn drawn(&self, audit: i64) -> Result<Vec<Drawn>> {
        let drawn = |row: &Row| {
            let stored: Vec<f64> = serde_json::from_str(row.get_ref(4)?.as_str()?)?;
            let (guess, predicted) = (self.place_now(row.get(3)?, stored.len()), self.by_class(&stored));
            Ok(Drawn { post: row.get(0)?, entity: row.get(1)?, chance: row.get(2)?, guess, predicted })
        };
        let select = "SELECT post, entity, chance, guess, predicted FROM audited_posts WHERE audit = ? ORDER BY place";
        self.db.prepare_cached(select)?.query_and_then([audit], drawn)?.collect()
    }
}
