//! What a decision does.

use anyhow::Result;

use crate::model::Classifier;
use crate::store::{Action, Decision, Guess, Project, Reason, Seq, Verdict};
use crate::text::display::widened;

/// Who is deciding, and with which model before them.
#[derive(Clone, Copy)]
pub struct Desk<'a> {
    pub reviewer: &'a str,
    pub classifier: &'a Classifier,
}

impl Desk<'_> {
    /// Logs the actions as one step. They are on disk when this returns.
    pub fn record(
        self,
        project: &mut Project,
        reason: Reason,
        actions: impl IntoIterator<Item = (Seq, Action)>,
    ) -> Result<()> {
        self.log(project, None, actions.into_iter().map(|(post, action)| (post, action, reason)))
    }

    /// Takes back the reviewer's last step, and returns what it held: nothing, if there was none.
    pub fn undo(self, project: &mut Project) -> Result<Vec<Verdict>> {
        project.write(|project| {
            let undone = project.last_step(self.reviewer)?;
            let actions = undone.iter().map(|verdict| (verdict.post, Action::Undo, verdict.reason));
            self.log(project, undone.first().map(|verdict| verdict.step), actions)?;
            Ok(undone)
        })
    }

    /// Makes again the step that the reviewer's last undo took back.
    pub fn redo(self, project: &mut Project) -> Result<Vec<Verdict>> {
        project.write(|project| {
            let Some((undo, undone)) = project.last_undo(self.reviewer)? else { return Ok(Vec::new()) };
            self.log(project, Some(undo), undone.iter().map(|verdict| (verdict.post, verdict.action, verdict.reason)))?;
            Ok(undone)
        })
    }

    fn log(
        self,
        project: &mut Project,
        reverses: Option<i64>,
        actions: impl Iterator<Item = (Seq, Action, Reason)>,
    ) -> Result<()> {
        project.write(|project| {
            let (step, at, mut predict) = (project.next_step()?, jiff::Timestamp::now(), self.classifier.predictor());
            for (post, action, reason) in actions {
                let prediction = predict(&project.sure_post(post)?.post);
                let guess = Guess {
                    model: self.classifier.name.as_str().into(),
                    label: project.labels().name(prediction.label()).into(),
                    margin: widened(prediction.margin),
                    scores: serde_json::to_string(&prediction.scores)?,
                };
                project.record([Decision {
                    step,
                    post,
                    action,
                    reverses,
                    reviewer: self.reviewer.into(),
                    at,
                    reason,
                    guess,
                }])?;
            }
            Ok(())
        })
    }
}
