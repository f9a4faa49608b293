//! Turns a vector for each label into weights on posts' vectors, as linear discriminant analysis does.
//!
//! Posts differ most in tone. Without this step, a description's tone would drown its subject.

use crate::numbers::{add_scaled, mean};
use crate::post::Scores;
use crate::subsample;

/// The covariance is taken over an even sample of at most this many vectors.
const MOST_VECTORS: usize = 1000;
/// Added to the covariance's diagonal, in mean variances. Only directions that vary more than this are damped.
const RIDGE: f32 = 5.0;

/// How the posts' vectors spread.
pub struct Spread {
    mean: Vec<f32>,
    /// The rows of the lower Cholesky factor of their covariance.
    factor: Vec<Vec<f32>>,
}

impl Spread {
    /// `vectors` is not empty.
    pub fn new(vectors: &[&[f32]]) -> Self {
        let mean = mean(vectors);
        let mut rows = Vec::from_iter((1..=mean.len()).map(|length| vec![0.0; length]));
        for vector in subsample::evenly(vectors.iter(), MOST_VECTORS) {
            let mut centred = vector.to_vec();
            add_scaled(&mut centred, &mean, -1.0);
            rows.iter_mut().zip(&centred).for_each(|(row, &value)| add_scaled(row, &centred, value));
        }
        let variance = (0..rows.len()).map(|at| rows[at][at]).sum::<f32>() / rows.len() as f32;
        let mut factor = Vec::<Vec<f32>>::new();
        for mut row in rows {
            row.iter_mut().for_each(|value| *value /= variance.max(1e-9));
            let diagonal = row.pop().unwrap_or_default() + RIDGE;
            solve_lower(&factor, &mut row);
            row.push((diagonal - dot(&row, &row)).sqrt());
            factor.push(row);
        }
        Spread { mean, factor }
    }

    /// From the descriptions' vectors. They are centred on their own mean, since they resemble each other more than any post.
    pub fn telling_apart(&self, mut vectors: Vec<Vec<f32>>) -> Vec<Scores> {
        let centre = match vectors.len() {
            1 => self.mean.clone(),
            _ => mean(&Vec::from_iter(vectors.iter().map(Vec::as_slice))),
        };
        vectors.iter_mut().for_each(|vector| add_scaled(vector, &centre, -1.0));
        self.weights(vectors)
    }

    /// From each label's mean of the posts' `vectors`, weighted by `shares`.
    pub fn towards_means(&self, vectors: &[&[f32]], shares: &[Scores]) -> Vec<Scores> {
        let mut means = vec![Vec::from_iter(self.mean.iter().map(|value| -value)); shares[0].len()];
        for (vector, shares) in vectors.iter().zip(shares) {
            means.iter_mut().zip(shares).for_each(|(mean, &share)| add_scaled(mean, vector, share));
        }
        self.weights(means)
    }

    /// For each number of a vector, its weight for each label.
    fn weights(&self, mut directions: Vec<Vec<f32>>) -> Vec<Scores> {
        for direction in &mut directions {
            solve_lower(&self.factor, direction);
            let length = dot(direction, direction).sqrt().max(1e-3);
            direction.iter_mut().for_each(|value| *value /= length);
            for (at, row) in self.factor.iter().enumerate().rev() {
                direction[at] /= row[at];
                let solved = direction[at];
                add_scaled(&mut direction[..at], &row[..at], -solved);
            }
        }
        (0..self.mean.len()).map(|at| directions.iter().map(|direction| direction[at]).collect()).collect()
    }
}

/// Divides `values` by a lower triangular matrix.
fn solve_lower(rows: &[Vec<f32>], values: &mut [f32]) {
    for (at, row) in rows.iter().enumerate() {
        values[at] = (values[at] - dot(&row[..at], &values[..at])) / row[at];
    }
}

/// Sums in eight lanes, which the compiler turns into vector instructions.
pub fn dot(first: &[f32], second: &[f32]) -> f32 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<8>(), second.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (first, second) in first.iter().zip(second) {
        lanes = std::array::from_fn(|lane| lanes[lane] + first[lane] * second[lane]);
    }
    lanes.iter().sum::<f32>() + crate::numbers::dot(first_rest, second_rest)
}
