//! Arithmetic on lists of numbers.

use std::iter::Sum;
use std::ops::Mul;

#[inline]
pub fn add_scaled(sum: &mut [f32], values: &[f32], scale: f32) {
    match (sum, values) {
        // The usual three classes, without the set-up of a loop.
        ([a, b, c], [x, y, z]) => (*a, *b, *c) = (*a + x * scale, *b + y * scale, *c + z * scale),
        (sum, values) => sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * scale),
    }
}

/// Adds `values` to `sum`, which grows to fit them.
pub fn add_up(sum: &mut Vec<f64>, values: &[f64]) {
    add_multiple(sum, values, 1.0);
}

pub fn add_multiple(sum: &mut Vec<f64>, values: &[f64], factor: f64) {
    sum.resize(sum.len().max(values.len()), 0.0);
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

#[inline]
pub fn dot<Number: Copy + Mul<Output = Number> + Sum>(first: &[Number], second: &[Number]) -> Number {
    first.iter().zip(second).map(|(&first, &second)| first * second).sum()
}

/// Adds in whichever order the vector instructions find quickest.
#[inline]
pub fn quick_dot(first: &[f32], second: &[f32]) -> f32 {
    match (first, second) {
        ([a, b, c], [x, y, z]) => a * x + b * y + c * z,
        _ => first.iter().zip(second).map(|(first, second)| first * second).fold(0.0, f32::algebraic_add),
    }
}

/// The mean of vectors of one length. It is empty if there are none.
pub fn mean(vectors: &[&[f32]]) -> Vec<f32> {
    let mut mean = vec![0.0; vectors.first().map_or(0, |vector| vector.len())];
    vectors.iter().for_each(|vector| add_scaled(&mut mean, vector, (vectors.len() as f32).recip()));
    mean
}
