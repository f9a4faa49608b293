//! Chooses regularisation and calibration by cross-validation on the project's own labels.

use super::problem::Problem;
use crate::model::contract::TEST_FOLDS;
use crate::model::{Origin, softmax};
use crate::post::Scores;

/// With fewer labels the choice is noise. With more, the defaults do as well and save two thirds of the time.
const EXAMPLES: std::ops::RangeInclusive<usize> = 100..=5000;
const FREEDOMS: [f32; 3] = [1.0, 0.6, 1.6];
/// With more than four classes, each has few posts and needs more freedom. A single trial keeps retraining quick.
const FREEDOMS_FOR_MANY: [f32; 1] = [1.6];
/// What it costs, in log loss, to move a factor of e from each default.
const RELUCTANCE: Tuning = Tuning { freedom: 4.0, sharpness: 8.0 };

/// A teacher's probabilities have none of the noise of labels, so the weights may follow them further.
const TAUGHT: Tuning = Tuning { freedom: 1.8, sharpness: 0.9 };

pub struct Tuning {
    /// How far labels may move the weights of single features.
    pub freedom: f32,
    /// What the scores are multiplied by, which changes the model's confidence and not its choices.
    pub sharpness: f32,
}

/// Examples by their places, with their scores from a solution that did not see them.
type Validated = Vec<(usize, Scores)>;

impl Tuning {
    /// Also returns the scores of a cross-validation: of the `wanted` examples at least, as far as it can afford.
    pub fn choose(problem: &Problem, wanted: &[usize]) -> (Tuning, Validated) {
        let freedoms = if problem.classes() > 4 { &FREEDOMS_FOR_MANY[..] } else { &FREEDOMS };
        let default = Tuning { freedom: freedoms[0], sharpness: 1.0 };
        // A bulk label says nothing of how often the model is right.
        let read = problem.examples_where(|origin| !matches!(origin, Origin::Bulk(_)));
        if read.iter().any(|&example| matches!(problem.origin(example), Origin::Taught(_))) {
            // The teacher has seen every label, so no test would be fair.
            return (TAUGHT, Vec::new());
        } else if read.len() < *EXAMPLES.start() {
            return (default, cross_validate(problem, wanted, freedoms[0]));
        } else if read.len() > *EXAMPLES.end() {
            // One fold has to do.
            return (
                default,
                validate(problem, &wanted[wanted.len().saturating_sub(read.len() / TEST_FOLDS)..], freedoms[0]),
            );
        }
        let trial = |&freedom: &f32| {
            let validated = cross_validate(problem, &read, freedom);
            let tunings = (10..36).map(|twentieths| Tuning { freedom, sharpness: twentieths as f32 / 20.0 });
            let losses = tunings.map(|tuning| (tuning.loss(problem, &validated), tuning));
            losses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(loss, tuning)| (loss, (tuning, validated)))
        };
        freedoms
            .iter()
            .filter_map(trial)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or((default, Vec::new()), |best| best.1)
    }

    fn loss(&self, problem: &Problem, scored: &Validated) -> f32 {
        let surprise = |(example, scores): &(usize, Scores)| {
            -softmax(scores.iter().map(|score| score * self.sharpness).collect())[problem.class(*example)].ln()
        };
        let penalty =
            RELUCTANCE.freedom * self.freedom.ln().powi(2) + RELUCTANCE.sharpness * self.sharpness.ln().powi(2);
        scored.iter().map(surprise).sum::<f32>() + penalty
    }
}

fn cross_validate(problem: &Problem, examples: &[usize], freedom: f32) -> Validated {
    let fold = |fold| Vec::from_iter(examples.iter().copied().skip(fold).step_by(TEST_FOLDS));
    (0..TEST_FOLDS).flat_map(|at| validate(problem, &fold(at), freedom)).collect()
}

/// `held_out` is sorted.
fn validate(problem: &Problem, held_out: &[usize], freedom: f32) -> Validated {
    if held_out.is_empty() {
        return Vec::new();
    }
    let rest = Vec::from_iter((0..problem.len()).filter(|example| held_out.binary_search(example).is_err()));
    let solution = problem.solve(&rest, freedom);
    held_out.iter().map(|&example| (example, problem.score(example, &solution))).collect()
}
