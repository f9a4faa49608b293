//! The weights of a fitted blend.

use serde::{Deserialize, Serialize};

use super::lookup::Lookup;
use crate::post::Scores;
use crate::table::Table;

#[derive(Serialize, Deserialize)]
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

    pub fn sharpened(mut self, factor: f32) -> Self {
        let others = self.vector_weights.iter_mut().chain([&mut self.bias]).flatten();
        self.weights.values_mut().iter_mut().chain(others).for_each(|weight| *weight *= factor);
        self
    }
}
