//! The weights of a fitted blend.

use serde::{Deserialize, Serialize};

use super::lookup::Lookup;
use crate::model::zeros;
use crate::numbers::add_scaled;
use crate::post::Scores;
use crate::table::Table;

#[derive(Clone, Serialize, Deserialize)]
pub struct Linear<Weights = Lookup> {
    pub weights: Weights,
    /// For each number of a sentence vector.
    pub vector_weights: Vec<Scores>,
    pub bias: Scores,
}

impl Linear<Table> {
    pub fn ready_to_score(self) -> Linear {
        Linear { weights: Lookup::new(&self.weights), vector_weights: self.vector_weights, bias: self.bias }
    }

    pub fn empty(classes: usize) -> Self {
        Linear { weights: Table::new(classes), vector_weights: Vec::new(), bias: zeros(classes) }
    }

    pub fn scale(&mut self, factor: f32) {
        let others = self.vector_weights.iter_mut().chain([&mut self.bias]).flatten();
        self.weights.values_mut().iter_mut().chain(others).for_each(|weight| *weight *= factor);
    }

    /// Adds a model of the same classes.
    pub fn add_scaled(&mut self, other: &Self, factor: f32) {
        self.combine(other, |sum, weights| add_scaled(sum, weights, factor));
    }

    /// Adds a model of other classes. `trust` says what each of those adds to each of these.
    pub fn add(&mut self, other: &Self, trust: &[Scores]) {
        self.combine(other, |sum, weights| {
            trust.iter().zip(weights).for_each(|(trust, &weight)| add_scaled(sum, trust, weight));
        });
    }

    fn combine(&mut self, other: &Self, add: impl Fn(&mut [f32], &[f32])) {
        other.weights.rows().for_each(|(key, weights)| add(self.weights.row(key), weights));
        let width = self.vector_weights.len().max(other.vector_weights.len());
        self.vector_weights.resize(width, zeros(self.bias.len()));
        self.vector_weights.iter_mut().zip(&other.vector_weights).for_each(|(sum, weights)| add(sum, weights));
        add(&mut self.bias, &other.bias);
    }
}
