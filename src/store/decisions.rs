//! The decision log, which only grows.

use anyhow::Result;
use rusqlite::{Params, Row, params};

use super::{Project, Seq};
use crate::label::Label;
use crate::model::ModelName;
use crate::post::Prediction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Label(Label),
    Skip,
    /// Takes back this row of the log.
    Undo(i64),
}

/// Why a post was shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    CloseCall,
    Browse,
    Script,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Reason::CloseCall => "close call",
            Reason::Browse => "browse",
            Reason::Script => "script",
        }
    }
}

pub struct Decision {
    pub post: Seq,
    pub action: Action,
    /// What the model said at that moment.
    pub prediction: Prediction,
}

/// A label or skip that has not been undone.
#[derive(Clone, Debug)]
pub struct Standing {
    pub row: i64,
    pub post: Seq,
    /// None for a skip.
    pub label: Option<Label>,
}

impl Project {
    /// Logs decisions as one step, which one undo takes back. They are on disk when this returns.
    pub fn record(&mut self, reviewer: &str, reason: Reason, model: ModelName, decisions: &[Decision]) -> Result<()> {
        self.write(|project| {
            let step = project.next_step()?;
            let mut insert = project.db.prepare_cached(
                "INSERT INTO decisions (step, post, action, label, reverses, reviewer, reason, model, model_label, margin, scores)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?;
            for Decision { post, action, prediction } in decisions {
                let (action, label, reverses) = match *action {
                    Action::Label(label) => ("label", Some(project.labels.name(label)), None),
                    Action::Skip => ("skip", None, None),
                    Action::Undo(row) => ("undo", None, Some(row)),
                };
                let (guess, scores) = (&project.labels.names()[prediction.class], serde_json::to_string(&prediction.scores)?);
                let (reason, model, margin) = (reason.name(), model.as_str(), prediction.margin);
                insert.execute(params![step, post, action, label, reverses, reviewer, reason, model, guess, margin, scores])?;
            }
            Ok(())
        })
    }

    /// The time in milliseconds and 20 random bits, so that steps from several machines sort into
    /// one history. It follows every step here, even if the clock has gone back.
    fn next_step(&self) -> Result<i64> {
        let last: i64 =
            self.db.prepare_cached("SELECT coalesce(max(step), 0) FROM decisions")?.query_row([], |row| row.get(0))?;
        Ok(jiff::Timestamp::now().as_millisecond().max((last >> 20) + 1) << 20 | fastrand::i64(0..1 << 20))
    }

    /// Oldest first.
    pub fn standing(&self) -> Result<Vec<Standing>> {
        self.standing_where("true", [])
    }

    pub fn human_label(&self, post: Seq) -> Result<Option<Label>> {
        Ok(self.standing_where("post = ?", [post])?.iter().rev().find_map(|standing| standing.label))
    }

    /// What `reviewer` would take back with an undo.
    pub fn last_step(&self, reviewer: &str) -> Result<Vec<Standing>> {
        let latest = "step = (SELECT step FROM standing_decisions WHERE reviewer = ? ORDER BY step DESC LIMIT 1)";
        self.standing_where(latest, [reviewer])
    }

    fn standing_where(&self, condition: &str, values: impl Params) -> Result<Vec<Standing>> {
        let select = format!("SELECT seq, post, label FROM standing_decisions WHERE {condition} ORDER BY step, seq");
        let standing = |row: &Row| {
            let label = row.get_ref(2)?.as_str_or_null()?.map(|name| self.labels.parse(name)).transpose()?;
            Ok(Standing { row: row.get(0)?, post: row.get(1)?, label })
        };
        self.db.prepare_cached(&select)?.query_and_then(values, standing)?.collect()
    }
}
