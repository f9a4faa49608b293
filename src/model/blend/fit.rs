//! Learns a project's weights on top of the experts.

use super::experts::Experts;
use super::hunts;
use super::linear::Linear;
use super::problem::Problem;
use super::tuning::Tuning;
use crate::model::Training;
use crate::numbers::add_scaled;
use crate::table::Table;

/// The weights, and the words' correlation coefficients.
pub fn fit(training: &Training, experts: &Experts) -> (Linear<Table>, Table) {
    let problem = Problem::new(training, experts);
    let tuning = Tuning::choose(&problem);
    let solution = problem.solve(&Vec::from_iter(0..problem.len()), tuning.freedom);
    let mut model = problem.fold_into_one_table(&solution);
    model.scale(tuning.sharpness);
    add_scaled(&mut model.bias, &hunts::correction(&problem, &solution, &tuning), 1.0);
    (model, problem.correlations(&solution.counts))
}
