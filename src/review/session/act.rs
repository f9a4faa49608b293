//! What a reviewer can do. If it cannot be stored, nothing changes.

use anyhow::{Result, ensure};

use super::card::{Card, Dealt};
use super::state::Session;
use crate::label::Label;
use crate::model::Options;
use crate::review::amend::{Amendment, amend};
use crate::review::decide::{Desk, Entry, Step};
use crate::store::{Action, Reason, Seq, Verdict};

impl Session {
    /// Labels or skips the post of a card that the reviewer has seen, and moves on if that settles the one on screen.
    pub fn decide(&mut self, card: &Card, action: Action) -> Result<()> {
        let (desk, post) = (Desk { reviewer: &self.reviewer, classifier: &card.trained.classifier }, card.stored.seq);
        self.project.write(|project| {
            ensure!(
                project.sure_post(post)?.post.text == card.stored.post.text,
                "that post has just been given another text"
            );
            desk.record(project, [Entry::new(post, action, card.reason)])
        })?;
        self.follow()?;
        self.move_on_from(&[post])
    }

    /// Labels all of `posts` in one step, which one undo takes back.
    pub fn label_all(&mut self, posts: &[Seq], label: Label) -> Result<()> {
        let desk = Desk { reviewer: &self.reviewer, classifier: &self.snapshot.trained.classifier };
        desk.record(&mut self.project, posts.iter().map(|&post| Entry::new(post, Action::Label(label), Reason::Bulk)))?;
        self.follow()?;
        self.move_on_from(posts)
    }

    /// How many of `posts` have another label than `label` from a person.
    pub fn count_replaced(&self, posts: &[Seq], label: Label) -> Result<usize> {
        let labels = self.project.persons_labels()?;
        Ok(posts.iter().filter(|post| labels.get(post).is_some_and(|now| now.label != label)).count())
    }

    /// Takes back the reviewer's last step, and shows its post again if it had only one. Returns what it held.
    pub fn undo(&mut self) -> Result<Option<Step>> {
        let desk = Desk { reviewer: &self.reviewer, classifier: &self.snapshot.trained.classifier };
        let undone = desk.undo(&mut self.project)?;
        self.follow()?;
        if let Some(Step::Decisions(verdicts)) = &undone
            && let [Verdict { post, reason, .. }] = verdicts[..]
        {
            let is_from_file = matches!(reason, Reason::Script | Reason::Annotation | Reason::Bulk);
            self.return_to(Dealt { post, reason: if is_from_file { Reason::Browse } else { reason } })?;
        }
        Ok(undone)
    }

    pub fn redo(&mut self) -> Result<Option<Step>> {
        let desk = Desk { reviewer: &self.reviewer, classifier: &self.snapshot.trained.classifier };
        let redone = desk.redo(&mut self.project)?;
        self.follow()?;
        if let Some(Step::Decisions(verdicts)) = &redone {
            self.move_on_from(&Vec::from_iter(verdicts.iter().map(|verdict| verdict.post)))?;
        }
        Ok(redone)
    }

    /// Changes the codebook, and says what it did.
    pub fn amend(&mut self, amendment: Amendment) -> Result<String> {
        let done = amend(&mut self.project, &self.reviewer, amendment);
        self.follow().and(done)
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
