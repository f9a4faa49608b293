//! Chooses regularisation and calibration by cross-validation on the project's own labels.

use rayon::prelude::*;

use super::problem::Problem;
use crate::model::contract::TEST_FOLDS;
use crate::model::{Origin, softmax};
use crate::post::Scores;
use crate::subsample::stratified_folds;

/// Tuning runs only for this many labels. With fewer, its choice is noise. With more, the defaults do as well and save
/// two thirds of the time.
const EXAMPLES: std::ops::RangeInclusive<usize> = 100..=5000;
/// The first is the default.
const PRIOR_SCALES: [f32; 3] = [1.0, 0.6, 1.6];
/// With more than four classes, each has few posts and needs a wider prior. A single trial keeps retraining quick.
const PRIOR_SCALES_FOR_MANY: [f32; 1] = [1.6];
/// The inverse temperatures to try, in twentieths: from 0.5 to about 1.75.
const TWENTIETHS: std::ops::Range<usize> = 10..35;
/// Each setting adds its penalty times ln(setting)² to the log loss, which keeps it near 1.
const PENALTIES: Tuning = Tuning { prior_scale: 4.0, inverse_temperature: 8.0 };

/// A teacher's probabilities have none of the noise of labels, so the weights may follow them further.
const TAUGHT: Tuning = Tuning { prior_scale: 1.8, inverse_temperature: 0.9 };

pub struct Tuning {
    /// How far labels may move the weights of single features.
    pub prior_scale: f32,
    /// What the scores are multiplied by, which changes the model's confidence and not its choices.
    pub inverse_temperature: f32,
}

/// Examples by their places, with their scores from a solution that did not see them.
type Validated = Vec<(usize, Scores)>;

impl Tuning {
    /// Also returns the scores of a cross-validation: of the `wanted` examples at least, as far as it can afford.
    pub fn choose(problem: &Problem, wanted: &[usize]) -> (Tuning, Validated) {
        let prior_scales = prior_scales_to_try(problem);
        let default = Tuning { prior_scale: prior_scales[0], inverse_temperature: 1.0 };
        // A bulk label says nothing of how often the model is right.
        let read = problem.examples_where(|origin| !matches!(origin, Origin::Bulk(_)));
        let folds_of = |examples| stratified_folds(examples, |example| problem.class(example), TEST_FOLDS);
        if read.iter().any(|&example| matches!(problem.origin(example), Origin::Taught(_))) {
            // The teacher has seen every label, so no test would be fair.
            return (TAUGHT, Vec::new());
        } else if read.len() < *EXAMPLES.start() {
            return (default, cross_validate(problem, &folds_of(wanted), &prior_scales[..1]).remove(0));
        } else if read.len() > *EXAMPLES.end() {
            // To save time, hold out only one fold: the latest of the wanted examples.
            let fold = wanted[wanted.len().saturating_sub(read.len() / TEST_FOLDS)..].to_vec();
            return (default, cross_validate(problem, &[fold], &prior_scales[..1]).remove(0));
        }
        let trials = prior_scales.iter().zip(cross_validate(problem, &folds_of(&read), prior_scales));
        let trials =
            trials.map(|(&prior_scale, validated)| (Tuning::calibrated(prior_scale, problem, &validated), validated));
        let best = trials.min_by(|((_, a), _), ((_, b), _)| a.total_cmp(b));
        best.map_or((default, Vec::new()), |((tuning, _), validated)| (tuning, validated))
    }

    /// The tuning with the best temperature for these scores, and its loss.
    fn calibrated(prior_scale: f32, problem: &Problem, validated: &Validated) -> (Tuning, f32) {
        let at = |twentieths: usize| Tuning { prior_scale, inverse_temperature: twentieths as f32 / 20.0 };
        let loss = |twentieths: usize| at(twentieths).loss(problem, validated);
        // The loss falls and then rises, so its least is where it first stops falling.
        let tried = Vec::from_iter(TWENTIETHS);
        let best = tried[0] + tried.partition_point(|&twentieths| loss(twentieths + 1) < loss(twentieths));
        (at(best), loss(best))
    }

    fn loss(&self, problem: &Problem, scored: &Validated) -> f32 {
        let log_loss = |(example, scores): &(usize, Scores)| {
            -softmax(scores.iter().map(|score| score * self.inverse_temperature).collect())[problem.class(*example)]
                .ln()
        };
        let penalty = PENALTIES.prior_scale * self.prior_scale.ln().powi(2)
            + PENALTIES.inverse_temperature * self.inverse_temperature.ln().powi(2);
        scored.iter().map(log_loss).sum::<f32>() + penalty
    }
}

fn prior_scales_to_try(problem: &Problem) -> &'static [f32] {
    if problem.classes() > 4 { &PRIOR_SCALES_FOR_MANY } else { &PRIOR_SCALES }
}

/// Calibrated scores for the examples of each fold, from the other folds' labels.
pub fn held_out_scores(problem: &Problem, folds: &[Vec<usize>]) -> Validated {
    let prior_scale = prior_scales_to_try(problem)[0];
    let mut validated = cross_validate(problem, folds, &[prior_scale]).remove(0);
    let (tuning, _) = Tuning::calibrated(prior_scale, problem, &validated);
    validated.iter_mut().flat_map(|(_, scores)| scores).for_each(|score| *score *= tuning.inverse_temperature);
    validated
}

/// For each prior scale, the scores of all folds. Each fold is sorted.
fn cross_validate(problem: &Problem, folds: &[Vec<usize>], prior_scales: &[f32]) -> Vec<Validated> {
    let validate = |held_out: &Vec<usize>| {
        let rest = Vec::from_iter((0..problem.len()).filter(|example| held_out.binary_search(example).is_err()));
        let mut solution = problem.solve(&rest, prior_scales[0]);
        let mut scores = vec![problem.scores(held_out.iter().copied(), &solution)];
        for [last, next] in prior_scales.array_windows() {
            problem.solve_again(&rest, &mut solution, next / last);
            scores.push(problem.scores(held_out.iter().copied(), &solution));
        }
        (held_out.clone(), scores)
    };
    let mut validated = vec![Validated::new(); prior_scales.len()];
    for (held_out, by_prior_scale) in folds.par_iter().filter(|fold| !fold.is_empty()).map(validate).collect::<Vec<_>>()
    {
        for (validated, scores) in validated.iter_mut().zip(by_prior_scale) {
            validated.extend(held_out.iter().copied().zip(scores));
        }
    }
    validated
}
