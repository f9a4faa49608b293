//! How many merged labels are right, and how many more reviews the target would take.

use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::order::Candidate;
use crate::measure::estimate::{Estimate, Z};
use crate::store::How;
use crate::text::display::thousands;

// These were chosen with `benches/estimates`.
/// The learning curve's exponent: the model's errors are roughly proportional to its labels to this power.
const LEARNING_EXPONENT: f64 = -0.2;
/// The starter counts as this many labels.
const STARTER_WORTH: f64 = 100.0;
/// The calibration may have the wrong shape. This is a standard deviation for that, as a part of the errors.
const MISFIT: f64 = 0.08;
/// The range of reviews to go is rounded outwards to these, times a power of ten, so that it seldom changes.
const ROUND_NUMBERS: [usize; 6] = [10, 15, 20, 30, 50, 70];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Forecast {
    /// Of all merged labels.
    pub accuracy: Estimate,
    /// How many reviewed posts the model has been tested on.
    pub tested: usize,
    /// None if reviews of the queue cannot reach the target, because too many bulk labels or accepted guesses are wrong.
    pub reviews: Option<Reviews>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reviews {
    pub likely: usize,
    /// For the two ends of the accuracy's interval, rounded outwards.
    pub fewest: usize,
    pub most: usize,
}

impl std::fmt::Display for Reviews {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.fewest {
            0 => write!(formatter, "up to {}", thousands(self.most)),
            fewest if fewest >= self.most => write!(formatter, "about {}", thousands(fewest)),
            fewest => write!(formatter, "{} to {}", thousands(fewest), thousands(self.most)),
        }
    }
}

/// The labels that may be wrong.
pub struct Doubts<'a> {
    pub queue: &'a [Candidate],
    /// The doubt in each bulk label and accepted guess. The queue does not offer those.
    pub unread_decisions: &'a [(How, f32)],
    pub posts: usize,
    pub examples: usize,
}

impl Forecast {
    pub fn new(evidence: &Evidence, doubts: &Doubts, target: f64) -> Self {
        let calibration = evidence.of_guesses;
        let in_queue = doubts.queue.iter().map(|candidate| (candidate.doubt, candidate.covers));
        let decided =
            |how| doubts.unread_decisions.iter().filter(move |unread| unread.0 == how).map(|unread| (unread.1, 1));
        let (wrong_guesses, variance_of_guesses) = calibration.errors(in_queue.clone().chain(decided(How::Accepted)));
        let (wrong_in_bulk, variance_in_bulk) = evidence.of_bulk_labels.errors(decided(How::Bulk));
        let errors = wrong_guesses + wrong_in_bulk;
        let out_of_reach = calibration.errors(decided(How::Accepted)).0 + wrong_in_bulk;
        let half_width = Z * (variance_of_guesses + variance_in_bulk + (MISFIT * errors).powi(2)).sqrt();
        let accuracy = |errors: f64| (1.0 - errors / doubts.posts.max(1) as f64).clamp(0.0, 1.0);

        let mut gains =
            Vec::from_iter(in_queue.map(|(doubt, posts)| calibration.error_probability(doubt) * f64::from(posts)));
        gains.sort_unstable_by(|a, b| b.total_cmp(a));
        let allowed = (1.0 - target) * doubts.posts as f64;
        let reviews = |true_errors: f64| {
            let scale = true_errors.max(1e-9) / errors.max(1e-9);
            reviews_until(allowed / scale - out_of_reach, &gains, doubts.examples)
        };
        let fewest = reviews(errors - half_width);
        let most = reviews(errors + half_width);
        Forecast {
            accuracy: Estimate::within(
                accuracy(errors),
                (accuracy(errors + half_width), accuracy(errors - half_width)),
            ),
            tested: evidence.tested,
            reviews: (out_of_reach <= allowed).then(|| Reviews {
                likely: reviews(errors),
                fewest: round_numbers().take_while(|&number| number <= fewest).last().unwrap_or(0),
                most: round_numbers().find(|&number| number >= most).unwrap_or(most).min(gains.len()),
            }),
        }
    }
}

/// Each review mends the largest of the `gains` that is left, and the other errors shrink as the model learns.
fn reviews_until(allowed_errors: f64, gains: &[f64], examples: usize) -> usize {
    let mut left: f64 = gains.iter().sum();
    for (reviews, gain) in gains.iter().enumerate() {
        if left * (1.0 + reviews as f64 / (examples as f64 + STARTER_WORTH)).powf(LEARNING_EXPONENT) <= allowed_errors {
            return reviews;
        }
        left -= gain;
    }
    gains.len()
}

fn round_numbers() -> impl Iterator<Item = usize> {
    [0].into_iter().chain((0..8).flat_map(|power| ROUND_NUMBERS.map(|number| number * 10usize.pow(power))))
}
