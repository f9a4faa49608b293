//! The order of review.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::model::Classifier;
use crate::post::Prediction;
use crate::store::Seq;

/// Earlier tiers are reviewed first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Tier {
    CloseCall,
    SkippedCloseCall,
    Confident,
    /// Has its label from a duplicate.
    Covered,
}

/// A queued post, standing for its duplicates too.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub seq: Seq,
    /// How many queued posts a decision on it would label, itself among them.
    pub covers: u32,
    pub tier: Tier,
    /// Grows with the time of its latest skip; 0 if it has none.
    pub skipped: i64,
    /// The chance that the model is wrong, or a number that ranks as that does.
    doubt: f32,
}

impl Candidate {
    pub fn new(seq: Seq, skipped: i64, classifier: &Classifier, prediction: &Prediction) -> Self {
        let tier = match classifier.is_close(prediction) {
            true if skipped > 0 => Tier::SkippedCloseCall,
            true => Tier::CloseCall,
            false => Tier::Confident,
        };
        let doubt = classifier.confidence(prediction).map_or((2.0 + prediction.margin).recip(), |chance| 1.0 - chance);
        Candidate { seq, covers: 1, tier, skipped, doubt }
    }

    /// Takes in a duplicate. The closer call of the two speaks for both, and a skip holds for both.
    pub fn absorb(&mut self, other: Candidate) {
        let (covers, skipped) = (self.covers + other.covers, self.skipped.max(other.skipped));
        let is_close = |candidate: &Candidate| candidate.tier < Tier::Confident;
        if (is_close(&other), other.doubt) > (is_close(self), self.doubt) {
            *self = other;
        }
        let tier = if self.tier == Tier::CloseCall && skipped > 0 { Tier::SkippedCloseCall } else { self.tier };
        *self = Candidate { covers, skipped, tier, ..*self };
    }

    /// How many wrong labels a decision is expected to mend.
    fn gain(&self) -> f32 {
        self.doubt * self.covers as f32
    }

    pub fn rank(&self, other: &Self) -> Ordering {
        let by_tier = (self.tier, self.skipped).cmp(&(other.tier, other.skipped));
        by_tier.then(other.gain().total_cmp(&self.gain())).then(self.seq.cmp(&other.seq))
    }
}
