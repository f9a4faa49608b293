//! What a reviewer can do. If it cannot be stored, nothing changes.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::card::{Card, Dealt};
use super::mode::Mode;
use super::state::Session;
use crate::label::Label;
use crate::model::Options;
use crate::review::amend::{Amendment, amend};
use crate::review::decide::{Desk, Entry, Step};
use crate::review::train::Trained;
use crate::review::{questions, survey};
use crate::store::{Action, Change, Edit, Project, Reason, Seq, Verdict};

impl Session {
    /// Labels or skips the post of a card that the reviewer has seen, and moves on if that settles the one on screen.
    pub fn decide(&mut self, card: &Card, action: Action) -> Result<()> {
        let desk = Desk { reviewer: &self.reviewer, classifier: &card.trained.classifier };
        let post = card.stored.seq;
        self.project.write(|project| {
            ensure!(
                project.sure_post(post)?.post.text == card.stored.post.text,
                "that post has just been given another text"
            );
            desk.record(project, [Entry::new(post, action, card.reason)])
        })?;
        self.follow_decisions(&[post])
    }

    pub fn clerk(&self) -> Clerk {
        Clerk { reviewer: self.reviewer.clone(), trained: self.snapshot.trained.clone() }
    }

    /// Takes in new decisions on `posts`, and moves on if they settle the post on screen.
    pub fn follow_decisions(&mut self, posts: &[Seq]) -> Result<()> {
        self.follow()?;
        self.move_on_from(posts)
    }

    /// Follows the clerk's undo, and shows the step's post again if it had only one.
    pub fn follow_undo(&mut self, undone: &Step) -> Result<()> {
        self.follow()?;
        let Step::Decisions(verdicts) = undone else { return Ok(()) };
        let [Verdict { post, reason, .. }] = verdicts[..] else { return Ok(()) };
        let is_from_file = matches!(reason, Reason::Script | Reason::Annotation | Reason::Bulk);
        self.return_to(Dealt { post, reason: if is_from_file { Reason::Browse } else { reason } })
    }

    pub fn set_note(&mut self, post: Seq, note: &str) -> Result<()> {
        self.project.write(|project| project.sure_post(post).and_then(|_| project.add_note(post, &self.reviewer, note)))
    }

    pub fn set_threshold(&mut self, margin: f32) -> Result<()> {
        let options = Options { margin, ..self.project.options()? };
        self.project.set_options(&options)?;
        self.follow().map(drop)
    }
}

/// Takes a reviewer's steps that may be slow, on a connection other than the session's.
pub struct Clerk {
    reviewer: String,
    trained: Arc<Trained>,
}

impl Clerk {
    fn desk(&self) -> Desk<'_> {
        Desk { reviewer: &self.reviewer, classifier: &self.trained.classifier }
    }

    /// Labels `posts` in one step, which one undo takes back. Leaves out those that a person has already read
    /// and given this label, and returns the rest.
    pub fn label_all(&self, project: &mut Project, mut posts: Vec<Seq>, label: Label) -> Result<Vec<Seq>> {
        ensure!(*project.labels() == self.trained.classifier.labels, "the labels have just been changed");
        let given = project.persons_labels()?;
        posts.retain(|post| !given.get(post).is_some_and(|given| given.is_read() && given.label == label));
        drop(given);
        self.desk().record(project, posts.iter().map(|&post| Entry::new(post, Action::Label(label), Reason::Bulk)))?;
        Ok(posts)
    }

    /// Does not take back `question add`, which is done only on the command line.
    pub fn undo(&self, project: &mut Project) -> Result<Option<Step>> {
        if let Some(Change { edit: Edit::Ask { .. }, step, .. }) = self.desk().last_change(project)?
            && project.last_step(&self.reviewer)?.first().is_none_or(|verdict| verdict.step < step)
        {
            return Ok(None);
        }
        self.desk().undo(project).inspect(|_| self.prepare_for_other_labels(project))
    }

    pub fn redo(&self, project: &mut Project) -> Result<Option<Step>> {
        self.desk().redo(project).inspect(|_| self.prepare_for_other_labels(project))
    }

    /// Changes the codebook, and says what it did.
    pub fn amend(&self, project: &mut Project, amendment: Amendment) -> Result<String> {
        amend(project, &self.reviewer, amendment).inspect(|_| self.prepare_for_other_labels(project))
    }

    /// If the labels have changed, trains and surveys now, so that the session restarts without a wait. An error is
    /// ignored, because the session will meet it again and report it.
    fn prepare_for_other_labels(&self, project: &mut Project) {
        if project.reload().is_ok() && *project.labels() != self.trained.classifier.labels {
            let _ = survey::with_model(project);
        }
    }

    /// A session at the question after that of `current`, or after the last at the first.
    pub fn open_next_question(&self, current: &Project) -> Result<Session> {
        let mut project = Project::open(current.path())?;
        let all = project.questions()?;
        let after_own = all.iter().skip_while(|&question| question != current.question()).nth(1);
        questions::select(&mut project, after_own.unwrap_or(&all[0]))?;
        Session::open(project, &self.reviewer, Mode::default())
    }
}
