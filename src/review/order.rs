//! The order of review.

use std::cmp::Ordering;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::merge::Merged;
use crate::label::Source;
use crate::model::Classifier;
use crate::post::Prediction;
use crate::store::{Project, Seq};
use crate::text::bag::{Bags, are_alike};

/// Among this many first candidates, one that is much like an earlier one goes to the back.
const SPREAD_OVER: usize = 100;

/// Earlier tiers are reviewed first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Tier {
    CloseCall,
    SkippedCloseCall,
    Confident,
    /// Has its label from a duplicate. These take their turn among the confident posts.
    Covered,
    /// The rest of a large covered group.
    Spare,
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
    /// The chance that its label is wrong, or a number that ranks as that does.
    pub doubt: f32,
}

impl Candidate {
    /// None for a post that a person has labelled.
    pub fn of(merged: &Merged, classifier: &Classifier) -> Option<Self> {
        let mut candidate =
            Candidate { seq: merged.stored.seq, covers: 1, tier: Tier::Covered, skipped: merged.skipped, doubt: 0.0 };
        match merged.source {
            Source::Human | Source::Imported => return None,
            Source::Duplicate => candidate.doubt = merged.doubt(classifier),
            Source::Model => candidate.score(classifier, &merged.prediction),
        }
        Some(candidate)
    }

    fn score(&mut self, classifier: &Classifier, prediction: &Prediction) {
        self.tier = match classifier.is_close(prediction) {
            true if self.skipped > 0 => Tier::SkippedCloseCall,
            true => Tier::CloseCall,
            false => Tier::Confident,
        };
        self.doubt = classifier.doubt(prediction);
    }

    /// Takes in a duplicate. The closer call of the two speaks for both, and a skip holds for both.
    pub fn absorb(&mut self, other: Candidate) {
        let covers = self.covers + other.covers;
        let skipped = self.skipped.max(other.skipped);
        let is_close = |candidate: &Candidate| candidate.tier < Tier::Confident;
        if (is_close(&other), other.doubt) > (is_close(self), self.doubt) {
            *self = other;
        }
        let tier = if self.tier == Tier::CloseCall && skipped > 0 { Tier::SkippedCloseCall } else { self.tier };
        *self = Candidate { covers, skipped, tier, ..*self };
    }

    /// How many wrong labels a decision is expected to mend.
    pub fn gain(&self) -> f32 {
        self.doubt * self.covers as f32
    }

    pub fn rank(&self, other: &Self) -> Ordering {
        let turn = |of: &Self| (if of.tier == Tier::Covered { Tier::Confident } else { of.tier }, of.skipped);
        let by_tier = turn(self).cmp(&turn(other));
        by_tier.then(other.gain().total_cmp(&self.gain())).then(self.seq.cmp(&other.seq))
    }
}

/// Puts a few candidates in the order that a newer model gives, long before it has seen all posts.
pub fn rescore(project: &Project, classifier: &Classifier, ranking: &mut [Candidate]) -> Result<()> {
    let mut predict = classifier.predictor();
    for candidate in ranking.iter_mut().filter(|candidate| candidate.tier < Tier::Covered) {
        if let Some(stored) = project.post(candidate.seq)? {
            candidate.score(classifier, &predict(&stored.post));
        }
    }
    ranking.sort_unstable_by(Candidate::rank);
    spread(project, ranking)
}

/// Breaks up runs of near-identical posts: a decision on the first teaches the model about the rest.
pub fn spread(project: &Project, ranking: &mut [Candidate]) -> Result<()> {
    let length = ranking
        .iter()
        .take(SPREAD_OVER)
        .take_while(|other| (other.tier, other.skipped) == (ranking[0].tier, 0))
        .count();
    let mut bags = Bags::default();
    let mut earlier = Vec::<Vec<u32>>::new();
    let (mut distinct, mut repeats) = (Vec::new(), Vec::new());
    for &candidate in &ranking[..length] {
        let bag = project.post(candidate.seq)?.map(|stored| bags.of(&stored.post.text)).unwrap_or_default();
        if earlier.iter().any(|other| are_alike(&bag, other)) { &mut repeats } else { &mut distinct }.push(candidate);
        earlier.push(bag);
    }
    ranking[..length].copy_from_slice(&[distinct, repeats].concat());
    Ok(())
}
