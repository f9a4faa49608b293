//! How far a project has come, and how far it has to go.

use serde::{Deserialize, Serialize};

use super::audit::Measured;
use super::order::Candidate;
use crate::label::Source;

/// The model's errors shrink about as this power of its labels, with the starter worth some of them.
const LEARNING: f64 = -0.2;
const STARTER_WORTH: f64 = 100.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub posts: usize,
    /// In the order of [`Source`].
    pub by_source: [usize; 4],
    /// Of merged labels: each class, then irrelevant.
    pub by_label: Vec<usize>,
    pub close_calls: usize,
    /// Queued posts that have been skipped.
    pub skipped: usize,
    /// How many merged labels are probably wrong: by the model's own estimate, scaled to fit an audit if there is one.
    pub expected_errors: Option<f64>,
    pub audit: Option<Measured>,
    pub target: f64,
    /// About how many more reviews would reach the target.
    pub reviews_to_target: Option<usize>,
}

impl Counts {
    pub fn of(&self, source: Source) -> usize {
        self.by_source[source as usize]
    }

    pub(super) fn move_posts(&mut self, posts: usize, from: Source, to: Source) {
        self.by_source[from as usize] = self.of(from).saturating_sub(posts);
        self.by_source[to as usize] += posts;
    }

    pub fn queued(&self) -> usize {
        self.of(Source::Model) + self.of(Source::Duplicate)
    }

    pub fn expected_accuracy(&self) -> Option<f64> {
        self.expected_errors.filter(|_| self.posts > 0).map(|errors| (1.0 - errors / self.posts as f64).clamp(0.0, 1.0))
    }

    pub fn is_audited(&self) -> bool {
        self.audit.is_some_and(|audit| audit.error_rate().is_some())
    }

    /// Fills in the expected errors, and the reviews that would bring them down to the target.
    pub(super) fn forecast(&mut self, ranking: &[Candidate], has_probabilities: bool) {
        let audit = self.audit;
        let mut errors: Vec<f64> = match audit.and_then(|audit| audit.error_rate()) {
            _ if has_probabilities => {
                let scale = audit.and_then(|audit| audit.errors_per_expected()).unwrap_or(1.0);
                ranking
                    .iter()
                    .map(|candidate| (scale * f64::from(candidate.gain())).min(candidate.covers.into()))
                    .collect()
            }
            Some(rate) => ranking.iter().map(|candidate| rate * f64::from(candidate.covers)).collect(),
            None if ranking.is_empty() => Vec::new(),
            None => return,
        };
        errors.sort_unstable_by(|a, b| b.total_cmp(a));
        let all = *self.expected_errors.insert(errors.iter().sum());
        let labelled = (self.posts - self.queued()) as f64 + STARTER_WORTH;
        let learned = |reviews: u32| (1.0 + f64::from(reviews) / labelled).powf(LEARNING);
        let allowed = (1.0 - self.target) * self.posts as f64;
        let still_wrong = errors.iter().scan(all, |left, mended| Some(std::mem::replace(left, *left - mended)));
        self.reviews_to_target =
            Some((0..).zip(still_wrong).take_while(|&(reviews, left)| left * learned(reviews) > allowed).count());
    }
}
