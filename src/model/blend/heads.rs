//! Fits a starter's head on an encoder's vectors: a plain logistic regression.

use crate::model::rows::Rows;
use crate::model::solver::{Target, solve};
use crate::model::{Example, zeros};
use crate::numbers::{dot, mean};

/// For negative, neutral and positive: the weights and the bias. `prior_scale` is the standard deviation of a score's
/// prior, for a post at the usual distance from the mean.
pub fn fit(examples: &[&Example], prior_scale: f32) -> Vec<(Vec<f32>, f32)> {
    let width = examples[0].post.vector.len();
    let share = (examples.len() as f32).recip();
    let mean = mean(&Vec::from_iter(examples.iter().map(|example| example.post.vector.as_slice())));
    let centred =
        |example: &Example| Vec::from_iter(example.post.vector.iter().zip(&mean).map(|(value, mean)| value - mean));
    let variance: f32 =
        examples.iter().map(|example| centred(example)).map(|vector| share * dot(&vector, &vector)).sum();
    let scale = prior_scale / variance.sqrt();

    let mut rows = Rows::default();
    for example in examples {
        rows.push((0..).zip(centred(example).into_iter().map(|value| value * scale).chain([1.0])));
    }
    let targets = Vec::from_iter(examples.iter().map(|example| Target {
        class: example.class,
        offset: zeros(3),
        importance: 1.0,
    }));
    let solved = solve(&rows, &targets, width + 1, 3);
    let head = |class: usize| {
        let weights = Vec::from_iter((0..width).map(|column| solved.column(column)[class] * scale));
        let bias = solved.column(width)[class] - dot(&weights, &mean);
        (weights, bias)
    };
    (0..3).map(head).collect()
}
