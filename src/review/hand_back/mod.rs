//! Decisions from a file: a script's answers, or a file of closecall's own that comes back with edits.

mod answers;
mod lost_ref;
mod posts;
mod three_way;

use anyhow::Result;
pub use three_way::{Conflict, Outcome};

use super::decide::Desk;
use crate::formats::{Input, LabelMap};
use crate::store::{Project, Reason};

pub struct HandBack {
    /// The reason to log: `Script`, `Settlement` or `SecondOpinion`.
    pub reason: Reason,
    /// Whether a person has checked every row, so that unchanged guesses count too.
    pub accepts_guesses: bool,
}

impl HandBack {
    /// Records, as one step, the labels that people have given or changed. Fails whole on any fault in the file.
    pub fn record(&self, project: &mut Project, desk: Desk, input: Input, map: &LabelMap) -> Result<Outcome> {
        let mut file = project.read(|project| answers::read(project, input, map, self.accepts_guesses))?;
        if let Some(sign) = project.read(|project| lost_ref::sign(project, &file))? {
            anyhow::ensure!(self.accepts_guesses, lost_ref::refusal(&file.name, &sign));
            file.take_plain_answers_for_guesses();
        }
        project.write(|project| {
            let (entries, outcome) = three_way::merge(project, file, desk.reviewer, self.reason)?;
            desk.record(project, entries).map(|()| outcome)
        })
    }
}
