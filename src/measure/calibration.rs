//! From a model's doubt in a label to the chance that the label is wrong, learned from posts that it did not train on.
//!
//! This is Platt scaling: a logistic regression with one input, the log odds of the doubt.

use serde::{Deserialize, Serialize};

use crate::numbers::dot;

/// A Gaussian prior on the regression's offset, in log odds, and on its slope, whose prior mean is 1.
#[derive(Clone, Copy)]
pub struct Prior {
    pub offset: f64,
    pub offset_std: f64,
    pub slope_std: f64,
}

const NEWTON_STEPS: usize = 20;

/// What a model that had not seen a post said of it, against what a person said.
pub struct Outcome {
    pub doubt: f32,
    pub is_wrong: bool,
    /// 1 for a post that was drawn at random.
    pub weight: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Calibration {
    /// The offset and the slope.
    weights: [f64; 2],
    covariance: [[f64; 2]; 2],
}

fn inputs(doubt: f32) -> [f64; 2] {
    let doubt = f64::from(doubt).clamp(1e-3, 1.0 - 1e-3);
    [1.0, (doubt / (1.0 - doubt)).ln()]
}

impl Calibration {
    pub fn fit(outcomes: &[Outcome], prior: Prior) -> Self {
        let precision = [prior.offset_std, prior.slope_std].map(|deviation| deviation.powi(-2));
        let mut fitted = Calibration { weights: [prior.offset, 1.0], covariance: [[0.0; 2]; 2] };
        for _ in 0..NEWTON_STEPS {
            let [offset, slope] = fitted.weights;
            let mut gradient = [(prior.offset - offset) * precision[0], (1.0 - slope) * precision[1]];
            let mut hessian = [[precision[0], 0.0], [0.0, precision[1]]];
            for &Outcome { doubt, is_wrong, weight } in outcomes {
                let inputs = inputs(doubt);
                let chance = fitted.error_probability(doubt);
                for row in 0..2 {
                    gradient[row] += weight * (f64::from(is_wrong) - chance) * inputs[row];
                    for column in 0..2 {
                        hessian[row][column] += weight * chance * (1.0 - chance) * inputs[row] * inputs[column];
                    }
                }
            }
            let [[a, b], [_, d]] = hessian;
            fitted.covariance = [[d, -b], [-b, a]].map(|row| row.map(|cell| cell / (a * d - b * b)));
            for (weight, row) in fitted.weights.iter_mut().zip(&fitted.covariance) {
                *weight += dot(row, &gradient).clamp(-0.5, 0.5);
            }
        }
        fitted
    }

    pub fn error_probability(&self, doubt: f32) -> f64 {
        (1.0 + (-dot(&self.weights, &inputs(doubt))).exp()).recip()
    }

    /// How many labels are wrong, and the variance of that. Each doubt comes with the number of posts that it is for.
    pub fn errors(&self, doubts: impl Iterator<Item = (f32, u32)>) -> (f64, f64) {
        let mut errors = 0.0;
        let mut by_chance = 0.0;
        let mut gradient = [0.0; 2];
        for (doubt, posts) in doubts {
            let chance = self.error_probability(doubt);
            let posts = f64::from(posts);
            errors += posts * chance;
            by_chance += posts * posts * chance * (1.0 - chance);
            for (sum, input) in gradient.iter_mut().zip(inputs(doubt)) {
                *sum += posts * chance * (1.0 - chance) * input;
            }
        }
        (errors, by_chance + dot(&gradient, &self.covariance.map(|row| dot(&row, &gradient))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_that_is_too_sure_of_itself_is_found_out() {
        let mut random = fastrand::Rng::with_seed(1);
        let outcome = |_| Outcome { doubt: 0.1 + 0.3 * random.f32(), is_wrong: random.f32() < 0.6, weight: 1.0 };
        let outcomes = Vec::from_iter((0..1000).map(outcome));
        let calibration = Calibration::fit(&outcomes, Prior { offset: 0.0, offset_std: 0.5, slope_std: 0.3 });
        let (errors, variance) = calibration.errors(outcomes.iter().map(|outcome| (outcome.doubt, 1)));
        assert!((errors - 600.0).abs() < 2.0 * variance.sqrt() && variance.sqrt() < 25.0, "{errors} {variance}");
    }
}
