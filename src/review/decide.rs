//! What a decision does.

use anyhow::Result;

use super::amend;
use crate::label::Label;
use crate::model::Classifier;
use crate::store::{Action, Author, Change, Decision, Edit, Guess, How, Listing, Project, Reason, Seq, Verdict};
use crate::text::display::widened;

/// Who is deciding, and with which model before them.
#[derive(Clone, Copy)]
pub struct Desk<'a> {
    pub reviewer: &'a str,
    pub classifier: &'a Classifier,
}

/// What an undo has taken back, or a redo has made again.
pub enum Step {
    Decisions(Vec<Verdict>),
    /// A change to the codebook, in words.
    Change(String),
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

    /// Takes back the reviewer's last step, if there is one.
    pub fn undo(self, project: &mut Project) -> Result<Option<Step>> {
        project.write(|project| {
            project.reload()?;
            let undone = project.last_step(self.reviewer)?;
            let decided_at = undone.first().map(|verdict| verdict.step);
            if let Some(change) = &self.last_change(project)?.filter(|change| Some(change.step) > decided_at) {
                amend::log(project, self.reviewer, change.subject.clone(), Edit::Undo, Some(change.step))?;
                return Ok(Some(Step::Change(amend::undone_in_words(project, change)?)));
            }
            let entries = undone.iter().map(|verdict| Entry { action: Action::Undo, ..Entry::repeating(verdict) });
            self.log(project, decided_at, entries)?;
            Ok(decided_at.map(|_| Step::Decisions(undone)))
        })
    }

    /// The reviewer's last change to the codebook that has not been undone.
    pub(super) fn last_change(self, project: &Project) -> Result<Option<Change>> {
        let changes = project.changes()?;
        let is_standing = |change: &&Change| change.edit != Edit::Undo && !change.is_reversed_in(&changes);
        Ok(self.own(&changes).filter(is_standing).max_by_key(|change| change.step).cloned())
    }

    /// Makes again the step that the reviewer's last undo took back. A fresh step since then leaves nothing to redo.
    pub fn redo(self, project: &mut Project) -> Result<Option<Step>> {
        project.write(|project| {
            project.reload()?;
            let changes = project.changes()?;
            let is_fresh_or_undo = |change: &&Change| {
                change.reverses.is_none() || change.edit == Edit::Undo && !change.is_reversed_in(&changes)
            };
            let of_changes = self.own(&changes).filter(is_fresh_or_undo).map(|change| (change.step, change.reverses));
            let latest = of_changes.chain(project.last_fresh_or_undo(self.reviewer)?).max();
            let Some((undo, Some(undone))) = latest else { return Ok(None) };
            if let Some(Change { subject, edit, .. }) = changes.iter().find(|change| change.step == undone) {
                let done = amend::in_words(project, subject, edit);
                amend::log(project, self.reviewer, subject.clone(), edit.clone(), Some(undo))?;
                return Ok(Some(Step::Change(done)));
            }
            let verdicts = project.verdicts_of_step(undone)?;
            self.log(project, Some(undo), verdicts.iter().map(Entry::repeating))?;
            Ok(Some(Step::Decisions(verdicts)))
        })
    }

    fn own(self, changes: &[Change]) -> impl Iterator<Item = &Change> {
        changes.iter().filter(move |change| change.author.person() == (self.reviewer, ""))
    }

    fn log(self, project: &mut Project, reverses: Option<i64>, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        project.write(|project| {
            let (step, at) = (project.next_step()?, jiff::Timestamp::now());
            let mut predict = self.classifier.predictor();
            let entries = entries.into_iter();
            let stage = project.progress().stage("Recording", Some(entries.size_hint().0 as u64));
            for Entry { post, action, reason, how, annotator } in entries {
                stage.advance(1);
                let prediction = predict(&project.sure_post(post)?.post);
                let guess = Guess {
                    model: self.classifier.name.as_str().into(),
                    label: model_label(project, self.classifier, prediction.label()),
                    margin: widened(prediction.margin),
                    scores: serde_json::to_string(&prediction.scores)?,
                };
                let author = Author { annotator, ..Author::here(self.reviewer) };
                let is_hunted = reason == Reason::Script && project.was_listed(Listing::Hunt, post)?;
                let reason = if is_hunted { Reason::Hunt } else { reason };
                let label_key = action.label().map(|label| project.label_key(label).into());
                let verdict = Verdict { step, post, action, author, reason, how };
                project.record([Decision { verdict, label_key, reverses, at, guess }])?;
            }
            Ok(())
        })
    }
}

/// The key of a model's label. The codebook may have changed since that model was made.
fn model_label(project: &Project, classifier: &Classifier, label: Label) -> String {
    let name = classifier.labels.name(label);
    project.labels().parse(name).map_or(name, |label| project.label_key(label)).into()
}
