//! Chooses regularisation and calibration by cross-validation on the project's own labels.

use rayon::prelude::*;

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
        let freedoms = default_freedoms(problem);
        let default = Tuning { freedom: freedoms[0], sharpness: 1.0 };
        // A bulk label says nothing of how often the model is right.
        let read = problem.examples_where(|origin| !matches!(origin, Origin::Bulk(_)));
        if read.iter().any(|&example| matches!(problem.origin(example), Origin::Taught(_))) {
            // The teacher has seen every label, so no test would be fair.
            return (TAUGHT, Vec::new());
        } else if read.len() < *EXAMPLES.start() {
            return (default, cross_validate(problem, &folds_of(wanted), &freedoms[..1]).remove(0));
        } else if read.len() > *EXAMPLES.end() {
            // One fold has to do.
            let fold = wanted[wanted.len().saturating_sub(read.len() / TEST_FOLDS)..].to_vec();
            return (default, cross_validate(problem, &[fold], &freedoms[..1]).remove(0));
        }
        let trials = freedoms.iter().zip(cross_validate(problem, &folds_of(&read), freedoms));
        let trials = trials.map(|(&freedom, validated)| (Tuning::sharpened(freedom, problem, &validated), validated));
        let best = trials.min_by(|((_, a), _), ((_, b), _)| a.total_cmp(b));
        best.map_or((default, Vec::new()), |((tuning, _), validated)| (tuning, validated))
    }

    /// The tuning with the best sharpness for these scores, and its loss.
    fn sharpened(freedom: f32, problem: &Problem, validated: &Validated) -> (Tuning, f32) {
        let at = |twentieths: usize| Tuning { freedom, sharpness: twentieths as f32 / 20.0 };
        let loss = |twentieths: usize| at(twentieths).loss(problem, validated);
        // The loss falls and then rises, so its least is where it first stops falling.
        let tried = Vec::from_iter(10..35);
        let best = tried[0] + tried.partition_point(|&twentieths| loss(twentieths + 1) < loss(twentieths));
        (at(best), loss(best))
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

fn default_freedoms(problem: &Problem) -> &'static [f32] {
    if problem.classes() > 4 { &FREEDOMS_FOR_MANY } else { &FREEDOMS }
}

/// Calibrated scores for the examples of each fold, from the other folds' labels.
pub fn held_out_scores(problem: &Problem, folds: &[Vec<usize>]) -> Validated {
    let freedom = default_freedoms(problem)[0];
    let mut validated = cross_validate(problem, folds, &[freedom]).remove(0);
    let (tuning, _) = Tuning::sharpened(freedom, problem, &validated);
    validated.iter_mut().flat_map(|(_, scores)| scores).for_each(|score| *score *= tuning.sharpness);
    validated
}

fn folds_of(examples: &[usize]) -> Vec<Vec<usize>> {
    (0..TEST_FOLDS).map(|fold| examples.iter().copied().skip(fold).step_by(TEST_FOLDS).collect()).collect()
}

/// For each freedom, the scores of all folds. Each fold is sorted.
fn cross_validate(problem: &Problem, folds: &[Vec<usize>], freedoms: &[f32]) -> Vec<Validated> {
    let validate = |held_out: &Vec<usize>| {
        let rest = Vec::from_iter((0..problem.len()).filter(|example| held_out.binary_search(example).is_err()));
        let mut solution = problem.solve(&rest, freedoms[0]);
        let mut scores = vec![problem.scores(held_out.iter().copied(), &solution)];
        for [last, next] in freedoms.array_windows() {
            problem.solve_again(&rest, &mut solution, next / last);
            scores.push(problem.scores(held_out.iter().copied(), &solution));
        }
        (held_out.clone(), scores)
    };
    let mut validated = vec![Validated::new(); freedoms.len()];
    for (held_out, by_freedom) in folds.par_iter().filter(|fold| !fold.is_empty()).map(validate).collect::<Vec<_>>() {
        for (validated, scores) in validated.iter_mut().zip(by_freedom) {
            validated.extend(held_out.iter().copied().zip(scores));
        }
    }
    validated
}
