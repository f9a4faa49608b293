//! A post as it is shown. Retraining never changes it.

use std::sync::Arc;

use anyhow::Result;

use crate::label::Label;
use crate::model::{Classifier, Term};
use crate::post::Prediction;
use crate::review::team::Opinions;
use crate::review::train::Trained;
use crate::store::{Project, Reason, StoredPost};

#[derive(Clone)]
pub struct Card {
    pub stored: StoredPost,
    pub covers: usize,
    pub prediction: Prediction,
    pub terms: Vec<Term>,
    pub reason: Reason,
    pub note: String,
    /// Each reviewer's label.
    pub opinions: Vec<(String, Label)>,
    pub imported: Option<Label>,
    trained: Arc<Trained>,
}

impl Card {
    pub(super) fn new(
        project: &Project,
        trained: &Arc<Trained>,
        stored: StoredPost,
        covers: usize,
        reason: Reason,
    ) -> Result<Card> {
        let prediction = trained.classifier.predictor()(&stored.post);
        let is_past_threshold = reason == Reason::CloseCall && !trained.classifier.is_close(&prediction);
        Ok(Card {
            terms: trained.classifier.explain(&stored.post),
            note: project.note(stored.seq)?,
            opinions: Opinions::on(stored.seq, project.standing_on(stored.seq)?),
            imported: project.imported_label(stored.seq)?,
            reason: if is_past_threshold { Reason::Browse } else { reason },
            trained: trained.clone(),
            stored,
            covers,
            prediction,
        })
    }

    pub fn classifier(&self) -> &Classifier {
        &self.trained.classifier
    }
}
