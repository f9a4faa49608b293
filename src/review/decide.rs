//! What a decision does.

use anyhow::Result;

use crate::model::Classifier;
use crate::store::{Action, Author, Decision, Guess, How, Project, Reason, Seq, Verdict};
use crate::text::display::widened;

/// Who is deciding, and with which model before them.
#[derive(Clone, Copy)]
pub struct Desk<'a> {
    pub reviewer: &'a str,
    pub classifier: &'a Classifier,
}

/// What is to be logged for one post.
pub struct Entry {
    pub post: Seq,
    pub action: Action,
    pub reason: Reason,
    pub how: How,
    /// Who gave the label in a labelling program; empty if the reviewer gave it.
    pub annotator: String,
}

impl Entry {
    pub fn new(post: Seq, action: Action, reason: Reason) -> Self {
        Entry { post, action, reason, how: reason.usual_how(), annotator: String::new() }
    }

    fn repeating(verdict: &Verdict) -> Self {
        let Verdict { post, action, reason, how, .. } = *verdict;
        Entry { post, action, reason, how, annotator: verdict.author.annotator.clone() }
    }
}

impl Desk<'_> {
    /// Logs the entries as one step. They are on disk when this returns.
    pub fn record(self, project: &mut Project, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        self.log(project, None, entries)
    }

    /// Takes back the reviewer's last step, and returns what it held: nothing, if there was none.
    pub fn undo(self, project: &mut Project) -> Result<Vec<Verdict>> {
        project.write(|project| {
            let undone = project.last_step(self.reviewer)?;
            let entries = undone.iter().map(|verdict| Entry { action: Action::Undo, ..Entry::repeating(verdict) });
            self.log(project, undone.first().map(|verdict| verdict.step), entries)?;
            Ok(undone)
        })
    }

    /// Makes again the step that the reviewer's last undo took back.
    pub fn redo(self, project: &mut Project) -> Result<Vec<Verdict>> {
        project.write(|project| {
            let Some((undo, undone)) = project.last_undo(self.reviewer)? else { return Ok(Vec::new()) };
            self.log(project, Some(undo), undone.iter().map(Entry::repeating))?;
            Ok(undone)
        })
    }

    fn log(self, project: &mut Project, reverses: Option<i64>, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        project.write(|project| {
            let (step, at) = (project.next_step()?, jiff::Timestamp::now());
            let mut predict = self.classifier.predictor();
            for Entry { post, action, reason, how, annotator } in entries {
                let prediction = predict(&project.sure_post(post)?.post);
                let guess = Guess {
                    model: self.classifier.name.as_str().into(),
                    label: project.label_key(prediction.label()).into(),
                    margin: widened(prediction.margin),
                    scores: serde_json::to_string(&prediction.scores)?,
                };
                let author = Author { annotator, ..Author::here(self.reviewer) };
                let verdict = Verdict { step, post, action, author, reason, how };
                project.record([Decision { verdict, reverses, at, guess }])?;
            }
            Ok(())
        })
    }
}
