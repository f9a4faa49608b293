//! Ridge regression with several outputs, by stochastic dual coordinate ascent.

use std::array::from_fn;

use super::rows::{Rows, add_step, weighted_sum};
use crate::numbers::add_scaled;

const PASSES: usize = 30;
/// The weights of common columns jitter with each step, so the result is the mean of this many last passes.
const AVERAGED_PASSES: usize = 10;
/// Each step is this share of the best one for its row, to damp that jitter.
const STEP_SHARE: f32 = 0.5;

/// Each column's weights. Minimises the squared errors plus the squared weights over `prior_variance`.
pub fn solve<const WIDTH: usize>(
    rows: &Rows,
    targets: &[[f32; WIDTH]],
    columns: usize,
    prior_variance: f32,
) -> Vec<[f32; WIDTH]> {
    let mut weights = vec![[0.0; WIDTH]; columns];
    let mut mean = weights.clone();
    let mut duals = vec![[0.0; WIDTH]; targets.len()];
    let mut order = Vec::from_iter(0..targets.len());
    let mut random = fastrand::Rng::with_seed(0);
    for passes_left in (0..PASSES).rev() {
        random.shuffle(&mut order);
        for &at in &order {
            let row = rows.row(at);
            let sum = weighted_sum(&weights, row);
            let rate = STEP_SHARE / (prior_variance.recip() + row.iter().map(|cell| cell.1 * cell.1).sum::<f32>());
            let step = from_fn(|lane| rate * (targets[at][lane] - sum[lane] - duals[at][lane] / prior_variance));
            add_scaled(&mut duals[at], &step, 1.0);
            add_step(&mut weights, row, step);
        }
        if passes_left < AVERAGED_PASSES {
            add_scaled(mean.as_flattened_mut(), weights.as_flattened(), (AVERAGED_PASSES as f32).recip());
        }
    }
    mean
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worked_example() {
        let mut rows = Rows::default();
        rows.push([(0, 1.0)]);
        rows.push([(0, 1.0), (1, 1.0)]);
        // The normal equations are 3a + b = 7 and a + 2b = 4.
        let weights = solve(&rows, &[[3.0], [4.0]], 2, 1.0);
        assert!((weights[0][0] - 2.0).abs() < 1e-3 && (weights[1][0] - 1.0).abs() < 1e-3, "{weights:?}");
    }
}
