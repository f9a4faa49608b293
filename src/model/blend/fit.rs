//! Learns a project's weights on top of the experts.

use super::class_shares;
use super::experts::Experts;
use super::linear::Linear;
use super::problem::Problem;
use super::tuning::Tuning;
use crate::model::contract::HeldOut;
use crate::model::{Training, softmax};
use crate::numbers::add_scaled;
use crate::table::Table;

pub struct Fit {
    pub model: Linear<Table>,
    /// The words' correlation coefficients.
    pub correlations: Table,
    pub held_out: HeldOut,
}

pub fn fit(training: &Training, experts: &Experts) -> Fit {
    let problem = Problem::new(training, experts);
    let worth_testing = training.worth_testing();
    let is_wanted = |&example: &usize| worth_testing.binary_search(&problem.place_in_training(example)).is_ok();
    let (tuning, validated) = Tuning::choose(&problem, &Vec::from_iter((0..problem.len()).filter(is_wanted)));
    let solution = problem.solve(&Vec::from_iter(0..problem.len()), tuning.prior_scale);
    let correction = class_shares::correction(&problem, &solution, &tuning);
    let (mut model, correlations) =
        rayon::join(|| problem.fold_into_one_table(&solution), || problem.correlations(&solution.counts));
    model.scale(tuning.inverse_temperature);
    add_scaled(&mut model.bias, &correction, 1.0);

    let mut held_out = HeldOut::new();
    for (example, scores) in validated.into_iter().filter(|(example, _)| is_wanted(example)) {
        let mut corrected = correction.clone();
        add_scaled(&mut corrected, &scores, tuning.inverse_temperature);
        held_out.insert(problem.place_in_training(example), softmax(corrected));
    }
    Fit { model, correlations, held_out }
}
