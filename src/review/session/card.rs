//! A post as it is shown.

use std::sync::Arc;

use anyhow::Result;

use super::snapshot::Snapshot;
use crate::label::Label;
use crate::model::Term;
use crate::post::Prediction;
use crate::review::team::Opinions;
use crate::review::train::Trained;
use crate::store::{Project, Reason, Seq, StoredPost};

/// A post that is put before the reviewer. It stays until they move on, whatever the model learns meanwhile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dealt {
    pub post: Seq,
    pub reason: Reason,
}

/// A dealt post, with what one model and the reviewers say of it.
#[derive(Clone)]
pub struct Card {
    pub stored: StoredPost,
    /// How many queued posts a decision on it would label.
    pub covers: usize,
    pub prediction: Prediction,
    pub terms: Vec<Term>,
    pub reason: Reason,
    pub note: String,
    /// Each reviewer's label, and the imported one.
    pub opinions: Vec<(String, Label)>,
    /// The label of a suspect. The prediction is then from a model that did not see it.
    pub disputed: Option<Label>,
    pub(super) trained: Arc<Trained>,
}

impl Card {
    /// None if the post has been taken out of the project.
    pub(super) fn new(
        project: &Project,
        Snapshot { trained, head, .. }: &Snapshot,
        dealt: Dealt,
    ) -> Result<Option<Card>> {
        let Some(stored) = project.post(dealt.post)?.filter(|stored| !stored.background) else { return Ok(None) };
        let standing = project.standing_on(dealt.post)?;
        let imported = standing.imported.map(|label| ("imported".to_owned(), label));
        let mut opinions = Opinions::on(dealt.post, standing);
        opinions.extend(imported.filter(|imported| !opinions.contains(imported)));
        Ok(Some(Card {
            prediction: trained.classifier.predictor()(&stored.post),
            terms: trained.classifier.explain(&stored.post),
            note: project.note(dealt.post)?,
            covers: head
                .iter()
                .find(|candidate| candidate.seq == dealt.post)
                .map_or(1, |candidate| candidate.covers as usize),
            reason: dealt.reason,
            trained: trained.clone(),
            stored,
            opinions,
            disputed: None,
        }))
    }
}
