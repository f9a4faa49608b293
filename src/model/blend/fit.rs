//! Learns a project's weights on top of the experts.

use super::experts::Experts;
use super::linear::Linear;
use super::problem::Problem;
use super::tuning::Tuning;
use crate::model::Training;
use crate::table::Table;

/// The weights, and the words' correlation coefficients.
pub fn fit(training: &Training, experts: &Experts) -> (Linear<Table>, Table) {
    let problem = Problem::new(training, experts);
    let Tuning { freedom, sharpness } = Tuning::choose(&problem);
    let solution = problem.solve(&Vec::from_iter(0..problem.len()), freedom);
    let mut model = problem.fold_into_one_table(&solution);
    model.scale(sharpness);
    (model, problem.correlations(&solution.counts))
}
